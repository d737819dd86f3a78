"""Intervals: the spread that the fits suggest, corrected by how wrong the backtests were.

The errors of all series are pooled, each as a multiple of its own spread. With few of them the
correction stays near a default that allows for fits being too sure of themselves.
"""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats

LEVELS = (80, 95)
DEFAULT_SIZE = 0.95
"""The mean absolute error in spreads. It would be 0.8 if the model were the truth."""
DEFAULT_SHAPE = np.array([1.58, 2.65])
"""Each level's half-width, in mean absolute errors: Student's t with 7 degrees of freedom."""
SIZE_DOUBT, SLOPE_DOUBT, SHAPE_DOUBT = 6.0, 60.0, 150.0
"""The independent errors at which the evidence counts as much as the default."""
LARGEST_RATIO = 8.0


@dataclass(frozen=True, eq=False)
class Calibration:
    multiples: Floats
    slope: float = 0.0
    """The power of the step by which errors outgrow the spread."""

    @classmethod
    def of(cls, errors: Floats, spread: Floats) -> "Calibration":
        """Both have a row for each backtest and a column for each step."""
        usable = np.isfinite(errors) & (spread > 0)
        if not usable.any():
            return cls(DEFAULT_SIZE * DEFAULT_SHAPE)
        ratios, logs = np.abs(errors[usable]) / spread[usable], np.log1p(np.nonzero(usable)[1])
        # Errors from one origin move together, so they count for less than their number.
        evidence = np.sum(usable.sum(axis=1) ** 0.6)
        capped, centred = np.minimum(ratios, LARGEST_RATIO), logs - logs.mean()
        slope = (centred @ capped) / max(capped.mean() * (centred @ centred), 1e-12)
        slope = float(np.clip(slope, -0.5, 0.5)) * evidence / (evidence + SLOPE_DOUBT)
        ratios = np.maximum(ratios / np.exp(slope * centred), 1e-6)
        size = np.minimum(ratios, LARGEST_RATIO).mean()
        shape = np.quantile(ratios, np.divide(LEVELS, 100)) / size
        multiples = _shrunk(size, DEFAULT_SIZE, evidence, SIZE_DOUBT) * np.exp(-slope * logs.mean())
        return cls(multiples * _shrunk(shape, DEFAULT_SHAPE, evidence, SHAPE_DOUBT), slope)

    def half_widths(self, spread: Floats) -> Floats:
        """For each level, an array like `spread`."""
        growth = np.arange(1, spread.shape[1] + 1) ** self.slope
        return np.asarray(self.multiples[:, None, None] * spread * growth)


def _shrunk(found: Floats, default: Floats | float, evidence: float, doubt: float) -> Floats:
    return np.asarray((evidence * found + doubt * default) / (evidence + doubt))
