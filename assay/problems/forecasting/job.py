"""Series prepared for the search."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from assay.algorithms.series.base import Forecaster, Shape, Trusted
from assay.arrays import Floats
from assay.config import Config
from assay.config.core import DEFAULT_BUDGET
from assay.data.dataset import digest
from assay.errors import UsageError
from assay.metrics.forecasting import overall
from assay.problems.base import Duel, Job, Model, Outcome, blends
from assay.problems.forecasting.concluding import conclude
from assay.problems.forecasting.contest import duel, refresh
from assay.problems.forecasting.method import Combined, Member, Method
from assay.problems.forecasting.panel import Panel
from assay.problems.forecasting.selection import Contender, Selector
from assay.problems.forecasting.windows import Windows
from assay.problems.forecasting.work import KINDS, Batch, SeriesWork, Task
from assay.problems.series.evaluation import ENOUGH_SERIES
from assay.problems.series.rows import Rows
from assay.search.budget import Budget
from assay.search.trials import Candidate, Metric, Trial, UnitResult, ranked
from assay.search.workers import Workers

CASES_PER_SECOND = 8
FEWEST_CASES, MOST_CASES = 60, 1000
CHUNK = 40
FEWEST_UNITS = 4
PROFILED = 30
"""The series whose verdicts order the candidates."""
ALGORITHM_SHARE = 0.5
"""Of the budget, the most that one algorithm should take of one core."""
CONCLUDING_SHARE = 0.65
CONCLUDING_SECONDS = 1.0
WRITING_SECONDS, TESTING_SECONDS = 5e-4, 5e-3
"""For each series."""
SAFETY = 1.3
"""The final fits see longer histories than the backtests that were timed."""


class ForecastJob(Job):
    workload: SeriesWork
    algorithms: Mapping[str, Forecaster]
    workers: Workers
    """Those that concluded, which a duel uses as well."""

    def __init__(
        self,
        config: Config,
        metric: Metric,
        algorithms: Mapping[str, Any],
        rows: Rows,
        panel: Panel,
    ) -> None:
        self.config, self.metric, self.algorithms = config, metric, algorithms
        self.rows, self.panel = rows, panel
        self.workload, self.windows = SeriesWork(panel, config.seed), Windows(panel)
        seconds = config.seconds or DEFAULT_BUDGET
        most = int(np.clip(CASES_PER_SECOND * seconds, FEWEST_CASES, MOST_CASES))
        (self.cases, window), self.holdout = self.windows.backtests(most), self.windows.holdout()
        if metric.name == "mape" and not np.nan_to_num(self.cases.actual).any():
            raise UsageError("mape needs values that are not zero. Choose another --metric.")
        self.holdout_digest = digest(np.sort(self.holdout.actual, axis=None))
        count = len(self.cases.origins)
        pieces = max(min(count, FEWEST_UNITS), math.ceil(count / CHUNK))
        self._chunks = [self._task(rows) for rows in np.array_split(np.arange(count), pieces)]
        self._pools = [
            self._task(np.flatnonzero(window == w), self.windows.lessons(w))
            for w in np.unique(window)
        ]
        # A verdict that has seen a backtest would flatter the mean on it. With few series, though,
        # the verdict that the user reads must be the one that decides.
        few = len(self.holdout.origins) < ENOUGH_SERIES
        kinds = [
            self.workload.kind(self.windows.origin(origin.series, 0) if few else origin)
            for origin in self.cases.origins
        ]
        self.selector = Selector(self.cases, np.array(kinds), metric.name, blends(config))
        self.spare = self.workload.forecast(self.baseline, {}, Task(self.cases.origins), None)
        self.shape = self._shape(seconds)
        self._contenders: dict[Trial, Contender] = {}

    @property
    def baseline(self) -> Any:
        return next(algorithm for algorithm in self.algorithms.values() if algorithm.baseline)

    def units(self, candidate: Candidate) -> Sequence[Task]:
        return self._pools if self.algorithms[candidate.algorithm].pooled else self._chunks

    def score(self, results: Sequence[UnitResult]) -> float:
        """Where an algorithm made no forecast, the baseline's counts, as it would in use."""
        batch = self._joined(results)
        return self.judge(self._filled(batch)) if np.isfinite(batch.mean).any() else math.nan

    def judge(self, forecast: Floats) -> float:
        return overall(self.metric.name, self.cases.losses(self.metric.name, forecast))

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        fits = 0.0
        if ranked(trials, self.metric):
            allowed = CONCLUDING_SHARE * (self.config.seconds or math.inf)
            fits = self.seconds(self.select(trials, workers, allowed)[0].members, workers)
        return self.finishing + fits + TESTING_SECONDS * len(self.panel.series) / workers

    @property
    def finishing(self) -> float:
        """The seconds between the last forecast and the outcome."""
        per_series = WRITING_SECONDS * (1 + self.panel.layout.horizon / 40)
        return CONCLUDING_SECONDS + per_series * len(self.panel.series)

    def seconds(self, members: Sequence[Member], workers: int) -> float:
        """To forecast the holdout and the future."""
        counts = len(self.holdout.origins), len(self.panel.alive)
        total = sum(member.cost(count) for member in members for count in counts)
        longest = max(m.cost(counts[1] if m.algorithm.pooled else 1) for m in members)
        return SAFETY * max(longest, total / workers)

    def select(
        self, trials: Sequence[Trial], workers: int, seconds: float
    ) -> tuple[Method, Combined]:
        """The best method whose final fits take at most `seconds`, and its backtests."""
        if self.fixed:
            return self._recorded(self.fixed)
        contenders = self._shortlist(trials)
        while True:
            weights = self.selector.weights(contenders)
            used = np.flatnonzero(weights.any(axis=0))
            chosen = [contenders[place] for place in used]
            method = Method([c.member for c in chosen], weights[:, used])
            if len(contenders) == 1 or self.seconds(method.members, workers) <= seconds:
                return method, self.selector.combined(chosen, method.weights, self.spare)
            shares = method.weights[self.selector.kinds].mean(axis=0) + 1e-9
            costs = np.array([self.seconds([member], workers) for member in method.members])
            if costs.max() < CONCLUDING_SECONDS:
                return method, self.selector.combined(chosen, method.weights, self.spare)
            del contenders[used[np.argmax(costs / shares)]]

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        self.workers = workers
        return conclude(self, trials, workers, budget)

    def duel(self, champion: Model, challenger: Model) -> Duel | None:
        return duel(self, champion, challenger)

    def refresh(self, champion: Model, workers: Workers, budget: Budget) -> Model | None:
        return refresh(self, champion, workers, budget)

    def _recorded(self, fixed: Mapping[Trial, float]) -> tuple[Method, Combined]:
        """A recipe has one weight for each member, so with several kinds they are found again."""
        chosen = list(map(self._contender, fixed))
        weights = np.tile(list(fixed.values()), (len(KINDS), 1))
        if np.ptp(self.selector.kinds):
            weights = self.selector.weights(chosen)
        method = Method([contender.member for contender in chosen], weights)
        return method, self.selector.combined(chosen, weights, self.spare)

    def _shortlist(self, trials: Sequence[Trial]) -> list[Contender]:
        """Each algorithm at its best, and the starts of the fixed combination."""
        order = ranked(trials, self.metric)
        if self.shape.named and self.baseline.name not in self.shape.named:
            order = [trial for trial in order if trial.algorithm != self.baseline.name] or order
        best = {trial.algorithm: trial for trial in reversed(order)}
        found = {trial: self._contender(trial) for trial in order}
        self._contenders = {t: c for t, c in found.items() if c.trust or best[t.algorithm] is t}
        return list(self._contenders.values())

    def _contender(self, trial: Trial) -> Contender:
        if trial in self._contenders:
            return self._contenders[trial]
        algorithm = self.algorithms[trial.algorithm]
        starts = algorithm.starts(self.shape)
        trusted = (s for s in starts if isinstance(s, Trusted))
        trust = sum(s.trust for s in trusted if {**starts[0].params, **s.params} == trial.params)
        count = len(trial.results) if algorithm.pooled else len(self.cases.origins)
        batch = self._joined(list(trial.results.values()))
        member = Member(algorithm, trial.params, trial.seconds / count)
        return Contender(member, trust, batch, self._filled(batch))

    def _joined(self, results: Sequence[UnitResult]) -> Batch:
        """The cases are in order of window, so both kinds of unit hold consecutive ones."""
        batch = Batch.empty(len(self.cases.origins), self.panel.layout.horizon)
        ends = np.cumsum([len(result.data.mean) for result in results])
        for end, result in zip(ends, results, strict=True):
            batch.put(range(end - len(result.data.mean), end), result.data)
        return batch

    def _filled(self, batch: Batch) -> Floats:
        return np.where(np.isnan(batch.mean), self.spare.mean, batch.mean)

    def _task(self, rows: Any, lessons: Any = ()) -> Task:
        return Task([self.cases.origins[row] for row in rows], lessons)

    def _shape(self, seconds: float) -> Shape:
        windows, layout, kinds = self.windows, self.panel.layout, self.selector.kinds
        origins = [windows.origin(index, 0) for index in windows.judged[:PROFILED]]
        verdicts = [diagnosis for diagnosis, _ in self.workload.diagnose(origins)]
        fits = len(self.cases.origins) + len(self.holdout.origins) + len(self.panel.alive)
        return Shape(
            series=len(windows.lessons(1)),
            length=int(np.median([windows.origin(i, 1).seen for i in windows.judged])),
            horizon=layout.horizon,
            seasons=layout.seasons,
            fits=len(self._chunks[0].origins),
            seconds_per_fit=ALGORITHM_SHARE * seconds / fits,
            noise=float(np.mean(kinds == KINDS.index("noise"))),
            stationary=float(np.mean([bool(d.stationary and not d.white_noise) for d in verdicts])),
            intermittent=float(np.mean(kinds == KINDS.index("intermittent"))),
            regressors=len(layout.known) + bool(layout.holidays),
            named=frozenset(map(str.lower, self.config.algorithms)) & set(self.algorithms),
        )
