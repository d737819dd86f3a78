"""The grid of times that a file's series lie on."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from assay.arrays import Array, Ints

SECOND = 10**9
MINUTE, HOUR, DAY, WEEK = (count * SECOND for count in (60, 3600, 86_400, 604_800))
UNITS = {"week": WEEK, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
WEEKS_IN_YEAR = 365.25 / 7
MONTH_END = 31


@dataclass(frozen=True)
class Calendar:
    """Times become ticks of a `unit`, and every `step` ticks from `phase` is a position."""

    unit: Literal["number", "month", "nanosecond"]
    step: int = 1
    phase: int = 0
    slots: tuple[int, ...] = ()
    """The steps of a week that exist, if not all do: working days, opening hours."""
    days: tuple[int, ...] = (1,)
    """The days of the month. Each is a tick."""
    roll: Literal["forward", "backward"] | None = None
    """Where a month's day goes when it falls on a weekend."""
    clock: Literal["round", "floor"] | None = None
    """How a time of day that varies becomes a date."""

    @property
    def dated(self) -> bool:
        return self.unit != "number"

    def ticks(self, times: Array) -> Ints:
        if not self.dated:
            return times.astype(np.int64)
        stamps = pd.DatetimeIndex(times).as_unit("ns")
        stamps = getattr(stamps, self.clock)("D") if self.clock else stamps
        if self.unit == "nanosecond":
            return np.asarray(stamps.asi8)
        months = stamps.to_numpy().astype("datetime64[M]").astype(np.int64)
        place = np.abs(stamps.day.to_numpy()[:, None] - self.days).argmin(axis=1)
        return np.asarray(months * len(self.days) + place)

    def positions(self, ticks: Ints) -> Ints:
        """The nearest position of each tick."""
        steps = (ticks - self.phase + self.step // 2) // self.step
        if not self.slots:
            return steps
        weeks, slot = np.divmod(steps, WEEK // self.step)
        return np.asarray(weeks * len(self.slots) + np.searchsorted(self.slots, slot))

    def ticks_at(self, positions: Ints) -> Ints:
        if self.slots:
            weeks, place = np.divmod(positions, len(self.slots))
            positions = weeks * (WEEK // self.step) + np.array(self.slots)[place]
        return positions * self.step + self.phase

    def times(self, positions: Ints, shift: Ints | int = 0) -> Array:
        """`shift` is the ticks by which a series lies off the grid: weeks that end on Friday."""
        ticks = self.ticks_at(positions) + shift
        if self.unit != "month":
            return ticks.astype("datetime64[ns]") if self.dated else ticks
        count, place = np.divmod(ticks, len(self.days))
        months = count.astype("datetime64[M]")
        last = (months + 1).astype("datetime64[D]") - 1
        dates = np.minimum(months.astype("datetime64[D]") + np.array(self.days)[place] - 1, last)
        dates = np.busday_offset(dates, 0, self.roll) if self.roll else dates
        return np.asarray(dates.astype("datetime64[ns]"))

    @property
    def per_year(self) -> int:
        """The steps in a year, or 0 if that is not known."""
        if self.unit == "nanosecond":
            return round(WEEKS_IN_YEAR * (len(self.slots) or WEEK / self.step))
        return 12 * len(self.days) // self.step if self.dated and 12 % self.step == 0 else 0

    @property
    def seasons(self) -> tuple[int, ...]:
        """The periods that the calendar suggests, the main one first."""
        if self.unit != "nanosecond" or self.step % WEEK == 0:
            return (max(1, self.per_year),)
        if DAY % self.step:
            return (1,)
        week = len(self.slots) or WEEK // self.step
        if self.step == DAY:
            return week, self.per_year
        if self.step < 5 * MINUTE and HOUR % self.step == 0 and not self.slots:
            return HOUR // self.step, DAY // self.step
        day = len({slot % (DAY // self.step) for slot in self.slots}) or DAY // self.step
        return day, week

    @property
    def name(self) -> str:
        """The step, to follow "every"."""
        if self.unit == "nanosecond":
            word, size = next((u for u in UNITS.items() if self.step % u[1] == 0), ("second", 1e9))
            part = f", {len(self.slots)} to a week" if self.slots else ""
            return _count(self.step / size, word) + part
        if len(self.days) > 1:
            return "half month"
        named = {3: "quarter", 12: "year"} if self.dated else {}
        return named.get(self.step) or _count(self.step, "month" if self.dated else "step")


def infer_calendar(times: Array, series: Ints) -> Calendar:
    """From rows that are sorted by series, then by time."""
    same = np.diff(series) == 0
    if times.dtype.kind != "M":
        return _phased(Calendar("number"), times, same)
    calendar = Calendar("nanosecond", DAY)
    ticks = calendar.ticks(times)
    waits = _waits(ticks, same)
    if not len(waits):
        return calendar
    clocks = np.unique(ticks % DAY)
    if np.quantile(waits, 0.1) >= 20 * HOUR and len(clocks) > 1 and np.any(waits % DAY):
        # Midnights in a zone with summer time are an hour apart in UTC.
        summer = len(clocks) == 2 and np.ptp(clocks) in (HOUR, DAY - HOUR)
        calendar = replace(calendar, clock="round" if summer else "floor")
        ticks = calendar.ticks(times)
        waits = _waits(ticks, same)
    if monthly := _monthly(calendar, pd.DatetimeIndex(np.unique(ticks).astype("M8[ns]")), waits):
        return _phased(monthly, times, same)
    step = _step(waits)
    return _with_slots(replace(calendar, step=step, phase=_mode(ticks % step)), np.unique(ticks))


def _count(count: float, word: str) -> str:
    return word if count == 1 else f"{count:g} {word}s"


def _mode(values: Ints) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _waits(ticks: Ints, same: Array) -> Ints:
    waits = np.diff(ticks)[same]
    return np.asarray(waits[waits > 0])


def _phased(calendar: Calendar, times: Array, same: Array) -> Calendar:
    ticks = calendar.ticks(times)
    step = max(1, int(np.gcd.reduce(_waits(ticks, same))))
    return replace(calendar, step=step, phase=_mode(ticks % step))


def _monthly(calendar: Calendar, dates: pd.DatetimeIndex, waits: Ints) -> Calendar | None:
    monthly = replace(calendar, unit="month")
    days = np.where(dates.is_month_end, MONTH_END, dates.day)
    if dates.day.nunique() == 1:
        days = dates.day.to_numpy()
    distinct = tuple(map(int, np.unique(days)))
    if waits.min() < 25 * DAY:
        twice = len(distinct) == 2 and waits.min() >= 12 * DAY and len(dates) > 4
        return replace(monthly, days=distinct) if twice else None
    if len(distinct) == 1:
        return replace(monthly, days=distinct)
    if not np.any(waits % waits.min()) and waits.min() % WEEK == 0:
        return None
    if np.all(dates.dayofweek < 5) and min(distinct) >= 25:
        return replace(monthly, days=(MONTH_END,), roll="backward")
    if np.all(dates.dayofweek < 5) and max(distinct) <= 5:
        return replace(monthly, roll="forward")
    return replace(monthly, days=(_mode(days),))


def _step(waits: Ints) -> int:
    """The usual wait, if the others are about multiples of it; else what divides them all."""
    usual = int(np.quantile(waits, 0.5, method="lower"))
    for size in UNITS.values():
        if abs(round(usual / size) * size - usual) < 0.05 * usual:
            usual = round(usual / size) * size
            break
    steps = waits / usual
    off = np.abs(steps - np.maximum(1, np.rint(steps)))
    if off.max() <= 0.3 and np.mean(off <= (0.1 if usual < DAY else 0)) >= 0.8:
        return usual
    return int(np.gcd.reduce(waits))


def _with_slots(calendar: Calendar, ticks: Ints) -> Calendar:
    """Weekdays and hours that never occur are not gaps, if the others nearly always do."""
    if DAY % calendar.step or calendar.step < MINUTE:
        return calendar
    steps, per_day = calendar.positions(ticks), DAY // calendar.step
    slots = np.unique(steps % (7 * per_day))
    if np.ptp(steps) < 11 * per_day:
        slots = np.add.outer(np.arange(7) * per_day, np.unique(steps % per_day)).ravel()
    if len(slots) == 7 * per_day or np.ptp(steps) < 2 * per_day:
        return calendar
    masked = replace(calendar, slots=tuple(map(int, slots)))
    return masked if len(ticks) >= 0.75 * (np.ptp(masked.positions(ticks)) + 1) else calendar
