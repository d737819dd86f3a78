"""How good a partition is. Labels count from 0, and a negative one is noise."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, squareform

from assay.arrays import Array, Floats, Ints
from assay.metrics.classification import kappa

PROBES = 800
"""Silhouettes are averaged over this many rows, each compared with all of the others."""
CORE_NEIGHBOURS = 4
LINKS = 10
SLICED = 0.6
"""Over the number of dimensions, about the silhouette of slices through one mass of rows."""
EVENNESS_POWER = 1.5


class Judge:
    """Scores partitions of one set of rows, which are in random order.

    The silhouette (Rousseeuw, 1987) favours round clusters. Taken over the longest step that a
    walk between two rows must make (Fischer and Buhmann, 2003), it favours clusters of any shape
    that have gaps between them. `separation` mixes the two, and is marked down for each way of
    flattering them: splitting off a few rows, calling the hard rows noise, and cutting through
    a crowd.
    """

    def __init__(self, x: Floats) -> None:
        # Neighbours are distinct rows, or every pile of equal rows would be a perfect cluster.
        distinct, self._first, self._place = np.unique(
            x, axis=0, return_index=True, return_inverse=True
        )
        self._sliced = SLICED / x.shape[1]
        distances = cdist(distinct, distinct).astype(np.float32)
        links = min(LINKS, max(1, len(distinct) // 4))
        core = min(CORE_NEIGHBOURS, links)
        nearest = np.argpartition(distances, [0, core, links], axis=1)[:, 1 : links + 1]
        self._links = self._first[nearest][self._place]
        cores = distances[np.arange(len(distinct)), nearest[:, core - 1]]
        probed = np.ix_(self._place, self._place[:PROBES])
        self._straight = distances[probed]
        steps = squareform(np.maximum(distances, np.maximum.outer(cores, cores)), checks=False)
        self._walked = squareform(cophenet(linkage(steps, "single")).astype(np.float32))[probed]

    def indices(self, labels: Ints) -> dict[str, float]:
        """Of two clusters or more. Noise rows count as 0 in both silhouettes."""
        rows = np.flatnonzero(labels >= 0)
        own = np.unique(labels[rows], return_inverse=True)[1]
        sizes = np.bincount(own)
        members = sparse.csr_array(
            (np.ones(len(rows), np.float32), (own, rows)), shape=(len(sizes), len(labels))
        )
        straight, walked = (
            _silhouette(members @ distances, rows, own, sizes)
            for distances in (self._straight, self._walked)
        )
        linked = labels[self._links[rows]]
        crossing = ((linked != labels[rows, None]) & (linked >= 0)).mean(axis=1)
        intact = max(0.05, 1 - (np.bincount(own, crossing) / sizes).max())
        evenness = 1 - np.sum((sizes / len(rows)) ** 2)
        # The small last term orders the partitions of rows that have no clusters.
        mixed = (max(0, walked) + max(0, straight - self._sliced) ** 2 + straight / 100) / 2
        marks = evenness**EVENNESS_POWER * (intact * len(rows) / len(labels)) ** 2
        return {
            "separation": float(max(mixed, 1e-4) * marks),
            "silhouette": straight,
            "path_silhouette": walked,
        }


def _silhouette(totals: Floats, rows: Ints, own: Ints, sizes: Array) -> float:
    """`totals` is clusters by probes: the sum of the distances from each to the members."""
    probes = totals.shape[1]
    rows, own = rows[rows < probes], own[rows < probes]
    inside = totals[own, rows] / np.maximum(sizes[own] - 1, 1)
    means = totals / sizes[:, None]
    means[own, rows] = np.inf
    outside = means.min(axis=0)[rows]
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12)
    return float(widths[sizes[own] > 1].sum() / probes)


def variation(x: Floats, labels: Ints) -> tuple[float, float]:
    """The sums of squares within clusters and between them, without the noise."""
    x, labels = x[labels >= 0], labels[labels >= 0]
    x = x - x.mean(axis=0)
    sizes = np.maximum(np.bincount(labels), 1)
    between = sum(np.sum(np.bincount(labels, column) ** 2 / sizes) for column in x.T)
    return max(0.0, float(np.sum(x**2) - between)), float(between)


def agreement(known: Ints, labels: Ints) -> dict[str, float]:
    """With known groups, where negative is unknown. Noise counts as one more cluster for `ari`.

    For `kappa`, clusters are matched one to one with the groups that they overlap most.
    """
    from sklearn.metrics import adjusted_rand_score

    known, labels = known[known >= 0], labels[known >= 0]
    counts = sparse.coo_array((np.ones(len(known)), (known, labels + 1))).toarray()
    groups, matched = linear_sum_assignment(counts[:, 1:], maximize=True)
    matrix = np.zeros((len(counts) + 1,) * 2)
    matrix[:-1, groups] = counts[:, matched + 1]
    matrix[:-1, -1] = counts.sum(axis=1) - matrix[:-1].sum(axis=1)
    return {"ari": adjusted_rand_score(known, labels), "kappa": float(kappa(matrix[None])[0])}
