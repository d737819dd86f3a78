"""Numbers and categories as small whole codes."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats, Ints


class Bins:
    """A number's code counts the edges below it; a category keeps its own code.

    Gaps, and categories beyond those seen, get the code `missing` in every column.
    """

    def __init__(self, x: Floats, weights: Floats, categorical: Sequence[int], most: int) -> None:
        self.categorical = np.isin(np.arange(x.shape[1]), categorical)
        self.edges = [
            np.arange(np.nanmax(values, initial=0)) if coded else _edges(values, weights, most)
            for values, coded in zip(x.T, self.categorical, strict=True)
        ]
        self.sizes = np.array([len(edges) + 1 for edges in self.edges])
        self.missing = int(self.sizes.max())

    def __call__(self, x: Floats) -> Ints:
        codes = np.column_stack(list(map(np.searchsorted, self.edges, x.T)))
        codes[np.isnan(x) | (self.categorical & (x >= self.sizes))] = self.missing
        return codes


def _edges(values: Floats, weights: Floats, most: int) -> Floats:
    """Cuts at quantiles, or between all the distinct values if they are few enough."""
    known = ~np.isnan(values)
    distinct, place = np.unique(values[known], return_inverse=True)
    cuts = np.arange(len(distinct) - 1)
    if len(distinct) > most:
        below = np.cumsum(np.bincount(place, weights[known]))
        wanted = np.searchsorted(below, below[-1] * np.arange(1, most) / most)
        cuts = np.unique(np.minimum(wanted, len(distinct) - 2))
    return np.array([_between(distinct[at], distinct[at + 1]) for at in cuts])


def _between(low: float, high: float) -> float:
    """A number of few digits that parts two values, so that a printed threshold is exact."""
    middles = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 16))
    return next((middle for middle in middles if low < middle < high), low)
