from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.arrays import Floats

MOST_ROWS = 20_000


def _nearness(distances: Floats) -> Floats:
    """Weights that fall with distance, and stay finite for a row that is stored exactly."""
    return np.asarray(1 / (distances + 0.05 * distances[:, -1:] + 1e-9) ** 2)


@register
class Neighbours(Learner):
    """The nearest stored rows, by Euclidean or Mahalanobis distance, weighted by nearness."""

    name = "knn"
    calibrated = True
    slow = True
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        editing = {"edit": Choice((False, True))} if shape.classes else {}
        distance = Choice(("euclidean", "mahalanobis"))
        return {"neighbours": Whole(1, 100, log=True), "distance": distance, **editing}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(28, {"neighbours": 15, "distance": "euclidean", "edit": False})]

    def cost(self, shape: Shape, params: Params) -> float:
        stored = min(shape.rows, MOST_ROWS)
        queries = shape.rows / 2 + stored * bool(params["edit"])
        return 0.01 + stored * queries * (1.5e-9 + 3e-11 * shape.width)

    def fit(self, params: Params, data: Training) -> Any:
        return super().fit(params, _edited(data) if params["edit"] else data)

    def build(self, params: Params, data: Training) -> Any:
        kind = KNeighborsClassifier if data.classes else KNeighborsRegressor
        model = kind(min(params["neighbours"], len(data.y)), weights=_nearness, algorithm="brute")
        if params["distance"] == "euclidean" or not np.ptp(data.x, axis=0).any():
            return model
        # Whitening makes Euclidean distance Mahalanobis; flat directions would amplify rounding.
        return make_pipeline(PCA(0.999, whiten=True, svd_solver="full"), model)


def _edited(data: Training) -> Training:
    """Without the rows that their own neighbours outvote (Wilson, 1972)."""
    near = NearestNeighbors(n_neighbors=min(3, len(data.y) - 1)).fit(data.x).kneighbors()[1]
    kept = (data.y[near] == data.y[:, None]).mean(axis=1) > 0.5
    kept |= np.bincount(data.y, kept)[data.y] == 0
    weights = None if data.weights is None else data.weights[kept]
    return replace(data, x=data.x[kept], y=data.y[kept], weights=weights)
