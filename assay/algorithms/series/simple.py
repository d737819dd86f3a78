from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.series.base import Forecast, Forecaster, History, Shape, accumulated, flat
from assay.arrays import Floats


def repeated(values: Floats, period: int, horizon: int, form: str) -> Forecast:
    steps = np.arange(horizon)
    mean = values[-period:][steps % period]
    return Forecast(mean, values[:-period], np.sqrt(1 + steps // period), form)


@register
class SeasonalNaive(Forecaster):
    """The value one season earlier; without a season, the last value."""

    name = "seasonal_naive"
    library = "assay"
    baseline = True
    fewest = 1

    def forecast(self, history: History, params: Params) -> Forecast:
        period = history.period if len(history.values) >= history.period else 1
        form = f"the value {period} steps earlier" if period > 1 else "the last value"
        return repeated(history.values, period, history.horizon, form)


@register
class Naive(Forecaster):
    """The last value, optionally with the mean change so far."""

    name = "naive"
    library = "assay"
    fewest = 1

    def space(self, shape: Shape) -> Space:
        return {"drift": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(30, {"drift": False}), Start(60, {"drift": True})]

    def forecast(self, history: History, params: Params) -> Forecast:
        values, steps = history.values, np.arange(1, history.horizon + 1)
        if not params["drift"] or len(values) < 3:
            return repeated(values, 1, history.horizon, "the last value")
        drift = np.diff(values).mean()
        growth = np.sqrt(steps * (1 + steps / len(values)))
        form = f"the last value, changing by {drift:.4g} a step"
        return Forecast(values[-1] + drift * steps, values[:-1] + drift, growth, form)


@register
class Mean(Forecaster):
    """The mean of the history: the best forecast of white noise."""

    name = "mean"
    library = "assay"
    fewest = 1
    suits = "noise"

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(1 if shape.noise > 0.5 else 10.2 if shape.noise else 25)]

    def forecast(self, history: History, params: Params) -> Forecast:
        level = float(history.values.mean())
        return flat(level, np.full(len(history.values), level), history.horizon, "the mean")


@register
class MovingAverage(Forecaster):
    """The mean of the latest values."""

    name = "moving_average"
    library = "assay"
    fewest = 2

    def space(self, shape: Shape) -> Space:
        return {"window": Whole(2, max(4, 3 * shape.period, shape.length // 2), log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(40, {"window": max(3, shape.period)})]

    def forecast(self, history: History, params: Params) -> Forecast:
        window = min(params["window"], len(history.values))
        means = np.convolve(history.values, np.ones(window) / window, "valid")
        growth = accumulated(np.full(history.horizon, 1 / window))
        form = f"the mean of the last {window} values"
        return Forecast(np.full(history.horizon, means[-1]), means[:-1], growth, form)
