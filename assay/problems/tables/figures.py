"""Tables and figures of held-out predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.exhibits import Exhibit, Table
from assay.metrics.classification import confusion
from assay.metrics.ranking import gains
from assay.problems.tables.target import Observed


def class_exhibits(
    labels: Sequence[str], truth: Observed, shares: Floats, chosen: Ints, threshold: float
) -> list[Exhibit]:
    matrix = confusion(truth.y, chosen, len(labels), truth.weights[None])[0]
    counts = pd.DataFrame(matrix, columns=[f"predicted {label}" for label in labels])
    counts.insert(0, "actual", list(labels))
    exhibits: list[Exhibit] = [Table("Confusion matrix", counts, file="confusion.csv")]
    if len(labels) == 2:
        exhibits += _deciles(truth.y == 1, shares[:, 1], truth.weights)
    return exhibits


def number_exhibits(name: str, truth: Observed, predicted: Floats) -> list[Exhibit]:
    return _deciles(truth.y, predicted, truth.weights)


def _deciles(response: Array, scores: Floats, weights: Floats) -> list[Exhibit]:
    if response @ weights <= 0:
        return []
    captured = gains(response, scores, weights[None], np.linspace(0, 1, 11))
    frame = pd.DataFrame(
        {"decile": np.arange(1, 11), "lift": 10 * np.diff(captured), "gain": captured[1:]}
    )
    return [Table("Lift by decile", frame, "Rows from the highest score down.", file="lift.csv")]
