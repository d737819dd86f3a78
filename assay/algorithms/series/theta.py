from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start
from assay.algorithms.series.base import Adjusting, Forecast, Shape, Trusted, accumulated
from assay.arrays import Floats

VARIANTS = {"standard": "STM", "optimised": "OTM", "dynamic": "DSTM", "dynamic_optimised": "DOTM"}


@register
class Theta(Adjusting):
    """The Theta method: a smoothed level that drifts by part of the long-run trend."""

    name = "theta"
    requires = ("statsforecast.theta",)

    def space(self, shape: Shape) -> Space:
        return {"variant": Choice(tuple(VARIANTS)), "log": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [
            Trusted(10, {"variant": "dynamic_optimised", "log": False}),
            Start(27, {"log": True}),
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        return shape.seconds(1, 2.5)

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        from statsforecast.theta import auto_theta, forecast_theta

        fit = auto_theta(values, 1, VARIANTS[params["variant"]])
        alpha, theta = fit["par"]["alpha"], fit["par"]["theta"]
        # The first three residuals belong to the start-up of the recursion.
        fitted = (values - fit["residuals"])[3:]
        growth = accumulated(np.full(horizon, alpha))
        form = f"theta {theta:.3g}, alpha {alpha:.2f}"
        return Forecast(forecast_theta(fit, horizon)["mean"], fitted, growth, form)
