"""Data given to a model after training: newer history, future regressors, or both."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Ints
from assay.data.schema import Column
from assay.errors import DataError, some
from assay.problems.series.calendar import Calendar
from assay.problems.series.rows import Keys, Rows, place

LONGEST_BREAK = 0.5
"""Of the stored history's length, the longest gap across which new rows still continue it."""


def continued(
    stored: Rows,
    raw: pd.DataFrame,
    keys: Keys,
    calendar: Calendar,
    others: Sequence[Column] = (),
    needed: Sequence[Column] = (),
) -> Rows:
    """The rows of `raw`, each series after as much of its stored history as comes before them."""
    valued = keys.target.name in raw
    wanted = [*keys.columns[:-1], *(needed or [keys.target])]
    if missing := [column.name for column in wanted if column.name not in raw]:
        raise DataError(f"The data lacks {some(missing)}, which the model needs.")
    if raw.empty:
        raise DataError("The data has no rows. To forecast from the training data, give none.")
    absent = [column.name for column in [keys.target, *others] if column.name not in raw]
    given = keys.rows(raw.reset_index(drop=True).reindex(columns=[*raw, *absent]), others)
    if (given.times.dtype.kind == "M") != calendar.dated:
        kind = "dates" if calendar.dated else "whole numbers"
        raise DataError(f"The times must be {kind}, as they were in training.")
    match = np.zeros(1, int)
    if keys.ids:
        match = pd.Index(stored.ids["id"]).get_indexer(given.ids["id"])
    if keys.time is None:
        if valued and not np.isnan(given.values).all():
            return given
        ends = pd.Series(stored.times).where(~np.isnan(stored.values)).groupby(stored.series).max()
        times = given.times + ends.reindex(match).fillna(0).to_numpy(int)[given.series]
        given = Rows(given.ids, given.series, times, given.values, given.others)
    return _joined(stored, given, match, calendar)


def _joined(stored: Rows, given: Rows, match: Ints, calendar: Calendar) -> Rows:
    old, new = (calendar.positions(calendar.ticks(rows.times)) for rows in (stored, given))
    first, last = np.full(len(stored.ids), -np.inf), np.full(len(stored.ids), np.inf)
    first[match[match >= 0]] = new[given.bounds[:-1]][match >= 0]
    last[match[match >= 0]] = new[given.bounds[1:] - 1][match >= 0]
    starts, ends = old[stored.bounds[:-1]], old[stored.bounds[1:] - 1]
    near = first - ends <= 1 + LONGEST_BREAK * (ends - starts)
    before = (old < first[stored.series]) & near[stored.series]
    planned = (old > last[stored.series]) & np.isnan(stored.values)
    rows = stored[np.flatnonzero(before | planned)].joined(given)
    for series in np.flatnonzero(np.bincount(rows.series, ~np.isnan(rows.values)) == 0)[:1]:
        where = place(rows.ids, series, rows.times[rows.bounds[series]])
        raise DataError(f"There is no history before {where}. Give rows that have a target.")
    return rows
