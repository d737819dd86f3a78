"""Intervals: the spread that the fits suggest, corrected by how wrong the backtests were.

The errors of all series are pooled, each as a multiple of its own spread. With few of them the
correction stays near a default.
"""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats

LEVELS = (80, 95)
DEFAULT_SIZE = 0.8
"""The mean absolute error in spreads, if the spread is right."""
DEFAULT_SHAPE = np.array([1.57, 2.65])
"""Each level's half-width in mean absolute errors, with tails a little heavier than normal."""
SIZE_DOUBT, SLOPE_DOUBT, SHAPE_DOUBT = 6.0, 40.0, 150.0
"""The independent errors at which the evidence counts as much as the default."""
PERIOD_DOUBT = 1.4
"""The same in windows: however many series there are, they share their good and bad years."""
LARGEST_PULL = 0.25
LARGEST_RATIO = 8.0


@dataclass(frozen=True, eq=False)
class Calibration:
    multiples: Floats
    slope: float = 0.0
    """The power of the step by which errors outgrow the spread."""

    @classmethod
    def of(cls, errors: Floats, spread: Floats, windows: float) -> "Calibration":
        """Both have a row for each backtest, and a series has about `windows` of them."""
        usable, default = np.isfinite(errors) & (spread > 0), DEFAULT_SIZE * DEFAULT_SHAPE
        if not usable.any():
            return cls(default)
        ratios, logs = np.abs(errors[usable]) / spread[usable], np.log1p(np.nonzero(usable)[1])
        # Errors from one origin move together, so they count for less than their number.
        evidence = np.sum(usable.sum(axis=1) ** 0.6)
        capped, centred = np.minimum(ratios, LARGEST_RATIO), logs - logs.mean()
        slope = (centred @ capped) / max(capped.mean() * (centred @ centred), 1e-12)
        slope = _shrunk(np.clip(slope, -0.5, 0.5), 0, evidence, SLOPE_DOUBT)
        ratios = np.maximum(ratios / np.exp(slope * centred), 1e-6)
        size = np.minimum(ratios, LARGEST_RATIO).mean()
        shape = np.quantile(ratios, np.divide(LEVELS, 100)) / size
        found = _shrunk(size, DEFAULT_SIZE, evidence, SIZE_DOUBT)
        found = found * _shrunk(shape, DEFAULT_SHAPE, evidence, SHAPE_DOUBT)
        doubt = PERIOD_DOUBT / (windows + PERIOD_DOUBT)
        pull = np.clip(doubt * np.log(default / found), -LARGEST_PULL, LARGEST_PULL)
        slope = slope * (1 - doubt)
        return cls(found * np.exp(pull - slope * logs.mean()), float(slope))

    def half_widths(self, spread: Floats) -> Floats:
        """For each level, an array like `spread`."""
        growth = np.arange(1, spread.shape[1] + 1) ** self.slope
        return np.asarray(self.multiples[:, None, None] * spread * growth)


def _shrunk(found: Floats, default: Floats | float, evidence: float, doubt: float) -> Floats:
    return np.asarray((evidence * found + doubt * default) / (evidence + doubt))
