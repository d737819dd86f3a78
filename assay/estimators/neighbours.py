"""Stored rows, and which of them lie nearest to others."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from assay.arrays import Floats, Ints

WIDEST_FOR_A_TREE = 6


class Neighbours:
    def __init__(self, x: Floats) -> None:
        self.x = x
        self._tree = KDTree(x) if x.shape[1] <= WIDEST_FOR_A_TREE else None
        self._scan = NearestNeighbors(algorithm="brute").fit(x) if self._tree is None else None

    def nearest(self, x: Floats, count: int = 1) -> tuple[Floats, Ints]:
        """For each row, the distances and positions of the nearest stored ones, nearest first."""
        count = min(count, len(self.x))
        if self._scan is not None:
            distances, places = self._scan.kneighbors(x, count)
        else:
            assert self._tree is not None
            distances, places = self._tree.query(x, count)
        return distances.reshape(-1, count), places.reshape(-1, count)

    def others(self, x: Floats, count: int) -> tuple[Floats, Ints]:
        """Like `nearest`, but a stored row is not its own neighbour. So it scores as a new one."""
        distances, places = self.nearest(x, count + 1)
        if len(self.x) == 1:
            return distances, places
        own = (self.x[places[:, 0]] == x).all(axis=1, keepdims=True)
        return (
            np.where(own, distances[:, 1:], distances[:, :-1]),
            np.where(own, places[:, 1:], places[:, :-1]),
        )


def squared_distances(x: Floats, centres: Floats) -> Floats:
    squares = x @ (-2 * centres.T)
    squares += np.einsum("ij,ij->i", x, x)[:, None]
    squares += np.einsum("ij,ij->i", centres, centres)
    return np.asarray(np.maximum(squares, 0, out=squares))
