from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.cluster import DBSCAN, HDBSCAN

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.clustering.base import NOISE, Clusterer, Partition
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.neighbours import Neighbours

CORE_SHARES = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 1.0)


@register
class Dbscan(Clusterer):
    """Dense regions of any shape, at one density; rows outside them are noise."""

    name = "dbscan"

    def space(self, shape: Shape) -> Space:
        return {"neighbours": Whole(3, 30, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(6, {"neighbours": 10}), Start(12, {"neighbours": 4})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.05 + 1e-9 * shape.rows**2 * (20 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        """Each radius makes a given share of the rows core rows."""
        count = min(params["neighbours"], len(x) // 2)
        cores = Neighbours(x).nearest(x, count)[0][:, -1]
        # Repeated rows go in once, with their number: each would list all the others.
        distinct, place, repeats = np.unique(x, axis=0, return_inverse=True, return_counts=True)
        for radius in np.unique(np.quantile(cores, CORE_SHARES)) * (1 + 1e-6) + 1e-6:
            model = DBSCAN(radius, min_samples=count, algorithm="brute")
            labels = model.fit_predict(distinct, sample_weight=repeats)
            yield Partition(labels[place], reach=radius)


@register
class Hdbscan(Clusterer):
    """Dense regions of any shape, each at its own density; rows outside them are noise."""

    name = "hdbscan"

    def space(self, shape: Shape) -> Space:
        return {"neighbours": Whole(2, 30, log=True), "smallest_per_mille": Whole(2, 100, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [
            Start(3, {"neighbours": 10, "smallest_per_mille": 15}),
            Start(13, {"neighbours": 4, "smallest_per_mille": 50}),
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.02 + 1e-9 * shape.rows**2 * (10 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        count = min(params["neighbours"], len(x) // 2)
        smallest = max(5, len(x) * params["smallest_per_mille"] // 1000)
        labels = HDBSCAN(smallest, min_samples=count, copy=True).fit_predict(x)
        cores = Neighbours(x).nearest(x, count)[0][:, -1]
        yield Partition(labels, reach=cores[labels != NOISE].max(initial=0) + 1e-6)
