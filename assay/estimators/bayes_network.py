"""A Bayesian network classifier whose structure is learned."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import softmax

from assay.arrays import Array, Floats, Ints
from assay.estimators.base import Classifier, Counting, smoothed
from assay.estimators.bins import Bins
from assay.estimators.growing import information


class TreeAugmentedBayes(Classifier, Counting):
    """Each input depends on the class and on at most one other input (Friedman et al., 1997).

    The edges are the spanning forest of most mutual information given the class, less `penalty`
    nats of likelihood for each parameter that an edge adds. Numbers are binned; a gap is a value.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        bins: int = 5,
        penalty: float = 0.5,
        smoothing: float = 5.0,
    ) -> None:
        self.categorical, self.bins = categorical, bins
        self.penalty, self.smoothing = penalty, smoothing

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self.bins_ = Bins(x, weights, self.categorical, self.bins)
        codes, y, sizes = self._codes(x), target.argmax(axis=1), self.bins_.sizes + 1
        total, count = weights.sum(), x.shape[1]

        def joint(a: int, b: int) -> Array:
            shape = target.shape[1], sizes[a], sizes[b]
            cells = (y * sizes[a] + codes[a]) * sizes[b] + codes[b]
            return np.bincount(cells, weights, np.prod(shape)).reshape(shape)

        shared, worth = np.zeros((2, count, count))
        for a, b in itertools.combinations(range(count), 2):
            counts = joint(a, b)
            shared[a, b] = shared[b, a] = _shared_bits(counts).sum() / total
            free = [np.maximum(counts.any(axis=axis).sum(axis=1) - 1, 0) for axis in (1, 2)]
            worth[a, b] = shared[a, b] - self.penalty * (free[0] @ free[1]) / np.log(2) / total
        alone = [joint(at, at).sum(axis=1) for at in range(count)]
        self.relevance_ = np.array([_shared_bits(counts) for counts in alone]) / total
        self.parents_ = _forest(
            worth.round(10), np.argsort(-self.relevance_.round(10), stable=True)
        )
        self.shared_ = shared[np.arange(count), self.parents_]
        self.log_prior_ = np.log(np.maximum(weights @ target / total, 1e-300))
        self.tables_ = [self._table(joint(parent, at)) for at, parent in enumerate(self.parents_)]
        for at in np.flatnonzero(self.parents_ == np.arange(count)):
            self.tables_[at][:] = self._table(alone[at][:, None], parented=False)

    def _table(self, counts: Floats, *, parented: bool = True) -> Floats:
        """Log P(value | parent's value, class). Rare cases lean on those with fewer conditions."""
        by_class = counts.sum(axis=1, keepdims=True)
        shares = overall = by_class.sum(axis=0) / counts.sum()
        for level in (by_class, counts) if parented else (by_class,):
            shares = smoothed(level, level.sum(axis=2, keepdims=True), shares, self.smoothing)
        # A value that was never seen says nothing of the class.
        return np.log(np.where(overall > 0, shares, 1)).transpose(1, 2, 0)

    def _outputs(self, x: Floats) -> Floats:
        codes, logs = self._codes(x), self.log_prior_
        for at, (parent, table) in enumerate(zip(self.parents_, self.tables_, strict=True)):
            logs = logs + table[codes[parent], codes[at]]
        return np.asarray(softmax(logs, axis=1))

    def _codes(self, x: Floats) -> Ints:
        """Columns by rows, a gap being the code after a column's last."""
        return np.ascontiguousarray(np.minimum(self.bins_(x), self.bins_.sizes).T)


def _shared_bits(counts: Floats) -> Floats:
    """The mutual information of the last two axes, times their total."""
    return np.asarray(information(counts.sum(axis=-2)) - information(counts).sum(axis=-1))


def _forest(worth: Floats, roots: Ints) -> Ints:
    """Each node's parent in the heaviest forest, a root being its own. Early `roots` go first."""
    forest, parents = minimum_spanning_tree(-np.maximum(worth, 0)), np.full(len(worth), -1)
    for root in roots:
        if parents[root] < 0:
            reached, before = breadth_first_order(forest, root, directed=False)
            parents[reached] = before[reached]
            parents[root] = root
    return parents
