from collections.abc import Sequence
from typing import Any

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start
from assay.algorithms.volatility.base import Fit, Shape, VarianceModel
from assay.arrays import Floats


@register
class Constant(VarianceModel):
    """The variance of the whole history."""

    name = "constant"
    library = "NumPy"
    requires = ()
    baseline = True

    def fit(self, returns: Floats, seen: int, horizon: int, params: Params) -> Fit:
        return Fit.constant(returns, seen, horizon)


@register
class Ewma(VarianceModel):
    """An exponentially weighted mean of squared returns, as in RiskMetrics."""

    name = "ewma"
    reverts = False

    def space(self, shape: Shape) -> Space:
        return {"decay": Real(0.8, 0.995)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(3 if shape.clustered else 0, {"decay": 0.94})]

    def process(self, params: Params) -> Any:
        from arch.univariate import EWMAVariance

        return EWMAVariance(params["decay"])
