from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import LATE, Choice, Params, Space, Start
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

LONGEST_SEASON = 24
TRENDS = {"auto": ("Z", None), "none": ("N", False), "linear": ("A", False), "damped": ("A", True)}
FEWEST_FOR_TREND = 10


def smoothed(values: Floats, horizon: int, trend: str, period: int = 1) -> Forecast:
    """Exponential smoothing. AICc chooses whatever the arguments leave open."""
    from statsforecast.ets import ets_f, forecast_ets

    letter, damped = TRENDS[trend if len(values) >= FEWEST_FOR_TREND else "auto"]
    model = f"Z{letter}Z" if period > 1 else f"{'Z' if trend == 'auto' else 'A'}{letter}N"
    fit = ets_f(values, period, model, damped)
    alpha, beta, gamma, phi = np.nan_to_num(fit["par"][:4])
    steps = np.arange(1, horizon + 1)
    error, slope, season, fading = fit["components"]
    responses = alpha + gamma * (steps % period == 0)
    if slope != "N":
        responses = responses + beta * np.cumsum((phi if fading == "D" else 1.0) ** steps)
    form = f"ETS({error},{slope}{'d' if fading == 'D' else ''},{season}), alpha {alpha:.2f}"
    return Forecast(forecast_ets(fit, horizon)["mean"], fit["fitted"], accumulated(responses), form)


@register
class Ets(Adjusting):
    """Exponential smoothing: simple, Holt's trend, damped, and Holt-Winters."""

    name = "ets"
    requires = ("statsforecast.ets",)
    fewest = 7

    def space(self, shape: Shape) -> Space:
        seasons = ("adjust", "smooth") if self._seasonal(shape) else ("adjust",)
        return {
            "trend": Choice(tuple(TRENDS)),
            "season": Choice(seasons),
            "log": Choice((False, True)),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        starts: list[Start] = [
            Trusted(11, {"trend": "auto", "season": "adjust", "log": False}),
            Trusted(17, {"trend": "damped", "log": True}, 0.5),
        ]
        if self._seasonal(shape):
            winters = {"season": "smooth"}
            affordable = self.cost(shape, winters) < shape.fits * shape.seconds_per_fit
            starts.append(Trusted(16 if affordable else LATE, winters))
        return starts

    def cost(self, shape: Shape, params: Params) -> float:
        if params["season"] == "smooth":
            return shape.seconds(10, 25 + 3 * shape.period)
        return shape.seconds(3, 6) if params["trend"] == "auto" else shape.seconds(1.5, 2)

    def forecast(self, history: History, params: Params) -> Forecast:
        values, period = history.net[-MOST_VALUES:], history.period
        if params["season"] == "adjust" or len(values) < 2 * period + 4:
            return super().forecast(history, params)
        found = smoothed(values, history.horizon, params["trend"], period)
        return history.restored(found, seasons=False)

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        return smoothed(values, horizon, params["trend"])

    def _seasonal(self, shape: Shape) -> bool:
        return 1 < shape.period <= LONGEST_SEASON
