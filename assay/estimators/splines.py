"""A spline basis on which a ridge penalty is a penalty on roughness."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from assay.arrays import Floats


class Ramps:
    """Each rises from 0 to 1 between two of an input's quantiles. Flags get none."""

    def __init__(self, x: Floats, count: int) -> None:
        knots = np.quantile(x, np.linspace(0, 1, count + 1), axis=0, method="nearest").T
        runs = np.diff(knots, axis=1)
        used = (runs > 0) & ((runs > 0).sum(axis=1, keepdims=True) > 1)
        self.inputs, self._feet, self._runs = np.nonzero(used)[0], knots[:, :-1][used], runs[used]

    def __call__(self, x: Floats) -> Floats:
        # Indexing would give the columns first, which makes every later step on rows slow.
        ramps = x.take(self.inputs, axis=1)
        ramps -= self._feet
        ramps /= self._runs
        return np.asarray(ramps.clip(0, 1, out=ramps))


class SmoothSplines(TransformerMixin, BaseEstimator):
    """Adds a ramp between each pair of knots of the `curved` columns.

    A ramp's coefficient is the difference between neighbouring B-spline coefficients, so
    shrinking it gives P-splines of degree one (Eilers and Marx, 1996).
    """

    def __init__(self, curved: Sequence[int] = (), knots: int = 8) -> None:
        self.curved, self.knots = curved, knots

    def fit(self, x: Floats, y: Any = None) -> Self:
        self.ramps_ = Ramps(x[:, list(self.curved)], self.knots)
        return self

    def transform(self, x: Floats) -> Floats:
        return np.hstack([x, self.ramps_(x[:, list(self.curved)]) - 0.5])
