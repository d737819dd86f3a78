from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.series.arima import autoregression
from assay.algorithms.series.base import (
    MOST_VALUES,
    Forecast,
    Forecaster,
    History,
    Shape,
    Trusted,
    unlogged,
)
from assay.algorithms.series.ets import smoothed
from assay.algorithms.series.trend import trend_line
from assay.arrays import Floats


def seasonal_parts(values: Floats, seasons: Sequence[int], window: int = 11) -> dict[int, Floats]:
    """Each season that fits twice into `values`, by MSTL (Bandara et al., 2021)."""
    from statsmodels.tsa.seasonal import MSTL

    periods = sorted(period for period in seasons if 1 < period < len(values) / 2)
    if not periods:
        return {}
    windows = [window + 4 * place for place in range(len(periods))]
    options = {"seasonal_deg": 0, "inner_iter": 2}
    parts = MSTL(values, periods=periods, windows=windows, stl_kwargs=options).fit().seasonal
    return dict(zip(periods, parts.reshape(len(values), -1).T, strict=True))


@register
class Decomposition(Forecaster):
    """Trend, seasons, cycle and noise, added or multiplied, each carried forward on its own."""

    name = "decomposition"
    library = "statsmodels"
    requires = ("statsforecast.ets",)
    fewest = 8

    def space(self, shape: Shape) -> Space:
        return {
            "parts": Choice(("auto", "added", "multiplied")),
            "cycle": Choice(("in_trend", "apart")),
            "memory": Whole(3, 15),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {"parts": "auto", "cycle": "in_trend", "memory": 5}
        opening = Trusted(13, first) if len(shape.seasons) > 1 else Start(28, first)
        return [opening, Start(50, {"cycle": "apart"})]

    def cost(self, shape: Shape, params: Params) -> float:
        return shape.seconds(2, 3 + max(shape.seasons) / 50)

    def forecast(self, history: History, params: Params) -> Forecast:
        values = history.net[-max(MOST_VALUES, 4 * max(history.seasons)) :]
        wanted = {"auto": history.multiplicative, "added": False, "multiplied": True}
        logged = wanted[params["parts"]] and values.min() > 0
        values, horizon = np.log(values) if logged else values, history.horizon
        parts = seasonal_parts(values, history.seasons, 2 * params["memory"] + 1)
        past = sum(parts.values(), np.zeros(len(values)))
        ahead = sum((np.resize(part[-p:], horizon) for p, part in parts.items()), np.zeros(horizon))
        rest = self._rest(values - past, horizon, params["cycle"])
        seasons = f" with seasons of {', '.join(map(str, parts))}" if parts else ""
        fitted = rest.fitted + past[-len(rest.fitted) :]
        found = Forecast(rest.mean + ahead, fitted, rest.growth, rest.form + seasons)
        return history.restored(unlogged(found) if logged else found, seasons=False)

    def _rest(self, values: Floats, horizon: int, cycle: str) -> Forecast:
        if cycle == "in_trend":
            return smoothed(values, horizon, "damped")
        line = trend_line(values, horizon)
        swing = autoregression(values - line.fitted, horizon, 12, "aic")
        fitted = swing.fitted + line.fitted[-len(swing.fitted) :]
        form = f"{line.form} and an {swing.form} cycle"
        return Forecast(line.mean + swing.mean, fitted, swing.growth * line.growth, form)
