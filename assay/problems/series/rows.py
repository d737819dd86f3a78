"""A file's rows as series: which one each belongs to, its time and its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.config import Config
from assay.data.dataset import Dataset
from assay.data.schema import Column, parse_columns
from assay.data.spellings import unified
from assay.errors import DataError, UsageError
from assay.problems.series.calendar import HOUR, Calendar

LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class Rows:
    """Sorted by series, then by time. `ids` has a row for each series: `id`, and its parts."""

    ids: pd.DataFrame
    series: Ints
    times: Array
    values: Floats
    others: pd.DataFrame

    def __getitem__(self, keep: Array) -> "Rows":
        used, series = np.unique(self.series[keep], return_inverse=True)
        ids, others = self.ids.iloc[used].reset_index(drop=True), self.others.iloc[keep]
        return Rows(ids, series, self.times[keep], self.values[keep], others)

    @property
    def bounds(self) -> Ints:
        """Where each series starts, and where the last ends."""
        return np.searchsorted(self.series, np.arange(len(self.ids) + 1))

    def joined(self, other: "Rows") -> "Rows":
        labels = pd.concat([rows.ids.iloc[rows.series] for rows in (self, other)])
        times, values = np.append(self.times, other.times), np.append(self.values, other.values)
        return _sorted(labels, times, values, pd.concat([self.others, other.others]))


@dataclass(frozen=True)
class Keys:
    target: Column
    time: Column | None
    ids: tuple[Column, ...]

    @classmethod
    def of(cls, config: Config, dataset: Dataset) -> "Keys":
        if not config.target:
            raise UsageError(f"{config.problem} needs --target, the column that holds the series.")
        target = dataset.column(config.target, "--target")
        time = dataset.column(config.time, "--time") if config.time else None
        named = (dataset.column(name, "--id") for name in config.id)
        ids = tuple(c if c.role == "category" else Column(c.name, "category") for c in named)
        keys = cls(target, time, ids)
        if len({column.name for column in keys.columns}) < len(keys.columns):
            raise UsageError("--target, --time and --id must name different columns.")
        return keys

    @property
    def columns(self) -> list[Column]:
        return [*self.ids, *filter(None, [self.time]), self.target]

    def rows(self, raw: pd.DataFrame, others: Sequence[Column] = ()) -> Rows:
        """From cells that are text or typed. Without a time column, rows count from 1."""
        return self.parsed(parse_columns(raw, [*self.columns, *others]), raw, others)

    def parsed(self, frame: pd.DataFrame, raw: pd.DataFrame, others: Sequence[Column]) -> Rows:
        """From a `frame` whose columns are parsed already, but for the identifiers."""
        parts = parse_columns(raw, self.ids).reindex(raw.index)
        # A series that training never saw may come in several spellings too.
        merged = {c.name: unified(parts[c.name], c.levels)[0] for c in self.ids if c.levels}
        labels = _labels(pd.DataFrame(dict(parts) | merged, raw.index))
        if self.time:
            times = _times(frame[self.time.name], raw[self.time.name])
        else:
            order = labels.groupby("id", observed=True).cumcount() if self.ids else range(len(raw))
            times = np.asarray(order) + 1
        values = frame[self.target.name].to_numpy(float)
        if len(huge := np.flatnonzero(np.abs(values) > LARGEST_VALUE)):
            raise DataError(
                f"The target {self.target.name!r} is {values[huge[0]]} in row {huge[0] + 1:,}. "
                "Mend the cell or empty it."
            )
        return _sorted(labels, times, values, frame[[column.name for column in others]])


def placed(rows: Rows, calendar: Calendar) -> tuple[Rows, Ints]:
    """The rows and their positions. The hour that repeats when clocks go back is averaged."""
    positions = calendar.positions(calendar.ticks(rows.times))
    repeats = np.flatnonzero((np.diff(positions) == 0) & (np.diff(rows.series) == 0))
    if not len(repeats):
        return rows, positions
    if not _clock_went_back(rows, repeats, calendar):
        first = repeats[0]
        same = rows.times[first] == rows.times[first + 1]
        what = "are for" if same else f"fall in one {calendar.name} at"
        where = place(rows.ids, rows.series[first], rows.times[first])
        raise DataError(
            f"Two rows {what} {where}. If they belong to different series, name the columns that "
            "tell them apart with --id. Otherwise merge them."
        )
    values, keep = rows.values.copy(), np.delete(np.arange(len(positions)), repeats + 1)
    values[repeats] = pd.DataFrame([values[repeats], values[repeats + 1]]).mean()
    return replace(rows, values=values)[keep], positions[keep]


def shifts(rows: Rows, positions: Ints, calendar: Calendar) -> Ints:
    """The ticks by which each series usually lies off the grid."""
    off = pd.Series(calendar.ticks(rows.times) - calendar.ticks_at(positions))
    return np.asarray(off.groupby(rows.series).quantile(0.5, interpolation="lower"), np.int64)


def _clock_went_back(rows: Rows, repeats: Ints, calendar: Calendar) -> bool:
    if calendar.unit != "nanosecond" or calendar.step > HOUR:
        return False
    stamps = pd.DatetimeIndex(rows.times[repeats])
    night = (stamps.dayofweek == 6) & (stamps.hour <= 3) & stamps.month.isin([3, 4, 9, 10, 11])
    per_year = pd.Series(repeats).groupby([rows.series[repeats], stamps.year]).size()
    return bool(night.all() and per_year.max() <= HOUR // calendar.step)


def _labels(parts: pd.DataFrame) -> pd.DataFrame:
    """`id` for each row. Several columns are joined by a slash, and kept as well."""
    for name in parts:
        if len(empty := np.flatnonzero(parts[name].isna())):
            raise DataError(f"--id: {name!r} is empty in row {empty[0] + 1:,}. Fill it in.")
    if parts.shape[1] < 2:
        return parts.set_axis(["id"][: parts.shape[1]], axis=1)
    groups = parts.groupby(list(parts), observed=True, sort=False).ngroup().to_numpy()
    firsts = parts.iloc[np.unique(groups, return_index=True)[1]].to_numpy(object)
    names = ["/".join(re.sub(r"[\\/]", r"\\\g<0>", part) for part in row) for row in firsts]
    parts = parts.rename(columns={"id": "id (part)"})
    return parts.assign(id=pd.Categorical.from_codes(groups, names))


def _sorted(labels: pd.DataFrame, times: Array, values: Floats, others: pd.DataFrame) -> Rows:
    series = pd.factorize(labels["id"])[0] if "id" in labels else np.zeros(len(times), int)
    ids = labels.iloc[np.unique(series, return_index=True)[1]].astype(object)
    order = np.lexsort((times, series))
    return Rows(
        ids.reset_index(drop=True), series[order], times[order], values[order], others.iloc[order]
    )


def _times(parsed: pd.Series, raw: pd.Series) -> Array:
    """Dates or whole numbers. Periods such as 2024Q1 and 202401 become their first day."""
    if parsed.dtype == "category":
        spellings = parsed.cat.categories.str.replace(r"(?<=\d)[ -](?=Q)", "", regex=True)
        dates = pd.to_datetime(spellings, format="mixed", errors="coerce").as_unit("ns")
        numbers = pd.to_numeric(spellings, errors="coerce")
        known = pd.Series(numbers if numbers.notna().all() else dates)
        parsed = known.reindex(parsed.cat.codes)
    bad = (
        parsed.isna() if parsed.dtype.kind == "M" else ~((parsed % 1 == 0) & (parsed.abs() < 1e15))
    )
    if len(rows := np.flatnonzero(bad)):
        cell = raw.iloc[rows[0]]
        raise DataError(
            f"--time: {raw.name!r} is {'empty' if pd.isna(cell) else repr(str(cell))} in row "
            f"{rows[0] + 1:,}. Every row needs a date or a whole number."
        )
    if parsed.dtype.kind == "M":
        return np.asarray(parsed, "datetime64[ns]")
    return _compact_dates(parsed.to_numpy(np.int64))


def _compact_dates(numbers: Ints) -> Array:
    """20240131, 202401 and 202453 are days, months and weeks, or New Year would be a gap."""
    distinct, inverse = np.unique(numbers, return_inverse=True)
    for digits, suffix, layout in ((4, "", "%Y%m%d"), (2, "", "%Y%m"), (2, "-1", "%G%V-%u")):
        years = distinct // 10**digits
        if len(years) and years[0] >= 1800 and years[-1] < 2200:
            dates = pd.to_datetime(
                [f"{n}{suffix}" for n in distinct], format=layout, errors="coerce"
            )
            if dates.notna().all():
                return np.asarray(dates, "datetime64[ns]")[inverse]
    return numbers


def labelled(ids: pd.DataFrame, series: Ints, table: pd.DataFrame) -> pd.DataFrame:
    """`table` between the `id` of each row's series and the columns that it was made of."""
    labels = ids.iloc[series].reset_index(drop=True)
    parts = [name for name in labels if name != "id" and name not in table]
    return pd.concat([labels.filter(["id"]), table.reset_index(drop=True), labels[parts]], axis=1)


def place(ids: pd.DataFrame, series: int, time: object) -> str:
    """A time and, if there are identifiers, its series, for a message."""
    when = str(pd.Index([time])[0]).removesuffix(" 00:00:00")
    return f"{when} in the series {ids['id'][series]!r}" if "id" in ids else when
