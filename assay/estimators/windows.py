"""Stretches of series as rows of features that do not depend on level or scale."""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats, Ints
from assay.estimators.seasonal import centred_mean

ALPHAS = np.array([0.05, 0.15, 0.3, 0.55, 1.0], np.float32)
LAGS = 6
SPANS = (3, 6, 12, 24)


def window_length(period: int) -> int:
    """A whole number of seasons."""
    return period * (7 if 5 < period < 50 else 4 if period >= 50 else -(-40 // period))


@dataclass(frozen=True, eq=False)
class Described:
    """The value at a step is `base + scale * z`, and a model learns z from the features."""

    features: Floats
    base: Floats
    scale: Floats


def describe(windows: Floats, period: int, owners: Ints, steps: Ints) -> Described:
    """A row for each step ahead of its owner, a window that ends at the origin.

    Windows that reach back before their series begins are NaN there.
    """
    present = np.isfinite(windows)
    index, strength, latest = _seasons(windows, period)
    adjusted = windows - np.tile(index, windows.shape[1] // period)
    changes = np.diff(adjusted)
    scale = _mean(np.abs(changes))
    scale = np.maximum(scale, 1e-6 * np.abs(adjusted[:, -1]) + 1e-12)
    recent = (adjusted - adjusted[:, -1:]) / scale[:, None]
    changes = changes / scale[:, None]
    levels, errors = _smoothed(recent)
    shares = (errors.min(axis=1, keepdims=True) / errors) ** (present.sum(axis=1)[:, None] / 2)
    shares /= shares.sum(axis=1, keepdims=True)
    level, drift = np.sum(shares * levels, axis=1), _mean(changes)
    swings, around = changes - drift[:, None], recent - level[:, None]
    shared = np.column_stack(
        [
            around[:, -LAGS:],
            levels[:, :-1] - level[:, None],
            *(_mean(around[:, -span:]) for span in (*SPANS, windows.shape[1])),
            *(_slope(recent[:, -span:]) for span in (*SPANS[1:], windows.shape[1])),
            drift,
            shares @ ALPHAS,
            _mean(swings[:, 1:] * swings[:, :-1]) / (_mean(swings**2) + 1e-9),
            _mean(np.abs(changes[:, -6:])),
            _mean(swings**2),
            np.nanmax(around, axis=1),
            np.nanmin(around, axis=1),
            present.sum(axis=1),
            strength,
            np.log(scale),
        ]
    )
    slots, unit = (steps - 1) % period, scale[owners]
    own = [steps, index[owners, slots] / unit, latest[owners, slots] / unit]
    own.append(around[owners, slots - period])
    features = np.column_stack([*own, shared[owners]]).astype(np.float32)
    base = (adjusted[:, -1] + level * scale)[owners] + index[owners, slots]
    return Described(features, base, unit * np.sqrt(steps))


def _mean(values: Floats, axis: int = 1) -> Floats:
    """Of the values that are there; zero if none is."""
    present = np.isfinite(values)
    return np.asarray(np.where(present, values, 0).sum(axis) / np.maximum(present.sum(axis), 1))


def _slope(values: Floats) -> Floats:
    times = np.where(np.isfinite(values), np.arange(values.shape[1]), np.nan)
    times -= _mean(times)[:, None]
    return _mean(times * values) / (_mean(times**2) + 1e-9)


def _seasons(windows: Floats, period: int) -> tuple[Floats, Floats, Floats]:
    """Shrunken seasonal effects, the share of them kept, and the latest cycles' departure."""
    if period == 1:
        nothing = np.zeros((len(windows), 1))
        return nothing, nothing[:, 0], nothing
    swings = (windows - centred_mean(windows, period)).reshape(len(windows), -1, period)
    counts, index = np.isfinite(swings).sum(axis=1), _mean(swings)
    index -= index.mean(axis=1, keepdims=True)
    spare = counts.sum(axis=1) - period
    noise = np.nansum((swings - index[:, None]) ** 2, axis=(1, 2)) / np.maximum(spare, 1)
    signal = np.sum(counts * index**2, axis=1) / (period - 1)
    kept = np.where(spare > 2, np.clip(1 - noise / (signal + 1e-30), 0, 1), 0)
    index = index * kept[:, None]
    return index, kept, _mean(swings[:, -3:] - index[:, None])


def _smoothed(values: Floats) -> tuple[Floats, Floats]:
    """The last level and the squared error of simple smoothing with each of `ALPHAS`."""
    first = np.isfinite(values).argmax(axis=1)
    levels = np.repeat(values[np.arange(len(values)), first][None], len(ALPHAS), axis=0)
    errors = np.full(levels.shape, 1e-9)
    for column in np.ascontiguousarray(values.T):
        error = np.where(np.isfinite(column), column - levels, 0)
        levels += ALPHAS[:, None] * error
        errors += error**2
    return levels.T, errors.T
