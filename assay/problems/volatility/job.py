"""Returns prepared for the search. Variances are scored one step ahead, from every origin."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.volatility.base import Shape, VarianceModel
from assay.arrays import Floats
from assay.config import Config
from assay.data.dataset import digest
from assay.errors import DataError
from assay.metrics.forecasting import overall, variance_losses
from assay.problems.base import Duel, Job, Model, Outcome
from assay.problems.series.evaluation import blocks
from assay.problems.volatility.concluding import conclude
from assay.problems.volatility.model import VolatilityModel
from assay.problems.volatility.returns import Market, Risk, Window
from assay.search.budget import Budget
from assay.search.trials import Candidate, Metric, Trial, UnitResult, ranked
from assay.search.waiting import finish
from assay.search.workers import Workers

FEWEST_TO_JUDGE = 60
MOST_JUDGED = 12
HOLDOUT, FOLD, FOLDS = 0.2, 0.13, 3
CLEARLY = 1.65
"""Standard errors by which a model must beat a safer one."""
CONCLUDING_SECONDS = 1.5
LEAST_SECONDS = 3.0


class VolatilityJob(Job):
    workload: Market
    algorithms: Mapping[str, VarianceModel]

    def __init__(
        self, config: Config, metric: Metric, algorithms: Mapping[str, Any], market: Market
    ) -> None:
        self.config, self.metric, self.algorithms = config, metric, algorithms
        self.workload = market
        lengths = np.array([len(returns) for returns in market.returns])
        names = np.array([market.name(series) for series in range(len(lengths))], object)
        order = np.argsort(pd.util.hash_array(names))
        judged = np.sort(order[lengths[order] >= FEWEST_TO_JUDGE - 1][:MOST_JUDGED]).tolist()
        if not judged:
            raise DataError(
                f"The longest series has {lengths.max()} returns, "
                f"and volatility needs {FEWEST_TO_JUDGE}."
            )
        self.cuts = [Window(i, n - int(HOLDOUT * n), n) for i, n in enumerate(lengths.tolist())]
        """Each series, with the holdout after what is seen."""
        self.holdout = [self.cuts[index] for index in judged]
        self.folds = [fold for window in self.holdout for fold in _folds(window)]
        self.holdout_digest = digest(self.squares(self.holdout))
        clustered = market.diagnose(self.holdout[0]).clustered_variance
        self.shape = Shape(int(np.median(lengths[judged])), bool(clustered))
        self._validated = self.squares(self.folds)

    def units(self, candidate: Candidate) -> Sequence[Window]:
        return self.folds

    def squares(self, windows: Sequence[Window]) -> Floats:
        return np.concatenate([self.workload.squares(window) for window in windows])

    def score(self, results: Sequence[UnitResult]) -> float:
        """Where an algorithm found no fit, a constant variance counts, as it would in use."""
        if not any(result.data[1] for result in results):
            return np.nan
        return overall(self.metric.name, self._losses(results))

    def select(self, trials: Sequence[Trial]) -> Trial:
        """The best, unless it was not asked for by name and a constant variance does as well."""
        order = ranked(trials, self.metric)
        floor = next(trial for trial in order if self.algorithms[trial.algorithm].baseline)
        named = set(map(str.lower, self.config.algorithms)) & set(self.algorithms)
        if named:
            return next((trial for trial in order if trial.algorithm in named), floor)
        # Backtests see one step, and further out a variance that returns to its level is safer.
        safe = next(trial for trial in order if self.algorithms[trial.algorithm].reverts)
        choices = order[:1] if self._beats(order[0], safe) else [safe, order[0]]
        return next((trial for trial in choices if self._beats(trial, floor)), floor)

    def _beats(self, trial: Trial, other: Trial) -> bool:
        ours, theirs = (self._losses(list(t.results.values())) for t in (trial, other))
        gains = theirs - ours
        return bool(gains.mean() > CLEARLY * gains.std() / np.sqrt(len(gains)))

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        slowest = max(
            (t.seconds / len(t.results) for t in ranked(trials, self.metric)[:3]), default=0
        )
        fits = len(self.cuts) + len(self.holdout)
        return CONCLUDING_SECONDS + (2 * slowest + 0.02) * max(1, fits / workers)

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        (winner,) = self.fixed or [self.select(trials)]
        return conclude(self, winner, workers, budget)

    def risks(
        self,
        algorithm: VarianceModel,
        params: Params,
        windows: Sequence[Window],
        workers: Workers,
        budget: Budget,
    ) -> list[Risk]:
        """A fit that does not end in time gives way to a constant variance."""
        calls = [workers.submit(Market.risk, algorithm, params, window) for window in windows]
        done = finish(calls, workers, budget, LEAST_SECONDS)
        return [
            call.result() if call in done else self.workload.risk(None, {}, window)
            for call, window in zip(calls, windows, strict=True)
        ]

    def held_out(self, risks: Sequence[Risk]) -> Floats:
        """The variances that fits of the holdout's windows forecast."""
        pairs = zip(risks, self.holdout, strict=True)
        return np.concatenate([risk.fit.variance[window.seen :] for risk, window in pairs])

    @property
    def groups(self) -> Any:
        """Runs of held-out returns that are resampled together."""
        return blocks(np.zeros(1, int), sum(w.end - w.seen for w in self.holdout))[0]

    def duel(self, champion: Model, challenger: Model) -> Duel | None:
        if not isinstance(champion, VolatilityModel) or not isinstance(challenger, VolatilityModel):
            return None
        name, squares = self.metric.name, self.squares(self.holdout)
        theirs, ours = (
            variance_losses(
                squares,
                self.held_out([self.workload.risk(m.algorithm, m.params, w) for w in self.holdout]),
            )[name]
            for m in (champion, challenger)
        )
        return Duel(
            self.groups,
            lambda rows: overall(name, theirs[rows]),
            lambda rows: overall(name, ours[rows]),
        )

    def refresh(self, champion: Model, workers: Workers, budget: Budget) -> Model | None:
        """A forecast from stale history is of no use, so this may outlast the budget."""
        if not isinstance(champion, VolatilityModel):
            return None
        market, method = self.workload, (champion.algorithm, champion.params)
        risks = self.risks(
            *method, [market.whole(w.series) for w in self.cuts], workers, Budget(None)
        )
        return VolatilityModel(market.terms, *method, market.rows, market.forecast(risks))

    def _losses(self, results: Sequence[UnitResult]) -> Floats:
        variance = np.concatenate([result.data[0] for result in results])
        return variance_losses(self._validated, variance)[self.metric.name]


def _folds(window: Window) -> list[Window]:
    """Stretches that lead up to the holdout, the latest first."""
    size = int(FOLD * window.end)
    ends = (window.seen - fold * size for fold in range(FOLDS))
    return [Window(window.series, end - size, end) for end in ends]
