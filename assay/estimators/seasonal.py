"""What a series owes to its seasons, its regressors and its outliers."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, special

from assay.arrays import Floats, Mask

SEASON_LEVEL = 0.1
YEARLY_FADE = 0.9
LONG_SEASON = 200
SPIKE = 6.0
"""Robust standard deviations beyond which a value is an outlier."""
PEAK_DOUBT = 0.15
FEWEST_TO_FILTER = 16


def centred_mean(values: Floats, period: int) -> Floats:
    """The moving average over one period, along the last axis. NaN where it would overhang."""
    weights = np.ones(period + 1 - period % 2)
    weights[[0, -1]] = 1 if period % 2 else 0.5
    return np.asarray(ndimage.convolve1d(values, weights / period, mode="constant", cval=np.nan))


def detrended(values: Floats, period: int) -> Floats:
    """`values` less their moving average, which runs on in a straight line at both ends."""
    trend, half, count = centred_mean(values, period), period // 2, len(values)
    reach = min(period, count - 2 * half - 1)
    first, last, out = half, count - half - 1, np.arange(1, half + 1)
    trend[:first] = trend[first] - out[::-1] * (trend[first + reach] - trend[first]) / reach
    trend[last + 1 :] = trend[last] + out * (trend[last] - trend[last - reach]) / reach
    return values - trend


def has_cycles(count: int, period: int) -> bool:
    """Whether `count` values are enough to tell a season from noise."""
    return period > 1 and count >= max(period + 4, 1.5 * period)


def seasonal_index(values: Floats, period: int) -> tuple[Floats, float]:
    """The additive effect of each place in the season, and the share of variance explained.

    Recent cycles count for more, and the effects are shrunk by as much of them as noise would
    explain (Miller and Williams, 2003). They are zero if an F test finds no season.
    """
    count = len(values)
    if not has_cycles(count, period):
        return np.zeros(period), 0.0
    swings, slots = detrended(values, period), np.arange(count) % period
    weights = YEARLY_FADE ** (np.arange(count)[::-1] / max(period, 12))
    index = np.bincount(slots, weights * swings) / np.bincount(slots, weights)
    free = period - 1.0
    if period > LONG_SEASON:
        index, free = ndimage.uniform_filter1d(index, period // 24, mode="wrap"), 24.0
    index -= index.mean()
    effective = weights.sum() ** 2 / (weights @ weights)
    spare = max(effective - free - 1, 1.0)
    noise, signal = weights @ (swings - index[slots]) ** 2, weights @ index[slots] ** 2
    if signal <= 1e-20 * (weights @ values**2):
        return np.zeros(period), 0.0
    ratio = signal / free / max(noise / spare, 1e-12 * signal)
    if special.fdtrc(free, spare, ratio) > SEASON_LEVEL:
        return np.zeros(period), 0.0
    return index * (1 - 1 / ratio), float(signal / (signal + noise))


def seasonal_pattern(values: Floats, seasons: Sequence[int], length: int) -> Floats:
    """The sum of the seasons' effects on the first `length` steps."""
    pattern = np.zeros(length)
    for period in sorted(seasons):
        index, _ = seasonal_index(values - pattern[: len(values)], period)
        pattern += index[np.arange(length) % period]
    return pattern


def multiplies(values: Floats, period: int) -> bool:
    """Whether swings grow with the level, unless the likelihood clearly says that they do not."""
    if values.min() <= 0.02 * np.median(values) or values.min() <= 0:
        return False
    if not has_cycles(len(values), period):
        return True
    logs = np.log(values)
    plain, logged = (np.var(_irregular(v, period)) for v in (values, logs))
    return bool(logged * np.exp(2 * logs.mean()) <= 1.15 * plain)


