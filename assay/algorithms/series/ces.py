from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start
from assay.algorithms.series.base import (
    MOST_VALUES,
    Adjusting,
    Forecast,
    History,
    Shape,
    Trusted,
    accumulated,
)
from assay.arrays import Floats


def complex_smoothed(values: Floats, horizon: int, period: int) -> Forecast:
    from statsforecast.ces import auto_ces, forecast_ces

    fit = auto_ces(values, period)
    real, imaginary = fit["par"]["alpha_0"], fit["par"]["alpha_1"]
    # With the imaginary part near 1, as it mostly is, this is simple smoothing by the difference.
    growth = accumulated(np.full(horizon, np.clip(real - imaginary, 0, 1)))
    form = f"CES({fit['seasontype']}), alpha {real:.2f} + {imaginary:.2f}i"
    return Forecast(forecast_ces(fit, horizon)["mean"], fit["fitted"], growth, form)


@register
class Ces(Adjusting):
    """Complex exponential smoothing, which needs no choice between level and trend."""

    name = "ces"
    requires = ("statsforecast.ces",)

    def space(self, shape: Shape) -> Space:
        return {"season": Choice(("smooth", "adjust"))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        # Its trend is exponential, which runs away soonest where a step is as long as a year.
        return [Trusted(13, {"season": "adjust"}, 1.0 if shape.period > 1 else 0.4)]

    def cost(self, shape: Shape, params: Params) -> float:
        return shape.seconds(1, 6 if params["season"] == "smooth" else 0.5)

    def forecast(self, history: History, params: Params) -> Forecast:
        values, period = history.net[-MOST_VALUES:], history.period
        if params["season"] == "adjust" or period == 1 or len(values) < 2 * period + 4:
            return super().forecast(history, params)
        return history.restored(complex_smoothed(values, history.horizon, period), seasons=False)

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        return complex_smoothed(values, horizon, 1)
