from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables._conditions import all_of
from assay.algorithms.tables._equations import explanation, factor, filled_gaps
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.estimators.anfis import AnfisClassifier, AnfisRegressor
from assay.exhibits import Exhibit

MOST_INPUTS = 150
MOST_CONSEQUENTS = 1500
MOST_ROWS = 20_000
EPOCHS = 20
WORDS = {1: ["anything"], 2: ["low", "high"], 3: ["low", "medium", "high"]}


@register
class Anfis(Learner):
    """Fuzzy Sugeno rules: least squares for their equations, gradient descent for their sets."""

    name = "anfis"
    library = "assay"
    encoding = "plain"
    interpretable = True
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        if shape.width > MOST_INPUTS:
            return f"each rule has an equation of all the inputs, and there are over {MOST_INPUTS}"
        return None if shape.numbers else "it needs a numeric input to make fuzzy"

    def space(self, shape: Shape) -> Space:
        sets = Whole(2, 3 if 28 * (shape.width + 1) <= MOST_CONSEQUENTS else 2)
        return {"premises": Whole(1, 3), "sets": sets, "penalty": Real(0.01, 300, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        penalty = float(np.clip(1e4 * (shape.width / shape.rows) ** 2, 0.3, 100))
        return [Start(params={"premises": 3, "sets": 2, "penalty": penalty})]

    def cost(self, shape: Shape, params: Params) -> float:
        rules = int(params["sets"] ** params["premises"])
        rows, width = min(shape.rows, MOST_ROWS), (rules + 1) * (shape.width + 1)
        epoch = rows * (width * (6e-9 + 3e-11 * width) + rules * shape.outputs * 2e-8)
        odds = 50 * rows * width * (2e-9 + 2e-10 * shape.outputs) if shape.classes else 0
        return 0.02 + EPOCHS * (epoch + 3e-11 * width**3) + odds

    def build(self, params: Params, data: Training) -> Any:
        kind = AnfisClassifier if data.classes else AnfisRegressor
        return kind(params["premises"], params["sets"], params["penalty"], EPOCHS)

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        sets, scale = _sets(estimator, data), estimator.inputs_
        outputs = [f"score_{label}" for label in data.labels] or ["prediction"]
        outputs = [f"log_odds_{data.labels[1]}"] if data.classes == 2 else outputs
        rows = []
        for members, coef in zip(estimator.rules_, estimator.consequents_, strict=True):
            slopes = coef[1:] / scale.spread[:, None]
            intercepts = coef[0] - scale.centre @ slopes
            for output, intercept, own in zip(outputs, intercepts, slopes.T, strict=True):
                sums = (
                    f"{'−' if slope < 0 else '+'} {abs(slope):.6g} × {factor(feature)}"
                    for feature, slope in zip(data.features, own, strict=True)
                )
                then = f"{output} = {intercept:.6g} {' '.join(sums)}"
                rows.append((all_of(sets["set"][members > 0]), then))
        mixing = (
            "A rule's strength is the product of its memberships. The result is the mean of the "
            "rules' equations, weighted by strength."
        )
        scores = "A probability is in proportion to exp(score)." if data.classes > 2 else ""
        bell = "Membership is exp(−((value − centre) / width)² / 2)."
        rules = pd.DataFrame(rows, columns=["if", "then"])
        return [
            explanation("Fuzzy rules", rules, "fuzzy_rules.csv", mixing, scores, filled_gaps(data)),
            explanation("Fuzzy sets", sets, "fuzzy_sets.csv", bell),
        ]


def _sets(estimator: Any, data: Training) -> pd.DataFrame:
    columns, scale = estimator.columns_, estimator.inputs_
    centres = scale.centre[columns] + scale.spread[columns] * estimator.shapes_[0]
    names = []
    for at, centre in zip(columns, centres, strict=True):
        siblings = centres[columns == at]
        word = WORDS[len(siblings)][np.count_nonzero(siblings < centre)]
        names.append(f"{factor(data.features[at])} is {word}")
    widths = scale.spread[columns] * np.exp(estimator.shapes_[1])
    return pd.DataFrame({"set": names, "centre": centres, "width": widths})
