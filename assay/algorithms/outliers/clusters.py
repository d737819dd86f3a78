from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.outliers.base import Detector, Scorer
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats
from assay.estimators.neighbours import squared_distances
from assay.estimators.robust import trimmed

REPEATS = 3
ROWS_PER_CLUSTER = 10


@dataclass(frozen=True, eq=False)
class _ToCentre:
    centres: Floats
    radii: Floats
    """What the distance to each centre is divided by."""

    def __call__(self, x: Floats) -> Floats:
        squares = squared_distances(x, self.centres)
        nearest = squares.argmin(axis=1)
        return np.asarray(np.sqrt(squares[np.arange(len(x)), nearest]) / self.radii[nearest])


@dataclass(frozen=True, eq=False)
class _Mean:
    scorers: list[Scorer]

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.mean([scorer(x) for scorer in self.scorers], axis=0))


class _ByClusters(Detector):
    """Averages a few runs of k-means, since any one of them draws its borders by chance."""

    panel = True
    least_spread = 0.1

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.05 + 1e-6 * shape.rows * (20 + shape.width)

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        count = min(params["clusters"], max(1, len(x) // ROWS_PER_CLUSTER))
        runs = [KMeans(count, n_init=1, random_state=seed + run) for run in range(REPEATS)]
        return _Mean([self.run(kmeans, x, params) for kmeans in runs])

    @abstractmethod
    def run(self, kmeans: KMeans, x: Floats, params: Params) -> Scorer: ...


@register
class SmallCluster(_ByClusters):
    """Rows in small clusters are strange by their distance to the nearest large one."""

    name = "small_cluster"

    def space(self, shape: Shape) -> Space:
        return {"clusters": Whole(2, 30, log=True), "small": Real(0.1, 0.95)}

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(3, {"clusters": 10, "small": 0.75})]

    def run(self, kmeans: KMeans, x: Floats, params: Params) -> Scorer:
        """He, Xu and Deng (2003). A cluster is `small` below that share of the mean size."""
        sizes = np.bincount(kmeans.fit_predict(x), minlength=kmeans.n_clusters)
        large = kmeans.cluster_centers_[sizes >= params["small"] * sizes.mean()]
        return _ToCentre(large, np.ones(len(large)))


@register
class ClusterDistance(_ByClusters):
    """Distance to the nearest centre, plain or relative, refitted without the outliers."""

    name = "cluster_distance"

    def space(self, shape: Shape) -> Space:
        relative = Choice((False, True))
        return {"clusters": Whole(2, 30, log=True), "trim": Real(0, 0.4), "relative": relative}

    def starts(self, shape: Shape) -> list[Start]:
        plain = {"clusters": 8, "trim": 0.25, "relative": False}
        return [Start(1, plain), Start(20, {"relative": True})]

    def run(self, kmeans: KMeans, x: Floats, params: Params) -> Scorer:
        def fit(kept: Floats) -> _ToCentre:
            return _ToCentre(kmeans.fit(kept).cluster_centers_, np.ones(kmeans.n_clusters))

        plain = trimmed(fit, x, params["trim"], rounds=2)
        if not params["relative"]:
            return plain
        distances, labels = plain(x), kmeans.predict(x)
        radii = np.full(kmeans.n_clusters, 0.1 * distances.mean() or 1)
        for label in np.unique(labels):
            radii[label] = max(radii[label], np.median(distances[labels == label]))
        return _ToCentre(plain.centres, radii)
