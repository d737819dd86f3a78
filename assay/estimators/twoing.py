"""CART with the twoing criterion."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats, Ints
from assay.estimators.growing import NOWHERE, Cases, Node, Split, Tally, Tree, best

MOST_ENUMERATED = 10
MOST_SURROGATES = 5


class TwoingTree(Tree):
    """Binary splits by twoing, category subsets and surrogates (Breiman et al., 1984).

    A leaf must save `complexity` of Gini impurity per row, or it is pruned. Thresholds lie
    between `bins` quantiles.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        complexity: float = 0.002,
        leaf: float = 2,
        smoothing: float = 1.0,
        bins: int = 255,
    ) -> None:
        self.categorical, self.complexity, self.leaf = categorical, complexity, leaf
        self.smoothing, self.bins = smoothing, bins

    def _choose(self, cases: Cases, counts: Floats) -> Split | None:
        if self._impurity(counts) <= self.complexity:
            return None
        tally = self._tally(cases)
        scores = self._twoing(*tally.halves(), counts.sum())
        cuts, merits, subsets = best(scores), scores.max(axis=1), {}
        for at in self.categorical:
            levels = tally.counts[at, : max(2, tally.present[at].sum())]
            options = _subsets(levels)
            scores = self._twoing((1 - options) @ levels, options @ levels, counts.sum())
            merits[at], subsets[at] = scores.max(), options[best(scores)]
        column = int(best(merits))
        if merits[column] <= 1e-12:
            return None
        if column in subsets:
            split = Split(column, tally.grouping(column, subsets[column]), merits[column])
        else:
            split = Split(column, tally.threshold(column, cuts[column]), merits[column])
        split.surrogates = self._surrogates(split, cases)
        return split

    def _twoing(self, left: Floats, right: Floats, total: float) -> Floats:
        """pL pR (Σ |p(class | L) − p(class | R)|)² / 4, times the share of rows not missing."""
        a, b = left.sum(axis=-1), right.sum(axis=-1)
        apart = np.abs(left * b[..., None] - right * a[..., None]).sum(axis=-1)
        scores = apart**2 / np.maximum(4 * a * b * (a + b) * total, 1e-300)
        return np.where(np.minimum(a, b) >= self.leaf - 1e-9, scores, 0)

    def _surrogates(self, split: Split, cases: Cases) -> list[Split]:
        """Splits of other columns that mimic `split` better than going with the majority."""
        sides = split.sides(cases.codes, cases.rows)
        known = sides != NOWHERE
        codes, weights = cases.codes[cases.rows[known]], cases.weights[known]
        tally = Tally.of(codes, sides[known], weights, self.bins_.missing, gaps=False)
        below, above = tally.halves()
        agreeing = (below + above[..., ::-1]).reshape(len(below), -1) / weights.sum()
        coded, cuts = self.bins_.categorical, best(agreeing)
        by_level = tally.counts.max(axis=2).sum(axis=1) / weights.sum()
        agreement = np.where(coded, by_level, agreeing.max(axis=1)).round(10)
        agreement[split.column] = 0
        majority = np.bincount(sides[known], weights).max() / weights.sum()
        found = []
        for at in np.argsort(-agreement, kind="stable")[:MOST_SURROGATES]:
            if agreement[at] > majority + 1e-9:
                if coded[at]:
                    branch = tally.grouping(at, best(tally.counts[at]))
                else:
                    branch = tally.threshold(at, cuts[at] // 2, flipped=bool(cuts[at] % 2))
                found.append(Split(int(at), branch, agreement[at]))
        return found

    def _spread(self, sizes: Floats) -> Floats:
        return np.asarray(np.eye(2)[best(sizes)])

    def _prune(self, node: Node, cases: Cases) -> float:
        as_leaf = self._impurity(node.counts) + self.complexity
        as_grown = sum(self._prune(child, cases) for child in node.children)
        if node.children and as_grown < as_leaf - 1e-12:
            return as_grown
        node.cut()
        return as_leaf

    def _impurity(self, counts: Floats) -> float:
        return float((counts.sum() - counts @ counts / counts.sum()) / self.weight_)


def _subsets(levels: Floats) -> Ints:
    """Ways to part levels, given their class counts, as rows of 0 and 1.

    For two classes the best is a cut in the order of a class's share. For more, all ways are
    tried if they are few, and otherwise the cuts in each class's order.
    """
    count, classes = levels.shape
    if classes > 2 and count <= MOST_ENUMERATED:
        return np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1
    shares = levels.T / np.maximum(levels.sum(axis=1), 1e-300)
    ranks = shares[: 1 if classes == 2 else classes].argsort(kind="stable").argsort()
    return np.asarray(ranks[:, None] >= np.arange(1, count)[:, None], int).reshape(-1, count)
