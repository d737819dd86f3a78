"""Fixed first layers of networks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.validation import check_is_fitted, validate_data

from assay.arrays import Floats

SAMPLE = 5000


class GaussianUnits(TransformerMixin, BaseEstimator):
    """Radial basis functions on k-means centres (Moody and Darken, 1989).

    A unit's width is `overlap` times the distance to its two nearest neighbours.
    """

    def __init__(self, units: int = 50, overlap: float = 1.5, random_state: int = 0) -> None:
        self.units, self.overlap, self.random_state = units, overlap, random_state

    def fit(self, x: Floats, y: Any = None) -> Self:
        x = validate_data(self, x, dtype=float)
        self.centres_ = k_means(x, self.units, self.random_state)
        nearest = np.sort(euclidean_distances(self.centres_, squared=True), axis=1)[:, 1:3]
        self.widths_ = self.overlap * np.sqrt(nearest.mean(axis=1) if nearest.size else 1)
        return self

    def transform(self, x: Floats) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, x, dtype=float, reset=False)
        squares = euclidean_distances(x, self.centres_, squared=True)
        return np.asarray(np.exp(-squares / (2 * self.widths_**2 + 1e-300)))


class Memberships(TransformerMixin, BaseEstimator):
    """Replaces each number by its degrees of membership in fuzzy sets (Pal and Mitra, 1992).

    The sets are triangles that peak at quantiles, and a value's degrees add up to one. The
    `crisp` columns come first, unchanged.
    """

    def __init__(self, sets: int = 5, crisp: Sequence[int] = ()) -> None:
        self.sets, self.crisp = sets, crisp

    def fit(self, x: Floats, y: Any = None) -> Self:
        numbers = np.delete(validate_data(self, x, dtype=float), self.crisp, axis=1)
        self.peaks_ = [peaks(values, self.sets, 0.01) for values in numbers.T]
        return self

    def transform(self, x: Floats) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, x, dtype=float, reset=False)
        degrees = [
            np.interp(values, tops, heights)
            for values, tops in zip(np.delete(x, self.crisp, axis=1).T, self.peaks_, strict=True)
            for heights in np.eye(len(tops))
        ]
        return np.column_stack([x[:, list(self.crisp)], *degrees])


def peaks(values: Floats, count: int, tail: float) -> Floats:
    """Up to `count` distinct quantiles, or the extremes if nearly all values are the same."""
    found = np.unique(np.quantile(values, np.linspace(tail, 1 - tail, count), method="nearest"))
    return found if len(found) > 1 else np.unique([values.min(), values.max()])


def k_means(x: Floats, count: int, seed: int) -> Floats:
    """Up to `count` centres, from a sample of the rows."""
    from sklearn.cluster import KMeans

    sample = x[np.random.default_rng(seed).permutation(len(x))[:SAMPLE]]
    count = min(count, len(np.unique(sample, axis=0)))
    return np.asarray(KMeans(count, max_iter=20, random_state=seed).fit(sample).cluster_centers_)
