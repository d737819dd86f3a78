"""A trial of clustering: an algorithm offers partitions of the sample, and the best is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.metrics import adjusted_rand_score

from assay.algorithms.base import Params
from assay.algorithms.clustering.base import NOISE, Clusterer
from assay.arrays import Floats, Ints
from assay.errors import Declined
from assay.metrics.clusters import Judge, variation
from assay.problems.unlabelled.job import Paced, paced
from assay.search.trials import UnitResult

MOST_FOUND = 100
RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Rung:
    """One of the partitions that were tried."""

    clusters: int
    score: float
    within: float
    """The share of the variation that lies within clusters. NaN if some rows are noise."""


@dataclass(frozen=True, eq=False)
class Found(Paced):
    labels: Ints
    count: int
    indices: Mapping[str, float]
    rungs: Sequence[Rung]
    tree: Floats | None


@dataclass(eq=False)
class ClusterWork:
    x: Floats
    counts: Sequence[int]
    wanted: int | None
    """The user's number of clusters."""
    metric: str
    seed: int

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.x)

    def run(
        self, algorithm: Clusterer, params: Params, unit: None, seconds: float | None
    ) -> UnitResult:
        allowed = [self.wanted] if self.wanted else range(2, MOST_FOUND + 1)
        offered = algorithm.partitions(self.x, params, self.counts, self.seed)
        judged = [(p, self.judge.indices(p.labels)) for p in offered if p.count in allowed]
        if not judged:
            raise Declined(f"it found no partition into {self.wanted or 'two or more'} clusters")
        rungs = [Rung(p.count, found[self.metric], self._within(p.labels)) for p, found in judged]
        best, indices = max(judged, key=lambda pair: pair[1][self.metric])
        assign = best.assigner(self.x)
        found = Found(paced(assign, self.x)[1], best.labels, best.count, indices, rungs, best.tree)
        return UnitResult(indices[self.metric], found, assign)

    def agreement(self, algorithm: Clusterer, params: Params, found: Found, draw: int) -> float:
        """How closely a fit to some of the rows finds the same clusters, by adjusted Rand index."""
        rows = np.random.default_rng([self.seed, draw]).permutation(len(self.x))
        rows = rows[: max(found.count + 1, round(RESAMPLED_SHARE * len(rows)))]
        again = algorithm.partitions(self.x[rows], params, [found.count], self.seed + draw + 1)
        scores = (adjusted_rand_score(found.labels[rows], p.labels) for p in again)
        return float(max(scores, default=0))

    def _within(self, labels: Ints) -> float:
        if (labels == NOISE).any():
            return np.nan
        within, between = variation(self.x, labels)
        return within / (within + between)
