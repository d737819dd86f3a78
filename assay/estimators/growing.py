"""The tree grower. A kind of tree says how a split is chosen, where gaps go, and how it prunes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy

from assay.arrays import Array, Floats, Ints, Mask
from assay.estimators.base import Classifier, Counting, smoothed
from assay.estimators.bins import Bins

DEEPEST = 24
NOWHERE = -1


@dataclass(eq=False)
class Split:
    column: int
    branch: Ints
    """For each code of the column, its child, or `NOWHERE`."""
    merit: float = 0.0
    surrogates: Sequence["Split"] = ()
    spread: Floats = field(default_factory=lambda: np.zeros(0))
    """Each child's share of a row that goes nowhere. What is left stays at the node."""

    def sides(self, codes: Ints, rows: Ints) -> Ints:
        sides: Ints = self.branch[codes[rows, self.column]]
        for surrogate in self.surrogates:
            if (lost := sides == NOWHERE).any():
                sides[lost] = surrogate.sides(codes, rows[lost])
        return sides


@dataclass(eq=False)
class Node:
    counts: Floats
    """The weight of each class."""
    split: Split | None = None
    children: Sequence["Node"] = ()
    shares: Floats = field(init=False)

    def cut(self) -> None:
        self.split, self.children = None, ()


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows at a node, some of them fractions. `codes` and `y` are of the whole table."""

    codes: Ints
    y: Ints
    rows: Ints
    weights: Floats

    def counts(self, classes: int) -> Floats:
        return np.asarray(np.bincount(self.y[self.rows], self.weights, classes), float)

    def divided(self, split: Split) -> Iterator["Cases"]:
        sides = split.sides(self.codes, self.rows)
        gaps = sides == NOWHERE
        for side, share in enumerate(split.spread):
            weights = self.weights * np.where(gaps, share, sides == side)
            kept = weights > 0
            yield Cases(self.codes, self.y, self.rows[kept], weights[kept])


@dataclass(frozen=True, eq=False)
class Tally:
    """The class weights of every value of every column at a node."""

    counts: Floats
    """Columns by values by classes. A column's values are packed to the front, in order."""
    present: Mask
    """Columns by codes: which values those are."""

    @classmethod
    def of(cls, codes: Ints, y: Ints, weights: Floats, missing: int, *, gaps: bool) -> "Tally":
        """With `gaps`, being missing is a value. Otherwise such cells are not counted."""
        columns, classes = np.arange(codes.shape[1]), int(y.max()) + 1
        slots = codes + columns * (missing + 1)
        present = np.zeros((len(columns), missing + 1), bool)
        present.ravel()[slots] = True
        present[:, missing] &= gaps
        rank = present.cumsum(axis=1) - 1
        width = max(2, int(rank[:, -1].max()) + 1)
        if not gaps:
            rank[:, missing] = width
        cells = (rank + columns[:, None] * (width + 1)).ravel()[slots] * classes + y[:, None]
        size = len(columns) * (width + 1) * classes
        counts: Array = np.bincount(cells.ravel(), np.repeat(weights, len(columns)), size)
        return cls(counts.reshape(len(columns), width + 1, classes)[:, :width], present)

    def halves(self) -> tuple[Floats, Floats]:
        """The counts at or below each value, and above it."""
        below = self.counts.cumsum(axis=1)
        return below[:, :-1], below[:, -1:] - below[:, :-1]

    def grouping(self, column: int, sides: Ints | None = None) -> Ints:
        """A branch that sends the values to `sides`, or else each its own way."""
        values = np.flatnonzero(self.present[column])
        branch = np.full(self.present.shape[1], NOWHERE)
        branch[values] = np.arange(len(values)) if sides is None else sides[: len(values)]
        return branch

    def threshold(self, column: int, last: int, *, flipped: bool = False) -> Ints:
        """A branch that parts the values up to the `last` from the rest, midway between them."""
        low, high = np.flatnonzero(self.present[column])[last : last + 2]
        above = np.arange(self.present.shape[1] - 1) > (low + high - 1) // 2
        return np.append((above != flipped).astype(int), NOWHERE)


class Tree(Classifier, Counting):
    """A node's probabilities lean on its parent's by `smoothing` rows, so none is zero."""

    categorical: Sequence[int]
    bins: int
    leaf: float
    smoothing: float

    def _choose(self, cases: Cases, counts: Floats) -> Split | None:
        raise NotImplementedError

    def _spread(self, sizes: Floats) -> Floats:
        """`Split.spread`, given the weight that each child gets for certain."""
        raise NotImplementedError

    def _prune(self, node: Node, cases: Cases) -> float:
        """Cut back the tree below `node`, and return what it then costs."""
        return 0.0

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self.bins_, self.weight_ = Bins(x, weights, self.categorical, self.bins), weights.sum()
        cases = Cases(self.bins_(x), target.argmax(axis=1), np.arange(len(x)), weights)
        self.root_ = self._grow(cases, 0)
        self._prune(self.root_, cases)
        self._estimate(self.root_, self.root_.counts / self.weight_)

    def _grow(self, cases: Cases, depth: int) -> Node:
        counts = cases.counts(len(self.classes_))
        divisible = np.count_nonzero(counts) > 1 and counts.sum() >= 2 * self.leaf
        split = self._choose(cases, counts) if divisible and depth < DEEPEST else None
        if split is None:
            return Node(counts)
        return Node(counts, split, [self._grow(c, depth + 1) for c in self._parts(split, cases)])

    def _parts(self, split: Split, cases: Cases) -> Iterator[Cases]:
        """Settle where gaps go, and divide the cases."""
        sides = split.sides(cases.codes, cases.rows)
        sizes: Array = np.bincount(sides + 1, cases.weights, split.branch.max() + 2)[1:]
        split.spread = self._spread(sizes)
        return cases.divided(split)

    def _tally(self, cases: Cases, *, gaps: bool = False) -> Tally:
        codes, y = cases.codes[cases.rows], cases.y[cases.rows]
        return Tally.of(codes, y, cases.weights, self.bins_.missing, gaps=gaps)

    def _estimate(self, node: Node, prior: Floats) -> None:
        node.shares = smoothed(node.counts, node.counts.sum(), prior, self.smoothing)
        for child in node.children:
            self._estimate(child, node.shares)

    def _outputs(self, x: Floats) -> Floats:
        shares, rows = np.zeros((len(x), len(self.classes_))), np.arange(len(x))
        waiting = [(self.root_, Cases(self.bins_(x), rows, rows, np.ones(len(x))))]
        while waiting:
            node, cases = waiting.pop()
            staying = cases.weights
            if node.split:
                parts = zip(node.children, cases.divided(node.split), strict=True)
                waiting += [(child, part) for child, part in parts if len(part.rows)]
                if node.split.spread.any():
                    continue
                staying = staying * (node.split.sides(cases.codes, cases.rows) == NOWHERE)
            shares[cases.rows] += staying[:, None] * node.shares
        return shares


def information(counts: Floats) -> Floats:
    """Entropy in bits along the last axis, times the total there."""
    total = counts.sum(axis=-1)
    return np.asarray((xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2))


def best(scores: Floats) -> Ints:
    """The first highest along the last axis. Rounding error does not break ties."""
    return np.asarray(scores.round(10).argmax(axis=-1))
