"""A table prepared for the search."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from assay.algorithms.tables.base import Learner, Shape
from assay.arrays import Array, Floats, Ints
from assay.config import Config
from assay.data.cells import Layout
from assay.data.dataset import digest
from assay.data.encoding import MOST_ONE_HOT, TEXT_TOPICS
from assay.data.schema import Column
from assay.exhibits import Note
from assay.problems.base import Job, Outcome, blends
from assay.problems.tables.concluding import conclude
from assay.problems.tables.fitting import TableWork
from assay.problems.tables.sample import Sample
from assay.problems.tables.selection import Selection, Selector
from assay.problems.tables.splitting import Fold, Split
from assay.problems.tables.target import Observed, Target
from assay.search.budget import Budget
from assay.search.trials import Candidate, Metric, Trial, UnitResult, ranked
from assay.search.workers import Workers

CONCLUDING_SECONDS = 0.8
QUICK_FIT = 0.5
REPEATS = 3


@dataclass(eq=False)
class TableJob(Job):
    config: Config
    metric: Metric
    algorithms: Mapping[str, Any]
    sample: Sample
    split: Split
    layout: Layout
    echoed: Sequence[Column]
    """Written back beside each prediction."""
    target: Target
    truth: Observed
    excluded: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[Note] = ()

    def __post_init__(self) -> None:
        split, self.cells = self.split, self.layout.cells(self.sample.frame)
        final = Fold(np.flatnonzero(~self.sample.tested), split.holdout[:0])
        folds = [*split.folds, *split.pairs.values(), final]
        self.workload = TableWork(
            self.config, self.layout, self.cells, self.target, self.truth, folds, not split.nested
        )
        self.shape = _shape(self.layout, self.target, self.truth.y[final.train], split)
        self.growth = len(final.train) / self.shape.rows
        self.refit_cost = 1.2 * self.growth
        # Tuning would look at every row, and leave none to score the result on.
        self.tunes, self.prunes = not split.nested, len(split.folds) > 2
        self.holdout_digest = digest(np.sort(self.sample.keys[self.scored_rows]))
        self.selector = Selector(self.target, self.metric, self.algorithms, blends(self.config))
        self.validated = self.truth[split.validation]
        self._selected: tuple[list[Trial], Selection] | None = None

    @property
    def scored_rows(self) -> Ints:
        return self.split.validation if self.split.nested else self.split.holdout

    @property
    def row_units(self) -> Array:
        """For each row, what stays together in a split or a resample: its id, or itself."""
        return self.sample.keys if self.sample.groups is None else self.sample.groups

    @property
    def learned_units(self) -> Array:
        """What a model that learned from a row has seen. In time, an id's later rows are new."""
        return self.row_units if self.sample.times is None else self.sample.keys

    def units(self, candidate: Candidate) -> Sequence[int]:
        return range(len(self.split.folds) + len(self.split.pairs))

    def score(self, results: Sequence[UnitResult]) -> float:
        return self.target.search_score(self.validated, self._joined(results))

    def out_of_fold(self, trial: Trial) -> Floats:
        return self._joined(list(trial.results.values()))

    def select(self, trials: Sequence[Trial]) -> Selection:
        shortlist = self.selector.shortlist(ranked(trials, self.metric))
        if self._selected is None or self._selected[0] != shortlist:
            predictions = {trial: self.out_of_fold(trial) for trial in shortlist}
            self._selected = shortlist, self.selector.select(predictions, self.validated)
        return self._selected[1]

    def variations(self, trials: Sequence[Trial]) -> Sequence[Candidate]:
        fitted = [
            t for t in ranked(trials, self.metric) if not self.algorithms[t.algorithm].baseline
        ]
        if self.config.outlier_filter != "auto" or not fitted or self.split.nested:
            return []
        quickest = min(fitted[:3], key=lambda trial: self._cost(trial, self.shape))
        return [Candidate(quickest.algorithm, {**quickest.params, "outlier_filter": True})]

    def promise(self, trials: Sequence[Trial]) -> Mapping[str, float]:
        """Mostly an algorithm's weight in the winner, and a little for its rank."""
        shares = defaultdict(float, {k: v / 4 for k, v in super().promise(trials).items()})
        for trial, weight in self.select(trials).weights.items() if shares else ():
            shares[trial.algorithm] += weight
        return shares

    def repeats(self, trial: Trial) -> int:
        """How many seeds the final fit averages. It reads no clock."""
        quick = self._cost(trial, self.shape) < QUICK_FIT
        return REPEATS if quick and self.algorithms[trial.algorithm].random else 1

    def refit_seconds(self, trial: Trial) -> float:
        whole = replace(self.shape, rows=round(self.shape.rows * self.growth))
        growth = max(self.growth, self._cost(trial, whole) / self._cost(trial, self.shape))
        return 1.15 * growth * trial.seconds / len(trial.results)

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        if not ranked(trials, self.metric):
            return CONCLUDING_SECONDS
        selection = self.select(trials)
        fits = [self.refit_seconds(t) for t in selection.weights for _ in range(self.repeats(t))]
        return CONCLUDING_SECONDS + max(max(fits), 1.15 * sum(fits) / workers)

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        return conclude(self, trials, workers, budget)

    def _joined(self, results: Sequence[UnitResult]) -> Floats:
        return np.concatenate([unit.data.predicted for unit in results[: len(self.split.folds)]])

    def _cost(self, trial: Trial, shape: Shape) -> float:
        learner: Learner = self.algorithms[trial.algorithm]
        return max(1e-3, learner.cost(shape, trial.params))


def _shape(layout: Layout, target: Target, y: Array, split: Split) -> Shape:
    numbers = len(layout.numbers) + TEXT_TOPICS * len(layout.texts)
    width = numbers + sum(min(MOST_ONE_HOT, len(column.levels)) for column in layout.categories)
    centred = y - y.mean()
    skewed = not target.labels and y.min() >= 0 and np.mean(centred**3) > 0.9 * y.std() ** 3
    rows = len(split.folds[0].train)
    return Shape(
        rows,
        numbers,
        len(layout.categories),
        width,
        len(target.labels),
        float(y.min()),
        bool(skewed),
    )
