"""Metrics of predicted numbers."""

from collections.abc import Callable

import numpy as np

from assay.arrays import Floats
from assay.metrics import ranking


def mean(values: Floats, weights: Floats) -> Floats:
    return np.asarray(weights @ values / weights.sum(axis=1))


def mae(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    return mean(np.abs(actual - predicted), weights)


def mse(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    return mean((actual - predicted) ** 2, weights)


def rmse(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    return np.asarray(np.sqrt(mse(actual, predicted, weights)))


def mape(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    """In percent, over the rows whose actual value is not zero."""
    counted = actual != 0
    return 100 * mean(np.abs(1 - predicted[counted] / actual[counted]), weights[:, counted])


def mape_left_out(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    return mean((actual == 0).astype(float), weights)


def r2(actual: Floats, predicted: Floats, weights: Floats) -> Floats:
    centred = actual - actual.mean()
    variance = mean(centred**2, weights) - mean(centred, weights) ** 2
    return 1 - mse(actual, predicted, weights) / np.where(variance > 0, variance, np.nan)


METRICS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "rmse": rmse,
    "mae": mae,
    "mse": mse,
    "mape": mape,
    "mape_left_out": mape_left_out,
    "r2": r2,
    "lift": ranking.lift,
}
