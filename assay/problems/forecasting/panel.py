"""Series on a full grid of times, and the history that a model sees at any origin."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.algorithms.series.base import History
from assay.arrays import Array, Floats, Ints, Mask
from assay.errors import DataError
from assay.estimators.seasonal import without_spikes
from assay.problems.forecasting.layout import Layout, after_the_end, encoded
from assay.problems.series.rows import Rows, place, placed, shifts

MOST_POINTS = 50_000_000
MOST_FORECASTS = 10_000_000
MOST_HORIZON = 10_000
LONGEST_HISTORY = 3000
SPARSEST = 200
"""Steps of the grid for each row, beyond which the times are taken to be irregular."""


@dataclass(frozen=True, eq=False)
class Series:
    start: int
    """Its first position on the calendar."""
    shift: int
    values: Floats
    """With the gaps filled from the past."""
    observed: Mask
    known: Floats
    """Runs on through the horizon, if the future values were given."""
    lagged: Floats
    attributes: tuple[float, ...]
    zeros: int = 0
    """The missing rows that were read as zeros."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def actual(self) -> Floats:
        return np.where(self.observed, self.values, np.nan)


@dataclass(eq=False)
class Panel:
    layout: Layout
    ids: pd.DataFrame
    series: list[Series]
    ended: Mask
    """The series that stop long before the rest."""
    skipped: Mask
    """Those of them that get no forecast."""
    _first: int = field(init=False)
    _holidays: Floats | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        layout, self._first = self.layout, min(series.start for series in self.series)
        if layout.holidays:
            end = max(series.start + len(series) for series in self.series) + layout.horizon
            times = layout.calendar.times(np.arange(self._first, end))
            self._holidays = layout.holidays.regressors(times, layout.calendar)

    @property
    def alive(self) -> Ints:
        return np.flatnonzero(~self.skipped)

    def name(self, index: int) -> str:
        return str(self.ids["id"][index]) if "id" in self.ids else self.layout.keys.target.name

    def times(self, index: int, start: int, stop: int) -> Array:
        series = self.series[index]
        return self.layout.calendar.times(series.start + np.arange(start, stop), series.shift)

    def lacks_future(self, index: int) -> bool:
        series = self.series[index]
        return bool(self.layout.known) and len(series.known) == len(series)

    def history(self, index: int, origin: int, horizon: int, *, filtered: bool = True) -> History:
        """The first `origin` values of a series. Nothing after them has touched it."""
        series, layout = self.series[index], self.layout
        first, end = (
            max(0, origin - max(LONGEST_HISTORY, 5 * max(layout.seasons))),
            origin + horizon,
        )
        known = series.known[first:end]
        if len(known) < end - first:
            # A regressor that never varies has no effect.
            known = np.zeros((end - first, known.shape[1]))
        if self._holidays is not None:
            offset = series.start - self._first
            known = np.hstack([known, self._holidays[offset + first : offset + end]])
        dates = self.times(index, first, end) if layout.calendar.dated else None
        values, lagged = series.values[first:origin], series.lagged[first:origin]
        history = History(values, horizon, layout.seasons, known, lagged, dates, series.attributes)
        return _filtered(history, layout) if filtered and layout.filter_spikes else history


def build_panel(rows: Rows, layout: Layout) -> Panel:
    rows, positions = placed(rows, layout.calendar)
    future = after_the_end(rows)
    if future.all():
        raise DataError(f"The target {layout.keys.target.name!r} is empty.")
    valued = ~np.isnan(rows.values)
    # Nothing comes before a series' first value, and one with no value at all is no series.
    launched = pd.Series(valued).groupby(rows.series).cummax().to_numpy()
    rows, positions, future = rows[np.flatnonzero(launched)], positions[launched], future[launched]
    bounds = rows.bounds
    starts = positions[bounds[:-1]]
    ends = positions[bounds[:-1] + np.bincount(rows.series, ~future).astype(int) - 1]
    ended, skipped = _ended(layout, starts, ends, np.diff(bounds))
    if layout.zero_gaps and skipped[ended].all():
        ends = np.where(ended, ends, ends.max())
    _check_size(layout, ends - starts + 1, len(positions))
    known, lagged = encoded(rows.others, layout.known), encoded(rows.others, layout.lagged)
    fixed = pd.DataFrame(encoded(rows.others, layout.attributes, one_hot=False))
    attributes = fixed.groupby(rows.series).first().to_numpy()
    series = []
    for index, ((a, b), shift) in enumerate(
        zip(pairwise(bounds), shifts(rows, positions, layout.calendar), strict=True)
    ):
        places, length = positions[a:b] - starts[index], ends[index] - starts[index] + 1
        values = _spread(rows.values[a:b], places, length, 0 if layout.zero_gaps else np.nan)
        ahead = _spread(known[a:b], places, length + layout.horizon)
        series.append(
            Series(
                int(starts[index]),
                int(shift),
                _filled(values, layout.seasons[0]),
                ~np.isnan(values),
                ahead,
                _carried(_spread(lagged[a:b], places, length)),
                tuple(attributes[index]),
                int(length - np.sum(places < length)) if layout.zero_gaps else 0,
            )
        )
    panel = Panel(layout, rows.ids, series, ended, skipped)
    given = any(np.isfinite(series[at].known[len(series[at]) :]).any() for at in panel.alive)
    for index, one in enumerate(series):
        whole = given and not skipped[index] and _has_future(panel, index)
        series[index] = replace(one, known=_carried(one.known if whole else one.known[: len(one)]))
    return panel


