"""Users' own metrics for classification and regression."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Floats


@dataclass(frozen=True)
class CustomMetric:
    name: str
    problem: str
    function: Callable[..., float]
    """`function(actual, predicted, sample_weight=...)`, like scikit-learn's metrics.

    For classification, `actual` numbers the classes from 0, and `predicted` holds the positive
    class's probability or, with more than two classes, a column of probabilities for each.
    """
    higher_is_better: bool = False

    def __call__(self, actual: Array, predicted: Floats, weights: Floats) -> Floats:
        given = predicted[:, 1] if predicted.shape[1:] == (2,) else predicted
        return np.array([self.function(actual, given, sample_weight=row) for row in weights], float)


registered: dict[tuple[str, str], CustomMetric] = {}
"""By problem and name."""
