"""Axes: from values to pixels, with round ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats

LARGEST = 1e300
"""Beyond this, the length of an axis would overflow."""
PADDING = 0.03
DAY = 86_400
YEAR = 365.25 * DAY
DATE_STEPS = (
    *(("s", n, n, "%H:%M:%S") for n in (1, 5, 15, 30)),
    *(("m", n, 60 * n, "%H:%M") for n in (1, 5, 15, 30)),
    *(("h", n, 3600 * n, "%d %b %H:%M") for n in (1, 3, 6, 12)),
    *(("D", n, DAY * n, "%d %b %Y") for n in (1, 2, 7, 14)),
    *(("M", n, YEAR / 12 * n, "%b %Y") for n in (1, 2, 3, 6)),
    *(("Y", n, YEAR * n, "%Y") for n in (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
)
"""NumPy's unit, how many of it, about how many seconds that is, and the format."""

Ticks = list[tuple[float, str]]


def are_dates(values: Array) -> bool:
    return pd.api.types.infer_dtype(values) in ("datetime64", "datetime", "date")


def floats(values: Array) -> Floats:
    """Numbers as they are and dates as seconds since 1970. What cannot be drawn is NaN."""
    if are_dates(values):
        stamps = pd.DatetimeIndex(values).tz_localize(None).to_numpy().astype("datetime64[ms]")
        return np.asarray((stamps - np.datetime64(0, "ms")) / np.timedelta64(1, "s"))
    numbers = np.asarray(values, float)
    return np.where(np.abs(numbers) < LARGEST, numbers, np.nan)


@dataclass(frozen=True)
class Span:
    """The values that an axis covers."""

    low: float
    high: float
    dates: bool = False
    whole: bool = False

    @classmethod
    def of(cls, arrays: Sequence[Array], *, padded: bool = True) -> "Span":
        dates = any(map(are_dates, arrays))
        values = np.concatenate([np.empty(0), *(floats(array).ravel() for array in arrays)])
        values = values[~np.isnan(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = (high - low) * PADDING * padded
        if high - low <= max(abs(high) * 1e-12, 1 / LARGEST):
            margin = DAY if dates else abs(high) / 10 if abs(high) > 1e-200 else 1.0
        return cls(low - margin, high + margin, dates, bool((values == np.rint(values)).all()))

    def ticks(self, most: int) -> Ticks:
        return self._date_ticks(most) if self.dates else self._number_ticks(most)

    def _number_ticks(self, most: int) -> Ticks:
        least = max((self.high - self.low) / most, float(self.whole))
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * n for n in (1, 2, 5, 10) if power * n >= least * 0.999)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        values = [at * step for at in range(first, last + 1)]
        largest = max(abs(self.low), abs(self.high))
        return [(value, _tick_label(value, step, largest)) for value in values]

    def _date_ticks(self, most: int) -> Ticks:
        fitting = (s for s in DATE_STEPS if (self.high - self.low) / s[2] <= most)
        unit, count, _, form = next(fitting, DATE_STEPS[-1])
        kind = f"datetime64[{unit}]"
        ends = np.array([self.low, self.high]).astype("datetime64[s]").astype(kind).astype(int)
        first = ends[0] - (ends[0] + 1970 * (unit == "Y")) % count
        stamps = np.arange(first, ends[1] + 1, count).astype(kind).astype("datetime64[s]")
        return [
            (float(at), pd.Timestamp(stamp).strftime(form))
            for at, stamp in zip(stamps.astype(np.int64), stamps, strict=True)
            if self.low <= at <= self.high
        ]


@dataclass(frozen=True)
class Scale:
    span: Span
    start: float
    end: float

    def __call__(self, values: Array | Sequence[float]) -> Floats:
        share = (floats(np.asarray(values)) - self.span.low) / (self.span.high - self.span.low)
        return self.start + share * (self.end - self.start)


def _tick_label(value: float, step: float, largest: float) -> str:
    if not value:
        return "0"
    if largest >= 1e15 or step < 1e-6:
        return f"{value:.{2 + int(math.log10(largest / step))}g}"
    units = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
    short = (u for u in units if largest >= max(u[0], 1e4) and step >= u[0] / 10)
    size, suffix = next(short, (1.0, ""))
    decimals = max(0, -math.floor(math.log10(step / size) + 1e-9))
    return f"{value / size:{',' * (largest >= 1e4)}.{decimals}f}{suffix}"
