"""A table that is ready to be searched: its rows, inputs, target and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assay.algorithms.tables.base import Shape
from assay.arrays import Array, Floats, Ints
from assay.config import Config
from assay.data.cells import Cells, Layout
from assay.data.encoding import MOST_ONE_HOT, TEXT_TOPICS
from assay.data.schema import Column
from assay.data.splits import group_keys, row_keys
from assay.problems.tables.sample import Sample
from assay.problems.tables.splitting import Split
from assay.problems.tables.target import Observed, Target
from assay.search.trials import Metric, Trial, UnitResult

SKEWED = 0.9


@dataclass(frozen=True, eq=False)
class Prepared:
    config: Config
    metric: Metric
    learners: Mapping[str, Any]
    sample: Sample
    split: Split
    layout: Layout
    echoed: Sequence[Column]
    """Written back beside each prediction."""
    target: Target
    truth: Observed

    @cached_property
    def cells(self) -> Cells:
        return self.layout.cells(self.sample.frame)

    @cached_property
    def validated(self) -> Observed:
        """The truth of the out-of-fold predictions."""
        return self.truth[self.split.validation]

    @cached_property
    def final_rows(self) -> Ints:
        """What the model that ships learns from."""
        return np.flatnonzero(~self.sample.tested)

    @cached_property
    def scored_rows(self) -> Ints:
        return self.split.validation if self.split.nested else self.split.holdout

    @property
    def growth(self) -> float:
        """The final fit's rows over a fold's."""
        return len(self.final_rows) / self.shape.rows

    @property
    def row_units(self) -> Array:
        """For each row, what stays together in a split or a resample: its id, or itself."""
        return self.sample.keys if self.sample.groups is None else self.sample.groups

    @cached_property
    def shape(self) -> Shape:
        layout, y = self.layout, self.truth.y[self.split.folds[0].train]
        numbers = len(layout.numbers) + TEXT_TOPICS * len(layout.texts)
        flags = sum(min(MOST_ONE_HOT, len(column.levels)) for column in layout.categories)
        tailed = np.mean((y - y.mean()) ** 3) > SKEWED * y.std() ** 3
        lowest = float(self.truth.y[self.final_rows].min())
        return Shape(
            rows=len(y),
            numbers=numbers,
            categories=len(layout.categories),
            width=numbers + flags,
            classes=len(self.target.labels),
            lowest=lowest,
            skewed=bool(tailed and lowest >= 0 and not self.target.labels),
        )

    def fingerprints(self, columns: Sequence[Column]) -> Array:
        """What a model of `columns` has seen once it has learned from a row.

        That is the row's id, unless the split is in time, where an id's later rows are new.
        Other columns have no part in it, since they may change from one export to the next.
        """
        sample = self.sample
        if sample.groups is not None and sample.times is None:
            return sample.groups
        hashes = group_keys(sample.frame[sorted(column.name for column in columns)])
        return row_keys(hashes ^ group_keys(sample.labels.to_frame()))

    def joined(self, results: Sequence[UnitResult]) -> Floats:
        return np.concatenate([unit.data.predicted for unit in results[: len(self.split.folds)]])

    def out_of_fold(self, trial: Trial) -> Floats:
        return self.joined(list(trial.results.values()))

    def cost(self, trial: Trial, shape: Shape | None = None) -> float:
        return max(
            1e-3, float(self.learners[trial.algorithm].cost(shape or self.shape, trial.params))
        )
