"""ID3 and C4.5."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, chdtrc

from assay.arrays import Floats
from assay.estimators.growing import Cases, Node, Split, Tree, best, information

SLACK = 0.1
"""Estimated errors that a simpler tree may add."""


class Id3(Tree):
    """A branch for each value of the input with the most information gain (Quinlan, 1986).

    Numbers are binned, and a gap is a value. A split must pass a chi-square test at
    `significance`. A row whose value has no branch stops at the node.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        bins: int = 5,
        significance: float = 1.0,
        leaf: float = 1,
        smoothing: float = 1.0,
    ) -> None:
        self.categorical, self.bins, self.significance = categorical, bins, significance
        self.leaf, self.smoothing = leaf, smoothing

    def _choose(self, cases: Cases, counts: Floats) -> Split | None:
        tally = self._tally(cases, gaps=True)
        bits = information(counts) - information(tally.counts).sum(axis=1)
        freedom = (tally.present.sum(axis=1) - 1) * (np.count_nonzero(counts) - 1)
        chance = chdtrc(np.maximum(freedom, 1), 2 * np.log(2) * np.maximum(bits, 0))
        gains = np.where((freedom > 0) & (chance <= self.significance), bits / counts.sum(), -1)
        column = int(best(gains))
        return Split(column, tally.grouping(column), gains[column]) if gains[column] > -1 else None

    def _spread(self, sizes: Floats) -> Floats:
        return np.zeros(len(sizes))


class C45(Tree):
    """Gain ratio, fractional cases for gaps, and error-based pruning (Quinlan, 1993).

    Thresholds lie between `bins` quantiles, and pay for their choice (Quinlan, 1996).
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        confidence: float = 0.25,
        leaf: float = 2,
        smoothing: float = 1.0,
        bins: int = 255,
    ) -> None:
        self.categorical, self.confidence, self.leaf = categorical, confidence, leaf
        self.smoothing, self.bins = smoothing, bins

    def _choose(self, cases: Cases, counts: Floats) -> Split | None:
        tally, total, coded = self._tally(cases), counts.sum(), self.bins_.categorical
        columns, sizes = np.arange(len(coded)), tally.counts.sum(axis=2)
        known, before = sizes.sum(axis=1), information(tally.counts.sum(axis=1))
        below, above = tally.halves()
        left, right = below.sum(axis=2), above.sum(axis=2)
        fewest = np.maximum(self.leaf, np.minimum(0.1 * known / len(counts), 25))
        allowed = np.minimum(left, right) >= fewest[:, None] - 1e-9
        savings = np.where(allowed, before[:, None] - information(below) - information(above), -1)
        cuts = best(savings / total)
        bits = savings[columns, cuts] - np.log2(np.maximum(allowed.sum(axis=1), 1))
        parts = np.column_stack([left[columns, cuts], right[columns, cuts], total - known])
        spent = information(np.maximum(parts, 0))
        if coded.any():
            wide = (sizes[coded] >= self.leaf).sum(axis=1) >= 2
            saved = before[coded] - information(tally.counts[coded]).sum(axis=1)
            bits[coded] = np.where(wide, saved, -1)
            spent[coded] = information(
                np.column_stack([sizes, np.maximum(total - known, 0)])[coded]
            )
        useful = bits > 1e-9
        if not useful.any():
            return None
        # The ratio alone would favour a split that parts almost nothing.
        useful &= bits >= bits[bits > -1e-9].mean() - 1e-9
        ratios = np.where(useful, bits / np.maximum(spent, 1e-9), -1)
        column = int(best(ratios))
        branch = tally.grouping(column) if coded[column] else tally.threshold(column, cuts[column])
        return Split(column, branch, ratios[column])

    def _spread(self, sizes: Floats) -> Floats:
        return np.asarray(sizes / sizes.sum())

    def _prune(self, node: Node, cases: Cases) -> float:
        """A subtree gives way to a leaf, or to its own largest branch, if that errs no more."""
        node.counts = cases.counts(len(node.counts))
        as_leaf = self._errors(node.counts)
        if node.split is None:
            return as_leaf
        as_grown = sum(map(self._prune, node.children, self._parts(node.split, cases)))
        largest = max(node.children, key=lambda child: round(child.counts.sum(), 9))
        as_raised = self._errors_below(largest, cases)
        if as_leaf <= min(as_grown, as_raised) + SLACK:
            node.cut()
            return as_leaf
        if as_raised <= as_grown + SLACK:
            node.split, node.children = largest.split, largest.children
            return self._prune(node, cases)
        return as_grown

    def _errors_below(self, node: Node, cases: Cases) -> float:
        if node.split is None:
            return self._errors(cases.counts(len(node.counts)))
        return sum(map(self._errors_below, node.children, cases.divided(node.split)))

    def _errors(self, counts: Floats) -> float:
        """The upper confidence limit of a leaf's errors."""
        total, right = counts.sum(), counts.max()
        return float(total * betaincinv(total - right + 1, right, 1 - self.confidence))
