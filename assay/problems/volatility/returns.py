"""Series of returns. A time with no value is a day without trading: it is skipped, not filled."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.volatility.base import Fit, VarianceModel
from assay.arrays import Array, Floats
from assay.errors import DataError
from assay.problems.series.calendar import Calendar
from assay.problems.series.diagnostics import Diagnosis, diagnose
from assay.problems.series.rows import Keys, Rows, labelled, place, placed, shifts
from assay.search.trials import UnitResult


@dataclass(frozen=True)
class Terms:
    keys: Keys
    calendar: Calendar
    horizon: int
    prices: bool
    risk_level: float


@dataclass(frozen=True)
class Window:
    """Learn from a series' first `seen` returns, and forecast each up to `end` one step ahead."""

    series: int
    seen: int
    end: int


@dataclass(frozen=True, eq=False)
class Risk:
    """A fit, with the name of the algorithm that made it."""

    algorithm: str
    fit: Fit
    quantile: float
    """Of the standardised returns that were learned from, so that fat tails count."""

    def value_at_risk(self, variance: Floats) -> Floats:
        return np.asarray(-(self.fit.mean + self.quantile * np.sqrt(variance)))


@dataclass(frozen=True, eq=False)
class Market:
    terms: Terms
    rows: Rows
    returns: list[Floats]
    times: list[Array]
    future: list[Array]
    """The times of each series' horizon."""

    @classmethod
    def of(cls, given: Rows, terms: Terms) -> "Market":
        calendar = terms.calendar
        if np.isnan(given.values).all():
            raise DataError(f"The target {terms.keys.target.name!r} is empty.")
        rows, positions = placed(given[np.flatnonzero(~np.isnan(given.values))], calendar)
        for row in np.flatnonzero(rows.values <= 0)[: terms.prices]:
            where = place(rows.ids, rows.series[row], rows.times[row])
            raise DataError(
                f"The price is {rows.values[row]:g} at {where}, and must be above zero. If the "
                "column holds returns, --set prices=false."
            )
        returns, times, future = [], [], []
        spans = zip(pairwise(rows.bounds), shifts(rows, positions, calendar), strict=True)
        for index, ((start, end), shift) in enumerate(spans):
            values = rows.values[start:end]
            returns.append(100 * np.diff(np.log(values)) if terms.prices else values)
            if len(returns[-1]) < 2:
                where = place(rows.ids, index, rows.times[start])
                raise DataError(f"A variance needs two returns, and there are fewer from {where}.")
            times.append(rows.times[start + terms.prices : end])
            future.append(calendar.times(positions[end - 1] + 1 + np.arange(terms.horizon), shift))
        return cls(terms, rows, returns, times, future)

    def name(self, series: int) -> str:
        ids = self.rows.ids
        return str(ids["id"][series]) if "id" in ids else self.terms.keys.target.name

    def whole(self, series: int) -> Window:
        return Window(series, len(self.returns[series]), len(self.returns[series]))

    def run(
        self, algorithm: VarianceModel, params: Params, unit: Window, seconds: float | None
    ) -> UnitResult:
        """The score needs every unit, so it is the job's to give."""
        risk = self.risk(algorithm, params, unit)
        variance = risk.fit.variance[unit.seen :]
        return UnitResult(0.0, (variance, risk.algorithm == algorithm.name))

    def risk(self, algorithm: VarianceModel | None, params: Params, window: Window) -> Risk:
        """Where the algorithm finds no fit, or there is none, the variance is constant."""
        returns, seen = self.returns[window.series][: window.end], window.seen
        horizon = self.terms.horizon if seen == window.end else 0
        found = algorithm.fit(returns, seen, horizon, params) if algorithm else None
        fit = found or Fit.constant(returns, seen, horizon)
        shocks = (returns[:seen] - fit.mean) / np.sqrt(fit.variance[:seen])
        quantile = np.quantile(shocks, 1 - self.terms.risk_level, method="weibull")
        return Risk(algorithm.name if algorithm and found else "constant", fit, float(quantile))

    def diagnose(self, window: Window) -> Diagnosis:
        return diagnose(self.returns[window.series][: window.seen], 1)

    def squares(self, window: Window) -> Floats:
        """What a variance is scored against."""
        returns = self.returns[window.series]
        return np.asarray((returns[window.seen : window.end] - returns[: window.seen].mean()) ** 2)

    def forecast(self, risks: list[Risk]) -> pd.DataFrame:
        columns = {
            "time": np.concatenate(self.future),
            "volatility": np.sqrt(np.concatenate([risk.fit.ahead for risk in risks])),
            "value_at_risk": np.concatenate([risk.value_at_risk(risk.fit.ahead) for risk in risks]),
        }
        series = np.repeat(np.arange(len(risks)), self.terms.horizon)
        return labelled(self.rows.ids, series, pd.DataFrame(columns))


def look_like_prices(rows: Rows) -> bool:
    """Prices are positive, and each is much nearer to the one before than to their mean."""
    values = pd.Series(rows.values).dropna()
    groups = values.groupby(rows.series[values.index])
    steps, swings = groups.diff().abs().mean(), (values - groups.transform("mean")).abs().mean()
    return bool((values > 0).mean() > 0.98 and steps < 0.8 * swings)
