from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.series.base import Forecast, Forecaster, History, Shape, accumulated
from assay.arrays import Floats


def _smooth(values: Floats, alpha: float) -> Floats:
    """The level after each value. It starts from the mean: a first sale is a poor guess."""
    return np.asarray(lfilter([alpha], [1, alpha - 1], values, zi=[(1 - alpha) * values.mean()])[0])


@register
class Croston(Forecaster):
    """Intermittent demand: the size of a sale and the wait for one, smoothed apart."""

    name = "croston"
    library = "SciPy"
    fewest = 4
    suits = "intermittent"

    def declines(self, shape: Shape) -> str | None:
        if not shape.intermittent and self.name not in shape.named:
            return "no series is intermittent"
        return super().declines(shape)

    def space(self, shape: Shape) -> Space:
        return {"variant": Choice(("sba", "classic", "tsb")), "alpha": Real(0.02, 0.4, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = 0 if shape.intermittent > 0.5 else 10.1
        return [Start(first, {"variant": "sba", "alpha": 0.1}), Start(26, {"variant": "tsb"})]

    def forecast(self, history: History, params: Params) -> Forecast:
        """Croston (1972); `sba` removes its bias, and `tsb` lets demand fade while none comes."""
        values, alpha, variant = history.values, params["alpha"], params["variant"]
        sold = values != 0
        latest = np.maximum(np.cumsum(sold) - 1, 0)
        if variant == "tsb":
            chance = _smooth(sold.astype(float), alpha / 2)
        else:
            waits = np.diff(np.flatnonzero(sold), prepend=-1).astype(float)
            chance = (1 - alpha / 2 if variant == "sba" else 1) / _smooth(waits, alpha)[latest]
        sizes = _smooth(values[sold], alpha)[latest]
        rates, growth = sizes * chance, accumulated(np.full(history.horizon, alpha / 2))
        form = f"{sizes[-1]:.3g} a sale, in {chance[-1]:.0%} of steps"
        return Forecast(np.full(history.horizon, rates[-1]), rates[:-1], growth, form)
