from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables._conditions import ANY_ROW, Branch, all_of, in_codes, tree_tables
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.algorithms.tables.cart import PRUNING, SMOOTHING, first_pruning, first_smoothing
from assay.arrays import Mask
from assay.estimators.bins import Bins
from assay.estimators.growing import Node, Split, Tree
from assay.estimators.quinlan import C45, Id3
from assay.estimators.twoing import TwoingTree
from assay.exhibits import Exhibit

MOST_ROWS = 100_000
MOST_COUNTS = 20_000
"""Of inputs times classes: a node counts each pair at each of 255 thresholds."""
TEXTBOOK_ROWS = 50


class _Grown(Learner):
    problems = CLASSIFICATION
    library = "assay"
    encoding = "native"
    interpretable = True
    grower: ClassVar[type[Tree]]
    gaps: ClassVar[str]
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        too_many = shape.columns * shape.classes > MOST_COUNTS
        return "it has too many inputs and classes to count at each node" if too_many else None

    def build(self, params: Params, data: Training) -> Any:
        own = self.grower().get_params().keys() & params.keys()
        return self.grower(categorical=data.categorical, **{key: params[key] for key in own})

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        bins = estimator.bins_

        def walk(node: Node, path: Mapping[int, Mask], depth: int, *words: str) -> Iterator[Branch]:
            rule = all_of(in_codes(data, bins, at, allowed) for at, allowed in path.items())
            rows, (test, gaps) = round(node.counts.sum(), 1), words
            yield Branch(depth, test, rule, rows, node.shares, not node.children, gaps)
            for side, child in enumerate(node.children):
                assert node.split
                at, allowed = node.split.column, node.split.branch == side
                test, gaps = in_codes(data, bins, at, allowed), _gaps(data, bins, node.split, side)
                narrowed = {**path, at: allowed & path.get(at, True)}
                yield from walk(child, narrowed, depth + 1, test, gaps)

        return tree_tables(data, list(walk(estimator.root_, {}, 0, ANY_ROW, "")), self.gaps)


@register
class Dichotomiser(_Grown):
    """A tree of multiway splits by information gain, on categories and binned numbers."""

    name = "id3"
    grower = Id3
    gaps = "A row that passes none of a node's tests gets that node's figures."

    def space(self, shape: Shape) -> Space:
        return {
            "bins": Whole(2, 10),
            "significance": Real(1e-6, 1, log=True),
            "smoothing": SMOOTHING,
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        # On a handful of rows no split is significant.
        significance = 1.0 if shape.rows < TEXTBOOK_ROWS else 0.1 / shape.columns
        return [Start(params={"bins": 4, "significance": significance, **first_smoothing(shape)})]

    def cost(self, shape: Shape, params: Params) -> float:
        per_node = 3e-5 * float(params["significance"] ** 0.3)
        return 0.005 + min(shape.rows, MOST_ROWS) * (shape.columns * 2.5e-7 + per_node)


@register
class GainRatio(_Grown):
    """A tree by gain ratio, with fractional cases for gaps and error-based pruning."""

    name = "c45"
    grower = C45
    gaps = "A row that passes none of a node's tests is shared among them, as `if_missing` says."

    def space(self, shape: Shape) -> Space:
        leaf = Whole(2, 200, log=True)
        return {"confidence": Real(0.01, 0.5, log=True), "leaf": leaf, "smoothing": SMOOTHING}

    def starts(self, shape: Shape) -> Sequence[Start]:
        leaf = int(np.clip(shape.rows / 100 / max(shape.classes, 2), 2, 20))
        return [Start(params={"confidence": 0.25, "leaf": leaf, **first_smoothing(shape)})]

    def cost(self, shape: Shape, params: Params) -> float:
        return _binary_cost(shape, params, 0.3)


@register
class Twoing(_Grown):
    """A binary tree by twoing, with category subsets and surrogate splits for gaps."""

    name = "cart_twoing"
    grower = TwoingTree
    gaps = "A row that passes neither test follows the first in `if_missing` that it can answer."

    def space(self, shape: Shape) -> Space:
        return {**PRUNING, "smoothing": SMOOTHING}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={**first_pruning(shape), **first_smoothing(shape)})]

    def cost(self, shape: Shape, params: Params) -> float:
        return _binary_cost(shape, params, 0.5)


def _binary_cost(shape: Shape, params: Params, nodes_per_leaf: float) -> float:
    rows = min(shape.rows, MOST_ROWS)
    nodes = nodes_per_leaf * rows / int(params["leaf"])
    per_node = 5e-4 + shape.columns * (1e-5 + shape.classes * 4e-6)
    return 0.01 + shape.numbers * 2e-3 + rows * shape.columns * 4e-7 + nodes * per_node


def _gaps(data: Training, bins: Bins, split: Split, side: int) -> str:
    ways = [in_codes(data, bins, each.column, each.branch == side) for each in split.surrogates]
    if share := split.spread[side]:
        ways.append("by default" if share == 1 else f"{share:.1%} of the row")
    return "; then ".join(ways)
