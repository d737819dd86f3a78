from collections.abc import Sequence
from typing import Any

import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables._equations import explanation
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.estimators.bayes_network import TreeAugmentedBayes
from assay.exhibits import Exhibit

MOST_COLUMNS = 300
MOST_ROWS = 100_000


@register
class BayesNetwork(Learner):
    """Tree-augmented naive Bayes: each input may depend on one other, as the data suggest."""

    name = "bayes_network"
    problems = CLASSIFICATION
    library = "assay"
    encoding = "native"
    interpretable = True
    calibrated = True
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        if shape.columns > MOST_COLUMNS:
            return f"it compares every pair of inputs, and there are over {MOST_COLUMNS}"
        return "it needs two inputs to link" if shape.columns < 2 else None

    def space(self, shape: Shape) -> Space:
        smoothing = Real(0.5, 100, log=True)
        return {"bins": Whole(2, 16, log=True), "penalty": Real(0, 3), "smoothing": smoothing}

    def starts(self, shape: Shape) -> Sequence[Start]:
        bins = 5 if shape.rows < 3000 else 8
        return [Start(params={"bins": bins, "penalty": 1.0, "smoothing": 10.0})]

    def cost(self, shape: Shape, params: Params) -> float:
        rows = min(shape.rows, MOST_ROWS)
        return 0.005 + shape.columns * (rows * 1e-7 + shape.columns * (5e-5 + rows * 4e-9))

    def build(self, params: Params, data: Training) -> Any:
        settings = params["bins"], params["penalty"], params["smoothing"]
        return TreeAugmentedBayes(data.categorical, *settings)

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        names, target = [f.name for f in data.features], data.config and data.config.target
        between = [
            (names[parent], names[at], estimator.shared_[at])
            for at, parent in enumerate(estimator.parents_)
            if parent != at
        ]
        direct = [
            (target or "class", *pair) for pair in zip(names, estimator.relevance_, strict=True)
        ]
        edges = [e for group in (between, direct) for e in sorted(group, key=lambda e: -e[2])]
        caption = (
            "Bits are the information that two ends share; between inputs, once the class is "
            "known. An edge is a dependence, not a cause. The network's probabilities are then "
            "calibrated on validation rows."
        )
        frame = pd.DataFrame(edges, columns=["from", "to", "bits"])
        return [explanation("Edges of the network", frame, "edges.csv", caption)]
