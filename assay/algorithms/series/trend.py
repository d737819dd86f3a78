from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.series.base import Adjusting, Forecast, Shape
from assay.arrays import Floats


def trend_line(values: Floats, horizon: int, degree: int = 1) -> Forecast:
    """A polynomial in time, by least squares."""
    count = len(values)
    design = np.vander(np.arange(count + horizon) / count, degree + 1)
    inverse = np.linalg.pinv(design[:count])
    path = design @ (inverse @ values)
    leverage = np.sum(design[count:] @ (inverse @ inverse.T) * design[count:], axis=1)
    form = "a straight line" if degree == 1 else "a parabola"
    return Forecast(path[count:], path[:count], np.sqrt(1 + leverage), form)


@register
class Trend(Adjusting):
    """A straight, quadratic or exponential curve through the history."""

    name = "trend"
    library = "NumPy"

    def space(self, shape: Shape) -> Space:
        return {"degree": Choice((1, 2)), "log": Choice((False, True)), "span": Real(0.2, 1.0)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [
            Start(35, {"degree": 1, "log": False, "span": 1.0}),
            Start(65, {"log": True}),
            Start(66, {"degree": 2}),
        ]

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        latest = max(self.fewest, round(params["span"] * len(values)))
        return trend_line(values[-latest:], horizon, params["degree"])
