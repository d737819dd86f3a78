"""Where forecasts start: backtests, then the holdout, then the end of each series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Floats, Ints
from assay.errors import DataError
from assay.metrics.forecasting import LOSSES, naive_error
from assay.problems.forecasting.panel import Panel
from assay.problems.forecasting.work import Origin

FEWEST_VALUES = 3
FEWEST_TO_JUDGE = 12
"""Shorter series are not backtested if there are longer ones."""
MOST_JUDGED = 1000
MOST_LESSONS = 3000
MOST_LESSON_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Origins, with what happened after them. NaN is past the window, or was never observed."""

    origins: list[Origin]
    actual: Floats
    scale: Floats
    """A column of MASE's scales."""

    @classmethod
    def at(cls, panel: Panel, origins: Sequence[Origin]) -> "Cases":
        actual = np.full((len(origins), panel.layout.horizon), np.nan)
        scale = np.ones((len(origins), 1))
        for row, (index, seen, horizon) in enumerate(origins):
            values = panel.series[index].actual
            actual[row, :horizon] = values[seen : seen + horizon]
            scale[row] = naive_error(values[:seen], panel.layout.seasons[0])
        kept = np.flatnonzero(np.isfinite(actual).any(axis=1)).tolist()
        return cls([origins[row] for row in kept], actual[kept], scale[kept])

    @property
    def series(self) -> Ints:
        return np.array([origin.series for origin in self.origins], int)

    def losses(self, metric: str, forecast: Floats) -> Floats:
        return np.where(
            np.isnan(self.actual), np.nan, LOSSES[metric](self.actual, forecast, self.scale)
        )


class Windows:
    """Window 0 is the holdout, and 1, 2, ... are the backtests before it. -1 is the future."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.lengths = np.array([len(series) for series in panel.series])
        # A short series keeps at least half its values to learn from.
        self.widths = np.clip(self.lengths // 4, 1, panel.layout.horizon)
        names = np.array([panel.name(index) for index in panel.alive], object)
        self.shuffled = panel.alive[np.argsort(pd.util.hash_array(names), kind="stable")]
        """In an order that keeps still across seeds and as series come and go."""
        longest = self.lengths[self.shuffled].max()
        if longest < FEWEST_VALUES:
            raise DataError(
                f"The longest series has {longest} values, and a forecast needs {FEWEST_VALUES}. "
                "Check that --id names the series, not the rows."
            )
        long = self.lengths[self.shuffled] >= min(FEWEST_TO_JUDGE, longest)
        self.judged = self.shuffled[long][:MOST_JUDGED]

    def origin(self, index: int, window: int) -> Origin:
        length, width = int(self.lengths[index]), int(self.widths[index])
        if window < 0:
            return Origin(int(index), length, self.panel.layout.horizon)
        return Origin(int(index), max(1, length - (window + 1) * width), width)

    def holdout(self) -> Cases:
        return Cases.at(self.panel, [self.origin(index, 0) for index in np.sort(self.judged)])

    def backtests(self, most: int) -> tuple[Cases, Ints]:
        """About `most` cases at most, and the window of each."""
        chosen = np.sort(self.judged[:most])
        count = min(max(1, round(most / len(chosen))), int(np.clip(96 // self.widths.max(), 6, 24)))
        windows = {
            origin: window
            for window in range(1, count + 1)
            for origin in (self.origin(index, window) for index in chosen)
            if window == 1 or origin.seen >= max(FEWEST_TO_JUDGE, self.lengths[origin.series] // 2)
        }
        cases = Cases.at(self.panel, list(windows))
        if not cases.origins:
            raise DataError(
                "The steps before the holdout have no values, so nothing can be backtested. "
                "Fill the gap, or give only the rows after it."
            )
        return cases, np.array([windows[origin] for origin in cases.origins])

    def lessons(self, window: int) -> list[Origin]:
        """What a pooled algorithm learns from, to forecast a window."""
        chosen = self.shuffled[:MOST_LESSONS]
        sizes = np.minimum(self.lengths[chosen], MOST_LESSON_VALUES // 10)
        chosen = chosen[np.cumsum(sizes) <= MOST_LESSON_VALUES]
        return [self.origin(index, window) for index in np.sort(chosen)]
