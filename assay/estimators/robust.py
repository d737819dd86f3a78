"""Location, spread and shape that outliers do not move."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from assay.arrays import Floats

ScorerT = TypeVar("ScorerT", bound=Callable[[Floats], Floats])

RIDGE = 0.01
"""Added to each variance, or a column that is constant in the kept rows would decide alone."""
MAD_TO_SIGMA = 1.4826
MEAN_DEVIATION_TO_SIGMA = 1.2533


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Each column's median and scaled median deviation (Iglewicz and Hoaglin, 1993).

    Where most values are equal, the mean deviation stands in.
    """
    values = np.where(np.isnan(values).all(axis=0), 0, values)
    centre = np.nanmedian(values, axis=0)
    gaps = np.abs(values - centre)
    spread = MAD_TO_SIGMA * np.nanmedian(gaps, axis=0)
    spread = np.where(spread > 0, spread, MEAN_DEVIATION_TO_SIGMA * np.nanmean(gaps, axis=0))
    return centre, np.where(spread > 0, spread, 1)


def robust_z(values: Floats) -> Floats:
    centre, spread = centre_and_spread(values[:: 1 + len(values) // 50_000])
    return (values - centre) / spread


def trimmed(fit: Callable[[Floats], ScorerT], x: Floats, share: float, rounds: int) -> ScorerT:
    """A model of `x` without the `share` of rows that it finds strangest.

    Outliers pull a fit towards themselves and so hide. These are the concentration steps of
    Rousseeuw and Van Driessen (1999), from the rows that are nearest to the median.
    """
    scores = np.linalg.norm(x - np.median(x, axis=0), axis=1)
    for left in reversed(range(rounds)):
        model = fit(x[scores <= np.quantile(scores, 1 - share, method="higher")])
        if left:
            scores = model(x)
    return model


class Ellipsoid:
    """The Mahalanobis distance from the mean of scaled rows."""

    def __init__(self, x: Floats) -> None:
        self._mean = x.mean(axis=0)
        covariance = np.cov(x.T, bias=True) + RIDGE * np.eye(x.shape[1])
        self._whitener = np.linalg.inv(np.linalg.cholesky(covariance)).T

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.linalg.norm((x - self._mean) @ self._whitener, axis=1))
