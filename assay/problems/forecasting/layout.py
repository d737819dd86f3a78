"""How a file is read as series. It is settled in training, and new data is read the same way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Floats, Ints, Mask
from assay.config import Config
from assay.data.dataset import Dataset
from assay.data.inputs import choose_inputs, named
from assay.data.schema import Column
from assay.errors import DataError, UsageError
from assay.estimators.seasonal import has_cycles
from assay.exhibits import Note
from assay.problems.forecasting.holidays import Holidays
from assay.problems.series.calendar import Calendar, infer_calendar
from assay.problems.series.rows import Keys, Rows, placed

DEFAULT_HORIZON = 10
MOST_LEVELS = 24
MOST_REGRESSORS = 100
BUSY_COUNT = 30
"""A series that never falls below this count, and seldom lacks a row, does not drop to zero."""


@dataclass(frozen=True)
class Layout:
    keys: Keys
    calendar: Calendar
    horizon: int
    seasons: tuple[int, ...] = (1,)
    zero_gaps: bool = False
    ended: str = "auto"
    filter_spikes: bool = True
    known: tuple[Column, ...] = ()
    lagged: tuple[Column, ...] = ()
    attributes: tuple[Column, ...] = ()
    holidays: Holidays | None = None

    @property
    def others(self) -> list[Column]:
        return [*self.known, *self.lagged, *self.attributes]


def encoded(frame: pd.DataFrame, columns: Sequence[Column], *, one_hot: bool = True) -> Floats:
    """Numbers as they are, and categories as indicators or as codes. NaN is missing."""
    blocks = [np.empty((len(frame), 0))]
    for column in columns:
        if column.role == "number":
            numbers = frame[column.name].to_numpy(float)[:, None]
            blocks.append(np.where(np.isfinite(numbers), numbers, np.nan))
            continue
        codes = pd.Index(column.levels).get_indexer(frame[column.name].astype(object))[:, None]
        block = codes == np.arange(1, len(column.levels)) if one_hot else codes
        blocks.append(np.where(frame[[column.name]].isna(), np.nan, block))
    return np.hstack(blocks)


def settle(config: Config, dataset: Dataset) -> tuple[Layout, Rows, dict[str, str], list[Note]]:
    """The layout, the rows, the columns left out with the reasons, and what was inferred."""
    keys = Keys.of(config, dataset)
    inputs, excluded = choose_inputs(dataset, config, [column.name for column in keys.columns])
    rows = keys.parsed(dataset.frame, dataset.raw, inputs)
    if np.isnan(rows.values).all():
        raise DataError(f"The target {keys.target.name!r} is empty.")
    calendar = infer_calendar(rows.times, rows.series)
    rows, positions = placed(rows, calendar)
    future, notes = after_the_end(rows), []
    roles = _roles(config, dataset, rows, inputs, future)
    excluded |= {c.name: role for c, role in roles.items() if role not in ("known", "lag", "fixed")}
    known, lagged, fixed = (
        tuple(c for c in inputs if roles[c] == role) for role in ("known", "lag", "fixed")
    )
    spans = pd.Series(positions[~future]).groupby(rows.series[~future]).agg(np.ptp) + 1
    main, *more = config.season or calendar.seasons
    seasons = (main, *(p for p in more if has_cycles(spans.max() * 3 // 4, p) and p != main))
    horizon = config.horizon or int(np.bincount(rows.series, future).max())
    horizon = horizon or (main if main > 1 else DEFAULT_HORIZON)
    if not config.horizon:
        notes.append(Note(f"No --horizon was given, so {horizon} steps are forecast."))
    gaps = 1 - np.sum(~future) / spans.sum()
    zero_gaps = config.gaps == "zero" or (config.gaps == "auto" and _sales(rows.values, gaps))
    holidays = Holidays.of(config.holidays, calendar, rows.times) if config.holidays else None
    layout = Layout(
        keys,
        calendar,
        horizon,
        seasons,
        zero_gaps and keys.time is not None,
        config.ended,
        config.filter_spikes,
        known,
        lagged,
        fixed,
        holidays,
    )
    return layout, rows, excluded, notes


def after_the_end(rows: Rows) -> Mask:
    """The rows that follow their series' last value."""
    order = np.arange(len(rows.values))
    last: Ints = np.full(len(rows.ids), -1)
    valued = ~np.isnan(rows.values)
    np.maximum.at(last, rows.series[valued], order[valued])
    return np.asarray(order > last[rows.series])


def _sales(values: Floats, gaps: float) -> bool:
    """Whether these are counts from which the zeros were left out."""
    counts = values[~np.isnan(values)]
    if counts.min() <= 0 or np.any(counts % 1):
        return False
    return bool(counts.min() <= BUSY_COUNT or gaps > 0.2)


def _roles(
    config: Config, dataset: Dataset, rows: Rows, inputs: Sequence[Column], future: Mask
) -> dict[Column, str]:
    """Each column is `known`, a `lag` or `fixed`, or has a reason to be left out."""
    declared, attributes = named(dataset, config, "known"), named(dataset, config, "attributes")
    roles = {}
    for column in inputs:
        cells = rows.others[column.name]
        varies = cells.groupby(rows.series).nunique().max() > 1
        if column.name in attributes and varies:
            raise DataError(
                f"attributes: {column.name!r} changes within a series. Remove it there."
            )
        if column.role not in ("number", "category"):
            roles[column] = "only numbers and categories serve as regressors"
        elif not varies:
            unlisted = attributes and column.name not in attributes
            roles[column] = "not listed in attributes" if unlisted else "fixed"
        elif len(column.levels) > MOST_LEVELS:
            roles[column] = f"a regressor may have {MOST_LEVELS} categories"
        elif column.name in declared or (not declared and cells[future].notna().any()):
            roles[column] = "known"
        else:
            roles[column] = "lag"
    usable = {column.name for column, role in roles.items() if role in ("known", "fixed")}
    for name in sorted(declared - usable):
        raise UsageError(
            f"known: {name!r} cannot be a regressor. It must be another column than the target, "
            f"time and id, and hold numbers that vary or up to {MOST_LEVELS} categories."
        )
    if sum(role in ("known", "lag") for role in roles.values()) > MOST_REGRESSORS:
        raise DataError(
            f"The data has more than {MOST_REGRESSORS} other columns. Choose some with `include`. "
            "If each column is a series, reshape the file to a row for each series and time."
        )
    return roles
