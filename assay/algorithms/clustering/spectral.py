from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.manifold import spectral_embedding
from sklearn.preprocessing import normalize

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.clustering.base import Clusterer, Partition, up_to
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.neighbours import Neighbours

MOST_CLUSTERS = 16


@register
class Spectral(Clusterer):
    """Clusters of any shape that few links of the nearest-neighbour graph join."""

    name = "spectral"

    def space(self, shape: Shape) -> Space:
        return {"neighbours": Whole(4, 40, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(2, {"neighbours": 10})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.1 + 1e-8 * shape.rows**2 * min(10, shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        """Links are scaled locally (Zelnik-Manor and Perona, 2004)."""
        distinct, place = np.unique(x, axis=0, return_inverse=True)
        rows = len(distinct)
        counts = [count for count in up_to(counts, MOST_CLUSTERS) if count < rows - 1]
        if not counts:
            return
        distances, others = Neighbours(distinct).others(distinct, params["neighbours"])
        scale = distances[:, min(2, distances.shape[1] - 1)] + 1e-9
        weights = np.exp(-(distances**2) / (scale[:, None] * scale[others])) + 1e-6
        own = np.repeat(np.arange(rows), others.shape[1])
        graph = sparse.csr_matrix((weights.ravel(), (own, others.ravel())), shape=(rows, rows))
        axes = spectral_embedding(
            graph + graph.T, n_components=counts[-1], drop_first=False, random_state=seed
        )
        for count in counts:
            model = KMeans(count, n_init=2, random_state=seed)
            yield Partition(model.fit_predict(normalize(axes[:, :count]))[place])