def regressor_effects(values: Floats, known: Floats, period: int) -> Floats:
    """What the regressors add at each of their rows, of which `values` covers the first.

    Trend and season are taken out of both sides first. BIC chooses between no effect, straight
    lines, and lines that bend at each regressor's median.
    """
    count, best = len(values), np.zeros(len(known))
    known = known[:, np.ptp(known[:count], axis=0) > 0]
    if not known.size or count < 10:
        return best
    known = (known - known[:count].mean(axis=0)) / known[:count].std(axis=0)
    graded = known[:, [len(np.unique(column)) > 10 for column in known[:count].T]]
    bent = np.column_stack([known, np.maximum(graded - np.median(graded[:count], axis=0), 0)])
    target = _irregular(values, period)
    swings = np.column_stack([_irregular(column, period) for column in bent[:count].T])
    floor = 1e-12 * np.var(values) + 1e-300
    lowest = count * np.log(np.mean(target**2) + floor)
    for width in sorted({known.shape[1], bent.shape[1]}):
        design = swings[:, :width]
        # The small ridge silences a regressor that only repeats the trend or the season.
        gram = design.T @ design + 1e-3 * count * np.eye(width)
        slopes = np.linalg.solve(gram, design.T @ target)
        bic = count * np.log(np.mean((target - design @ slopes) ** 2) + floor)
        if width < count / 3 and (bic := bic + width * np.log(count)) < lowest:
            lowest, best = bic, bent[:, :width] @ slopes
    return best


def without_spikes(values: Floats, seasons: Sequence[int], spared: Mask, year: int) -> Floats:
    """`values`, with outliers from a decomposition by medians put back to what it expects.

    A peak that recurs a season or a `year` away stays, and so does the last value, which may
    be the start of a new level.
    """
    if len(values) < FEWEST_TO_FILTER or np.mean(values == np.median(values)) > 0.3:
        return values
    scales = [values, np.log(values)] if values.min() > 0 else [values]
    fits = [_robust_fit(scale, seasons[0]) for scale in scales]
    # Odd on both scales: a wide swing at a high level is not an outlier.
    oddness = np.min([np.abs(score) for _, score in fits], axis=0) * np.sign(fits[0][1])
    spikes = (np.abs(oddness) > SPIKE) & ~spared
    spikes[-1] = False
    lags = {*seasons, *([year - 1, year, year + 1] if year > 50 else [year])} - {0, 1}
    for at in np.flatnonzero(spikes):
        twins = [at + way * lag for lag in lags for way in (-1, 1)]
        echoes = [oddness[t] / oddness[at] for t in twins if 0 <= t < len(values)]
        unrepeated = not echoes and seasons[0] > 1
        spikes[at] = not unrepeated and max(echoes, default=0) < 0.4
    return np.where(spikes, np.clip(fits[0][0], values.min(), values.max()), values)


def _irregular(values: Floats, period: int) -> Floats:
    """What is left without the trend and the mean of each place in the season."""
    if period == 1 or len(values) < 2 * period + 4:
        return detrended(values, 5 if period == 1 else min(period, len(values) // 2))
    swings, slots = detrended(values, period), np.arange(len(values)) % period
    return np.asarray(swings - (np.bincount(slots, swings) / np.bincount(slots))[slots])


def _robust_fit(values: Floats, period: int) -> tuple[Floats, Floats]:
    """The running median plus seasonal medians, and the residuals in robust deviations."""
    count, season = len(values), np.zeros(len(values))
    if period > 1 and count >= 3 * period:
        swings = values - ndimage.median_filter(values, period | 1, mode="mirror")
        cycles = -(-count // period)
        table = np.append(swings, swings[count - period : (cycles - 1) * period])
        season = ndimage.median_filter(table.reshape(cycles, period), (7, 1), mode="mirror")
        season = season.ravel()[:count]
    rest = values - season
    trend = ndimage.median_filter(rest, 5, mode="mirror")
    # Residuals from a median are often exactly zero, so their scale comes from the steps.
    deviation = np.quantile(np.abs(np.diff(rest)), 0.8) / 1.8
    # A seasonal peak varies by a share of its own height.
    deviations = np.maximum(PEAK_DOUBT * np.abs(season), max(deviation, 1e-9 * np.ptp(values)))
    return trend + season, (rest - trend) / np.maximum(deviations, 1e-300)
