"""From the backtests of every trial to the method that ships."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay.algorithms.series.base import Kind
from assay.arrays import Floats, Ints, Mask
from assay.problems.forecasting.method import Combined, Member
from assay.problems.forecasting.weights import clearly_beats, weigh
from assay.problems.forecasting.windows import Cases
from assay.problems.forecasting.work import KINDS, Batch
from assay.problems.series.evaluation import ENOUGH_SERIES

UNTRUSTED = 0.03
SUITED = {"regular": 0.0, "noise": 0.5, "intermittent": 3.0}
"""The trust in an algorithm on the kind of series that it is made for."""


@dataclass(frozen=True, eq=False)
class Contender:
    member: Member
    trust: float
    backtests: Batch
    forecast: Floats
    """Its backtests, with the baseline's where it could make none."""


@dataclass(frozen=True, eq=False)
class Selector:
    cases: Cases
    kinds: Ints
    """Of each case's series."""
    metric: str
    may_blend: bool

    def weights(self, contenders: Sequence[Contender]) -> Floats:
        """A row for each kind of series. A kind that was not backtested follows the commonest."""
        commonest = int(np.bincount(self.kinds).argmax())
        groups: dict[int, Mask] = {commonest: self.kinds >= 0}
        if self.may_blend:
            # Noise that has just found a new level is regular, and must not keep its old mean.
            groups = {KINDS.index("regular"): self.kinds >= 0}
            groups |= {int(kind): self.kinds == kind for kind in np.unique(self.kinds)}
        found = {
            kind: self._weights(contenders, KINDS[kind], rows) for kind, rows in groups.items()
        }
        return np.array([found.get(kind, found[commonest]) for kind in range(len(KINDS))])

    def combined(self, contenders: Sequence[Contender], weights: Floats, spare: Batch) -> Combined:
        return Combined.of([c.backtests for c in contenders], weights, self.kinds, spare)

    def _weights(self, contenders: Sequence[Contender], kind: Kind, rows: Mask) -> Floats:
        losses = np.array([self._losses(c.forecast, kind, rows) for c in contenders])
        suited = np.array([c.member.algorithm.suits == kind for c in contenders])
        if self.may_blend:
            trust = np.array([c.trust or UNTRUSTED for c in contenders])
            weights = weigh(losses, np.where(suited, SUITED[kind], trust))
        else:
            weights = np.eye(len(contenders))[losses.mean(axis=1).argmin()]
        if kind == "noise" and suited.any():
            mix = sum(w * c.forecast for w, c in zip(weights, contenders, strict=True) if w)
            # Where most series have a pattern, those that pass a weak test mostly have one too.
            pooled = len(set(self.cases.series[rows])) >= ENOUGH_SERIES and rows.mean() < 0.5
            mixed = self._losses(np.asarray(mix), kind, rows)
            if not clearly_beats(mixed, losses[suited][0], pooled=pooled):
                return np.asarray(np.eye(len(contenders))[suited.argmax()])
        return weights

    def _losses(self, forecast: Floats, kind: Kind, rows: Mask) -> Floats:
        """The mean loss of each case."""
        if kind == "intermittent":
            # By absolute error, the best forecast of demand that is mostly zero is no demand.
            losses = self.cases.losses("mase", forecast)[rows] ** 2
        else:
            losses = self.cases.losses(self.metric, forecast)[rows]
        return np.asarray(
            np.nansum(losses, axis=1) / np.maximum(np.isfinite(losses).sum(axis=1), 1)
        )
