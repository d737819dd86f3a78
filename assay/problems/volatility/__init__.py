"""Forecasting how widely returns will swing."""

from assay.config import Config
from assay.config.series import VolatilitySettings
from assay.data.dataset import Dataset
from assay.errors import DataError
from assay.exhibits import Note
from assay.problems.base import Job
from assay.problems.series.calendar import infer_calendar
from assay.problems.series.problem import SeriesProblem
from assay.problems.series.rows import Keys
from assay.problems.volatility.job import FEWEST_TO_JUDGE, VolatilityJob
from assay.problems.volatility.returns import Market, Terms, look_like_prices
from assay.search.trials import Metric

DEFAULT_HORIZON = 10
MOST_HORIZON = 1000


class Volatility(SeriesProblem):
    name = "volatility"
    catalogue = "volatility"
    answer = "value_at_risk"
    metrics = tuple(map(Metric, ["qlike", "mae", "rmse"]))
    headline = ("qlike", "rmse", "breach_rate")
    settings = (VolatilitySettings,)
    fewest = FEWEST_TO_JUDGE

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        keys, horizon = Keys.of(config, dataset), config.horizon or DEFAULT_HORIZON
        if horizon > MOST_HORIZON:
            raise DataError(f"--horizon {horizon:,} is too long. The limit is {MOST_HORIZON:,}.")
        rows = keys.parsed(dataset.frame, dataset.raw, ())
        prices = look_like_prices(rows) if config.prices == "auto" else config.prices
        calendar = infer_calendar(rows.times, rows.series)
        market = Market.of(rows, Terms(keys, calendar, horizon, prices, config.risk_level))
        job = VolatilityJob(config, self.metric(config), self.algorithms(config), market)
        unused = set(dataset.frame) - {column.name for column in keys.columns}
        job.excluded = dict.fromkeys(sorted(unused), "volatility uses the target alone")
        held = "prices, so the figures are of log returns in percent" if prices else "returns"
        job.notes = [
            Note(f"{keys.target.name!r} is read as {held}. `prices` says otherwise."),
            Note(
                f"The value at risk is the loss that {config.risk_level:.1%} of steps stay below."
            ),
        ]
        return job


PROBLEM = Volatility()
