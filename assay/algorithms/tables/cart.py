from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables._conditions import ANY_ROW, Branch, in_range, in_ranges, tree_tables
from assay.algorithms.tables._equations import filled_gaps
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.estimators.base import smoothed
from assay.estimators.rule_list import node_ranges
from assay.exhibits import Exhibit

SMOOTHING = Real(1, 100, log=True)
"""How many rows a node's class shares borrow from its parent's."""
PRUNING: Space = {"complexity": Real(1e-5, 0.05, log=True), "leaf": Whole(1, 200, log=True)}


def first_pruning(shape: Shape) -> Params:
    complexity = min(0.02, max(1e-4, 3 / shape.rows))
    return {"complexity": complexity, "leaf": min(20, max(2, shape.rows // 60))}


def first_smoothing(shape: Shape) -> Params:
    return {"smoothing": float(np.clip(shape.rows / 10 / max(shape.classes, 1) ** 2, 1, 10))}


@register
class Cart(Learner):
    """One tree of binary splits, by Gini or squared error, with cost-complexity pruning."""

    name = "cart"
    encoding = "plain"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        priors: Space = {"priors": Choice(("data", "equal")), "smoothing": SMOOTHING}
        return {**PRUNING, **(priors if shape.classes else {})}

    def starts(self, shape: Shape) -> Sequence[Start]:
        priors = {"priors": "data", **first_smoothing(shape)} if shape.classes else {}
        return [Start(params={**first_pruning(shape), **priors})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.005 + shape.rows * (shape.numbers * 6e-7 + shape.width * 5e-8)

    def build(self, params: Params, data: Training) -> Any:
        common = {"min_samples_leaf": params["leaf"], "max_depth": 16, "random_state": data.seed}
        if not data.classes:
            return DecisionTreeRegressor(ccp_alpha=params["complexity"] * data.y.var(), **common)
        priors = "balanced" if params["priors"] == "equal" else None
        return DecisionTreeClassifier(
            ccp_alpha=params["complexity"] / 2, class_weight=priors, **common
        )

    def fit(self, params: Params, data: Training) -> Any:
        fitted = super().fit(params, data)
        # scikit-learn compares in float32: a value on a printed threshold must go the printed way.
        fitted.tree_.threshold[:] = _printed(fitted.tree_).astype(np.float32)
        if data.classes:
            _estimate_shares(fitted, data, params["smoothing"])
        return fitted

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        tree = estimator.tree_
        ranges = node_ranges(tree, _printed(tree))

        def walk(node: int, depth: int, test: str) -> Iterator[Branch]:
            children, column = (
                (tree.children_left[node], tree.children_right[node]),
                tree.feature[node],
            )
            rule, rows = in_ranges(data, ranges[node]), tree.n_node_samples[node]
            yield Branch(depth, test, rule, rows, tree.value[node, 0], leaf=column < 0)
            for child in children if column >= 0 else ():
                test = in_range(data.features[column], *ranges[child][column])
                yield from walk(child, depth + 1, test)

        return tree_tables(data, list(walk(0, 0, ANY_ROW)), filled_gaps(data))


def _printed(tree: Any) -> Any:
    """The thresholds, without the digits that float32 invents."""
    return np.array([float(f"{t:.7g}") if abs(t) < 1e6 else t for t in tree.threshold])


def _estimate_shares(fitted: Any, data: Training, smoothing: float) -> None:
    """Priors steer the splits alone, and a pure leaf does not claim certainty."""
    tree = fitted.tree_
    counts = np.zeros((tree.node_count, data.classes))
    np.add.at(counts, (fitted.apply(data.x), data.y), 1 if data.weights is None else data.weights)
    parents = np.flatnonzero(tree.children_left >= 0)
    pairs = np.column_stack([tree.children_left, tree.children_right])
    for node in parents[::-1]:
        counts[node] = counts[pairs[node]].sum(axis=0)
    shares, sizes = tree.value[:, 0], counts.sum(axis=1, keepdims=True)
    shares[0] = counts[0] / sizes[0]
    for node in parents:
        shares[pairs[node]] = smoothed(
            counts[pairs[node]], sizes[pairs[node]], shares[node], smoothing
        )
