from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.cluster import KMeans

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.clustering.base import Clusterer, Partition
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats

FEW = 10
"""When many counts are tried, those above this get one start each."""


@register
class Means(Clusterer):
    """Round clusters: each row joins the nearest of k centres."""

    name = "kmeans"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        return {"restarts": Whole(1, 10)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(1, {"restarts": 4})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.1 + 5e-6 * shape.rows * (20 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        for count in counts:
            restarts = params["restarts"] if count <= FEW or len(counts) == 1 else 1
            model = KMeans(count, n_init=restarts, random_state=seed).fit(x)
            yield Partition(model.labels_, model.predict)


@register
class Divisive(Clusterer):
    """Bisecting k-means: the most scattered cluster is split in two, again and again."""

    name = "divisive"

    def space(self, shape: Shape) -> Space:
        return {"restarts": Whole(1, 5)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(8, {"restarts": 2})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.1 + 2e-6 * shape.rows * (20 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        # scikit-learn's BisectingKMeans would start afresh for each count.
        labels, scatter = np.zeros(len(x), int), [1.0]
        for new in range(1, counts[-1]):
            widest = int(np.argmax(scatter))
            rows = np.flatnonzero(labels == widest)
            if not np.ptp(x[rows], axis=0).any():
                return
            halves = KMeans(2, n_init=params["restarts"], random_state=seed).fit_predict(x[rows])
            labels[rows[halves == 1]] = new
            parts = [x[rows[halves == half]] for half in (0, 1)]
            scatter[widest], other = (len(part) * part.var(axis=0).sum() for part in parts)
            scatter.append(other)
            if new + 1 in counts:
                yield Partition(labels.copy())
