"""Tables and figures of held-out numbers."""

import numpy as np

from assay.arrays import Floats
from assay.exhibits import Columns, Exhibit, Figure, Line, Points
from assay.problems.tables.lift_figures import lift_exhibits
from assay.problems.tables.target import Observed


def number_exhibits(name: str, truth: Observed, predicted: Floats) -> list[Exhibit]:
    errors, span = truth.y - predicted, np.array([predicted.min(), predicted.max()])
    decile = np.argsort(np.argsort(predicted, kind="stable")) * 10 // len(predicted)
    sizes = np.bincount(decile, truth.weights, 10)
    mae = np.bincount(decile, truth.weights * np.abs(errors), 10) / np.where(sizes, sizes, 1)
    return [
        Figure(
            "Predicted against actual",
            f"predicted {name}",
            f"actual {name}",
            [Points(predicted, truth.y), Line(span, span, guide=True)],
        ),
        Figure(
            "Residuals",
            f"predicted {name}",
            "actual − predicted",
            [Points(predicted, errors), Line(span, np.zeros(2), guide=True)],
            "A slope or a curve here is a pattern that the model missed.",
        ),
        Figure(
            "Error by decile",
            "decile of the prediction, lowest first",
            "mean absolute error",
            [Columns(np.arange(1, 11), mae)],
        ),
        *(lift_exhibits({name: (truth.y, predicted)}, truth.weights) if truth.y.min() >= 0 else []),
    ]
