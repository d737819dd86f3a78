"""Metrics of forecasts. Each is the mean of a loss at each point, or the root of that mean."""

from collections.abc import Callable

import numpy as np

from assay.arrays import Floats


def _share(part: Floats, whole: Floats, empty: float) -> Floats:
    return np.asarray(100 * np.where(whole == 0, empty, part / np.where(whole == 0, 1, whole)))


LOSSES: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "mase": lambda actual, forecast, scale: np.abs(actual - forecast) / scale,
    "mae": lambda actual, forecast, scale: np.abs(actual - forecast),
    "mse": lambda actual, forecast, scale: (actual - forecast) ** 2,
    "rmse": lambda actual, forecast, scale: (actual - forecast) ** 2,
    "mape": lambda actual, forecast, scale: _share(
        np.abs(actual - forecast), np.abs(actual), np.nan
    ),
    "smape": lambda actual, forecast, scale: _share(
        2 * np.abs(actual - forecast), np.abs(actual) + np.abs(forecast), 0
    ),
}


def variance_losses(squares: Floats, variance: Floats) -> dict[str, Floats]:
    """Against squared returns. QLIKE (Patton, 2011) has the form that allows a return of zero."""
    return {
        "qlike": np.log(variance) + squares / variance,
        "mae": np.abs(squares - variance),
        "rmse": (squares - variance) ** 2,
    }


def averaged(name: str, losses: Floats, weights: Floats) -> Floats:
    """A metric from its losses, for each row of `weights`. A NaN loss is left out."""
    counted = ~np.isnan(losses)
    total = weights[:, counted].sum(axis=1)
    mean = weights[:, counted] @ losses[counted] / np.where(total > 0, total, np.nan)
    return np.asarray(np.sqrt(mean) if name == "rmse" else mean)


def overall(name: str, losses: Floats) -> float:
    return float(averaged(name, losses.ravel(), np.ones((1, losses.size)))[0])


def naive_error(values: Floats, period: int) -> float:
    """MASE's scale: the mean error of the value one season earlier. NaN marks a gap.

    Where that is zero or unknown, the last value's error serves, and then the series' size.
    """
    for errors in (values[period:] - values[:-period], np.diff(values), values):
        errors = np.abs(errors[~np.isnan(errors)])
        if errors.any():
            return float(errors.mean())
    return 1.0
