"""Columns of dates and times, in any usual spelling."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assay.arrays import Array, Floats, Mask
from assay.config.reading import DateOrder
from assay.data.days import ORDERS, SPREADSHEET_DAY_ZERO, possible_days
from assay.data.text import TEXT, blanked, cast, holds, is_dated, known, matches
from assay.errors import DataError

FIRST_YEAR, LAST_YEAR = 1678, 2261
"""What datetime64[ns] can hold. Placeholders such as 9999-12-31 are gaps."""
_STAMP = (
    r"(?s)^(?P<day>.*?)(?:(?:t|,? +|,? at |[:_])(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:\.\d+)?))?\pZ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|[a-z]{2,3}t)?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<year> \d{4})?)?$"
)
_SERIAL = r"^\d{5}([.,]\d+)?$"
_MICROSECONDS = pa.timestamp("us")


@dataclass(frozen=True)
class Calendar:
    """What training showed about the dates that could be read in two ways."""

    order: DateOrder | None = None
    monthly: bool = False
    """Every date was the first of a month."""
    local: bool = False
    """Every time was a midnight in its own zone, so zones are dropped and not turned to UTC."""


def read_dates(cells: pa.Array, calendar: Calendar, name: str) -> Array:
    """Naive datetime64[ns], with NaT where a cell is empty or no date."""
    if is_dated(cells):
        if calendar.local and getattr(cells.type, "tz", None):
            cells = pc.local_timestamp(cells)
        return _in_range(cells.to_numpy(zero_copy_only=False))
    text = known(cells.cast(TEXT))
    stamps = cast(text, _MICROSECONDS)
    if stamps is None and not calendar.local:
        stamps = cast(text, pa.timestamp("us", "UTC"))
    if stamps is None and holds(text, ".,") and matches(text.drop_null(), _SERIAL).all():
        days = pc.replace_substring(text, ",", ".").cast(pa.float64())
        seconds = np.rint(days.to_numpy(zero_copy_only=False) * 86_400).astype("timedelta64[s]")
        return _in_range(np.datetime64(SPREADSHEET_DAY_ZERO) + seconds)
    if stamps is not None:
        return _in_range(stamps.to_numpy(zero_copy_only=False))
    return Written(text).stamps(calendar, name)


class Written:
    """A column of text taken apart into days, of which there are few, and times of day."""

    def __init__(self, text: pa.Array) -> None:
        self._cells = text.dictionary_encode()
        self._parts = pc.extract_regex(pc.utf8_lower(self._cells.dictionary), _STAMP)
        days = pc.binary_join_element_wise(
            self._parts.field("day"), self._parts.field("year"), pa.scalar("", TEXT)
        ).dictionary_encode()
        self._day_of_cell, self._days = days.indices.to_numpy(), days.dictionary
        options = [possible_days(day) for day in self._days.to_pylist()]
        self._options = np.array(options, "datetime64[D]").reshape(-1, len(ORDERS))
        self._valid = ~np.isnat(self._options)

    @property
    def share(self) -> float:
        """How many of the filled cells are dates. A bare number is none."""
        dated = self._valid.any(axis=1) & ~matches(self._days, r"^\d{1,6}$")
        rows = dated[self._day_of_cell][self._cells.indices.drop_null().to_numpy()]
        return float(rows.mean()) if len(rows) else 0.0

    def proven_order(self) -> DateOrder | None:
        """The order of day and month, if days past the twelfth show it."""
        day_first, month_first = self._valid[:, 0], self._valid[:, 1]
        by_day, by_month = (day_first & ~month_first).sum(), (month_first & ~day_first).sum()
        if self._may_start_with_year():
            return "ymd" if (self._valid[:, 2] & ~day_first & ~month_first).any() else None
        return "dmy" if by_day > 10 * by_month else "mdy" if by_month > 10 * by_day else None

    def customary_order(self, monthly: bool) -> DateOrder | None:
        """The order that gives the first days of months, or the one that points imply."""
        doubtful = self._doubtful()
        if not doubtful.any():
            return None
        for order, days in zip(ORDERS, self._options[doubtful].T, strict=True):
            if monthly and (days == days.astype("datetime64[M]")).all():
                return order
        return "dmy" if matches(self._days, r"^\d+\.")[doubtful].all() else None

    def stamps(self, calendar: Calendar, name: str) -> Array:
        order = self.proven_order() or calendar.order or self.customary_order(calendar.monthly)
        if not order and (doubtful := self._doubtful()).any():
            raise DataError(
                f"In {name!r}, day and month cannot be told apart: "
                f"{self._days[int(doubtful.argmax())].as_py()!r} can be read in two ways. Write "
                "the dates as YYYY-MM-DD, or run with --set date_order=dmy (day first), mdy or ymd."
            )
        days = self._options[:, ORDERS.index(order or "dmy")]
        for other in self._options.T[:2]:
            days = np.where(np.isnat(days), other, days)
        clock = np.rint(self._seconds(calendar.local) * 1e6).astype("timedelta64[us]")
        stamps = np.append(_in_range(days[self._day_of_cell] + clock), np.datetime64("NaT", "ns"))
        return np.asarray(stamps[self._cells.indices.fill_null(-1).to_numpy()])

    def _may_start_with_year(self) -> bool:
        """Most of dd/mm/yy is also valid as yy/mm/dd, but is then strewn over decades."""
        counts = self._valid.sum(axis=0)
        if not counts[2] or counts[2] < counts.max():
            return False
        spans = [
            np.ptp(days[valid]) for days, valid in zip(self._options.T, self._valid.T, strict=True)
            if valid.sum() == counts[2]
        ]  # fmt: skip
        return all(span > spans[-1] for span in spans[:-1])

    def _doubtful(self) -> Mask:
        options = self._options[:, : 3 if self._may_start_with_year() else 2]
        return np.asarray(np.fmin.reduce(options, axis=1) < np.fmax.reduce(options, axis=1))

    def _seconds(self, local: bool) -> Floats:
        hour, half = self._number("hour"), self._parts.field("half")
        hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "p"), hour)
        east = np.where(matches(self._parts.field("sign"), "-"), -1, 1)
        zone = 0 if local else east * (60 * self._number("hours") + self._number("minutes"))
        return np.asarray(60 * (60 * hour + self._number("minute") - zone) + self._number("second"))

    def _number(self, part: str) -> Floats:
        text = self._parts.field(part)
        numbers = blanked(text, pc.binary_length(text).to_numpy() == 0).cast(pa.float64())
        return np.asarray(numbers.fill_null(0).to_numpy())


def _in_range(stamps: Array) -> Array:
    days = stamps.astype("datetime64[D]")
    inside = (days >= np.datetime64(f"{FIRST_YEAR}")) & (days < np.datetime64(f"{LAST_YEAR + 1}"))
    # Cut to microseconds, which is all that some formats keep.
    kept = np.where(inside, stamps.astype("datetime64[us]"), np.datetime64("NaT", "us"))
    return kept.astype("datetime64[ns]")
