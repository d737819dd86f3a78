"""A spline basis on which a ridge penalty is a penalty on roughness."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from assay.arrays import Floats


class SmoothSplines(TransformerMixin, BaseEstimator):
    """Adds a ramp between each pair of knots of the `curved` columns.

    A ramp's coefficient is the difference between neighbouring B-spline coefficients, so
    shrinking it gives P-splines of degree one (Eilers and Marx, 1996).
    """

    def __init__(self, curved: Sequence[int] = (), knots: int = 8) -> None:
        self.curved, self.knots = curved, knots

    def fit(self, x: Floats, y: Any = None) -> Self:
        ramps = []
        for at in self.curved:
            knots = np.unique(np.quantile(x[:, at], np.linspace(0, 1, self.knots + 1)))
            ramps += [
                (at, *pair) for pair in zip(knots, np.diff(knots), strict=False) if len(knots) > 2
            ]
        table = np.array(ramps, x.dtype).reshape(-1, 3)
        self.columns_, self.starts_, self.widths_ = (
            table[:, 0].astype(int),
            table[:, 1],
            table[:, 2],
        )
        return self

    def transform(self, x: Floats) -> Floats:
        ramps = np.clip((x[:, self.columns_] - self.starts_) / self.widths_, 0, 1) - 0.5
        return np.hstack([x, ramps])
