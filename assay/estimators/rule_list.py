"""An ordered list of IF-THEN rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from assay.arrays import Floats, Ints, Mask
from assay.estimators.base import Classifier, Counting, smoothed
from assay.estimators.bins import Bins

BINS = 64


@dataclass(frozen=True, eq=False)
class Rule:
    ranges: Mapping[int, tuple[float, float]]
    """By column: the value is above the first and at most the second."""
    counts: Floats
    """The weight of each class among the rows that it is the first to match."""
    shares: Floats


class RuleList(Classifier, Counting):
    """Each rule is a leaf of a tree grown on the rows not yet covered (Frank and Witten, 1998).

    The purest leaf is taken. The first rule that matches decides, and the last matches any row.
    """

    takes_gaps = False

    def __init__(
        self, rules: int = 20, conditions: int = 3, fewest: float = 2, smoothing: float = 1.0
    ) -> None:
        self.rules, self.conditions = rules, conditions
        self.fewest, self.smoothing = fewest, smoothing

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        bins, y = Bins(x, weights, (), BINS), target.argmax(axis=1)
        codes, prior = bins(x).astype(np.float32), weights @ target / weights.sum()
        self.rules_: list[Rule] = []
        rows = np.arange(len(x))
        while len(rows):
            ranges = {}
            if len(self.rules_) < self.rules and weights[rows].sum() >= 2 * self.fewest:
                ranges = self._next(codes[rows], y[rows], weights[rows], bins)
            covered = _matches(ranges, x[rows])
            counts = weights[rows[covered]] @ target[rows[covered]]
            shares = smoothed(counts, counts.sum(), prior, self.smoothing)
            self.rules_.append(Rule(ranges, counts, shares))
            rows = rows[~covered]

    def _next(
        self, codes: Floats, y: Ints, weights: Floats, bins: Bins
    ) -> dict[int, tuple[float, float]]:
        grower = DecisionTreeClassifier(
            criterion="entropy",
            max_depth=self.conditions,
            min_weight_fraction_leaf=self.fewest / weights.sum(),
            # A split must save the bits that it takes to name it.
            ccp_alpha=np.log2(bins.sizes.sum()) / weights.sum(),
            random_state=0,
        )
        tree = grower.fit(codes, y, weights).tree_
        sizes, shares = tree.weighted_n_node_samples[:, None], tree.value[:, 0]
        purity = (smoothed(shares * sizes, sizes, shares[0], self.fewest) ** 2).sum(axis=1)
        leaf = int(np.where(tree.children_left < 0, purity, -1).round(10).argmax())
        cuts = [
            bins.edges[column][int(cut)] if column >= 0 else np.nan
            for column, cut in zip(tree.feature, tree.threshold, strict=True)
        ]
        return node_ranges(tree, np.array(cuts))[leaf]

    def _outputs(self, x: Floats) -> Floats:
        shares = np.empty((len(x), len(self.classes_)))
        for rule in reversed(self.rules_):
            shares[_matches(rule.ranges, x)] = rule.shares
        return shares


def node_ranges(tree: Any, cuts: Floats) -> list[dict[int, tuple[float, float]]]:
    """For each node of a scikit-learn tree, the `Rule.ranges` of its rows."""
    ranges: list[dict[int, tuple[float, float]]] = [{} for _ in cuts]
    for node in np.flatnonzero(tree.children_left >= 0):
        column = int(tree.feature[node])
        low, high = ranges[node].get(column, (-np.inf, np.inf))
        ranges[tree.children_left[node]] = ranges[node] | {column: (low, cuts[node])}
        ranges[tree.children_right[node]] = ranges[node] | {column: (cuts[node], high)}
    return ranges


def _matches(ranges: Mapping[int, tuple[float, float]], x: Floats) -> Mask:
    matched = np.ones(len(x), bool)
    for column, (low, high) in ranges.items():
        matched &= (low < x[:, column]) & (x[:, column] <= high)
    return matched