def missing_future(panel: Panel, index: int, step: int, name: str) -> DataError:
    length = len(panel.series[index])
    where = place(panel.ids, index, panel.times(index, length + step, length + step + 1)[0])
    return DataError(
        f"The regressor {name!r} has no value for {where}. Give it for all "
        f"{panel.layout.horizon} steps ahead, in rows with an empty target, or train without it."
    )


def _has_future(panel: Panel, index: int) -> bool:
    """Refuses future values that are given only in part."""
    series, columns = panel.series[index], panel.layout.known
    for step, column in np.argwhere(np.isnan(series.known[len(series) :]))[:1]:
        names = [c.name for c in columns for _ in range(max(1, len(c.levels) - 1))]
        raise missing_future(panel, index, step, names[column])
    return True


def _ended(layout: Layout, starts: Ints, ends: Ints, counts: Ints) -> tuple[Mask, Mask]:
    """The series that stop long before the rest, and those of them that are skipped."""
    lengths = ends - starts + 1
    patience = np.maximum(min(layout.horizon, layout.seasons[0]), 3)
    if layout.zero_gaps:
        # A slow seller may go a good while without a sale.
        patience = np.maximum(2 * patience, 8 * lengths / counts)
    late = ends.max() - ends
    ended = late > patience
    if layout.keys.time is None:
        ended[:] = False
    # Series that were lined up at their starts, each on its own clock, say nothing by their ends.
    counted = not layout.calendar.dated and 0 <= layout.calendar.ticks_at(starts)[0] <= 1
    own_clocks = not np.ptp(starts) and (counted or ended.sum() > 10)
    unclear = not layout.zero_gaps and (own_clocks or ended.mean() > 0.5)
    skips = layout.ended == "skip" or (layout.ended == "auto" and not unclear)
    return ended, ended & skips


def _check_size(layout: Layout, lengths: Ints, rows: int) -> None:
    if lengths.sum() > max(MOST_POINTS, rows) or lengths.sum() > max(SPARSEST * rows, 5000):
        raise DataError(
            f"The times are not regular: at one value every {layout.calendar.name}, {rows:,} rows "
            f"would spread over {lengths.sum():,} steps. Look for a mistyped time, or sum the rows "
            "by day or by hour first."
        )
    if layout.horizon > MOST_HORIZON or layout.horizon * len(lengths) > MOST_FORECASTS:
        raise DataError(
            f"--horizon {layout.horizon:,} is too long. The limits are {MOST_HORIZON:,} steps, and "
            f"{MOST_FORECASTS:,} forecasts over all series."
        )


def _spread(cells: Floats, places: Ints, length: int, absent: float = np.nan) -> Floats:
    grid = np.full((length, *cells.shape[1:]), absent, float)
    grid[places[places < length]] = cells[places < length]
    return grid


def _filled(values: Floats, period: int) -> Floats:
    """A gap takes the value one season earlier, moved as the last season moved; or the last."""
    values = values.copy()
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if period == 1 or at < period:
            values[at] = values[at - 1]
            continue
        span = min(period, at - period, 24)
        before = values[at - period - span : at - period]
        moved = float(np.median(values[at - span : at] - before)) if span else 0.0
        recent = values[max(0, at - 2 * period) : at]
        values[at] = min(max(values[at - period] + moved, recent.min()), recent.max())
    return values


def _carried(columns: Floats) -> Floats:
    """Gaps take the last value. Before a column's first value, they take that."""
    if not np.isnan(columns).any():
        return columns
    return np.asarray(pd.DataFrame(columns).ffill().bfill().fillna(0))


def _filtered(history: History, layout: Layout) -> History:
    past = history.known[: len(history.values)]
    usual = past == np.median(past, axis=0) if past.size else past.astype(bool)
    # A promotion or a holiday may do more than its usual effect.
    events = ~np.asarray(usual[:, usual.mean(axis=0) > 0.6].all(axis=1))
    clean = without_spikes(history.net, layout.seasons, events, layout.calendar.per_year)
    changed = clean != history.net
    if not changed.any():
        return history
    mended = np.maximum(clean + history.effects[: len(clean)], history.values.min())
    return replace(history, values=np.where(changed, mended, history.values))
