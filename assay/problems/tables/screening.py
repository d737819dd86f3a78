"""Columns that give the target away, and signs that rows are not independent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from assay.arrays import Array, Ints
from assay.data.engineering import bins_of, explained
from assay.data.schema import Column
from assay.exhibits import Note

MOST_ROWS = 4000
FEWEST_ROWS = 20
COPY = 0.995
SUSPICIOUS = 0.9
ID_NAME = re.compile(r"(^|[^A-Za-z])id$|Id$|ID$")
OWNER_NAME = re.compile(r"customer|client|patient|user|account|subject", re.I)
TIME_NAME = re.compile(r"date|time|year|month|week|period", re.I)


@dataclass
class Screening:
    copies: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def screen(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    y: Array,
    rows: Ints,
    keep: set[str],
    classes: bool,
) -> Screening:
    """Look at each column by itself, on the training `rows`."""
    found = Screening()
    rows = np.random.default_rng(0).permutation(rows)[:MOST_ROWS]
    y = y[rows]
    if len(rows) < FEWEST_ROWS or np.ptp(y) == 0:
        return found
    for column in columns:
        values = _ordinal(frame[column.name])[rows]
        ordered = column.role in ("number", "date")
        strength = _strength(values, y, ordered, classes)
        if strength < SUSPICIOUS or column.name in keep:
            continue
        if len(columns) > len(found.copies) + 1 and _is_copy(values, y, strength, ordered, classes):
            found.copies[column.name] = "a copy of the target; list it under `keep` to use it"
        else:
            text = (
                f"{column.name!r} alone almost determines the target. If it is not known when "
                "you predict, exclude it."
            )
            found.notes.append(Note(text, warning=True))
    return found


def strongest(
    frame: pd.DataFrame, columns: Sequence[Column], y: Array, classes: bool
) -> list[Column]:
    """The columns in order of how much each says of the target by itself."""
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
    target = y[rows, None] == np.unique(y[rows])[:20] if classes else y[rows, None]
    target = target - target.mean(axis=0)
    return sorted(columns, key=lambda c: -explained(bins_of(_ordinal(frame[c.name])[rows]), target))


def dependence(
    frame: pd.DataFrame, columns: Sequence[Column], y: Array, classes: bool
) -> list[Note]:
    """Warnings for a table that is split by row, though it looks grouped or in time order."""
    hints = []
    if grouped := next((c for c in columns if _looks_grouped(c, frame[c.name], y, classes)), None):
        hints.append(
            f"Rows that share a {grouped.name!r} fall on both sides of the split. "
            f"For a score on new ones, add --id {grouped.name}."
        )
    if timed := next((c for c in columns if _looks_timed(c, frame[c.name], y, classes)), None):
        hints.append(
            f"The rows follow {timed.name!r} but were split at random, which flatters a score. "
            f"For a score on later rows, add --time {timed.name}."
        )
    return [Note(hint, warning=True) for hint in hints]


def _ordinal(values: pd.Series) -> Array:
    """Values that sort: missing ones come last, and are equal to each other."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return np.asarray(values.array.codes, float)
    numbers = values.to_numpy()
    return np.where(pd.isna(numbers), np.inf, numbers.astype(float))


def _strength(values: Array, y: Array, ordered: bool, classes: bool) -> float:
    """About the share of the target's variation that some function of `values` explains.

    Sorted by a column that determines the target, neighbouring rows have the same target.
    """
    order = np.argsort(values, kind="stable")
    values, y = values[order], y[order]
    pairs = np.full(len(y) - 1, True) if ordered else values[1:] == values[:-1]
    if pairs.mean() < 0.4:
        return 0.0
    if not classes:
        return float(1 - np.mean(np.diff(y)[pairs] ** 2) / (2 * y.var()))
    shares = np.bincount(y) / len(y)
    if len(y) * (1 - shares.max()) < 5:
        return 0.0
    borders = np.count_nonzero(shares) - 1 if ordered else 0
    changes = max(0, int((np.diff(y)[pairs] != 0).sum()) - borders)
    return float(1 - changes / pairs.sum() / (1 - shares @ shares))


def _is_copy(values: Array, y: Array, strength: float, ordered: bool, classes: bool) -> bool:
    """An honest cause can be strong too, so a copy must also run both ways."""
    if not classes and ordered:
        known = np.isfinite(values)
        ranks = pd.DataFrame({"x": values[known], "y": y[known]}).rank()
        return bool(abs(ranks.x.corr(ranks.y)) > 0.9995)
    if not ordered or strength < COPY:
        return strength >= COPY
    each = pd.Series(values).groupby(y)
    if (each.nunique() == 1).any():
        return True
    return bool(np.isfinite(values).all() and each.transform("mean").var() > 0.98 * values.var())


def _looks_grouped(column: Column, values: pd.Series, y: Array, classes: bool) -> bool:
    named = ID_NAME.search(column.name) or OWNER_NAME.fullmatch(column.name)
    if column.role not in ("category", "identifier") and not (named and column.role == "number"):
        return False
    levels = values.nunique()
    if not FEWEST_ROWS <= levels <= values.count() / 1.5:
        return False
    if named or OWNER_NAME.search(column.name):
        return True
    many = levels > len(values) / 30
    return bool(many and np.ptp(y) and _strength(_ordinal(values), y, False, classes) > 0.5)


def _looks_timed(column: Column, values: pd.Series, y: Array, classes: bool) -> bool:
    if column.role != "date" and not (column.role == "number" and TIME_NAME.search(column.name)):
        return False
    values, y = values.dropna(), y[values.notna()]
    if values.nunique() < 3 or not np.ptp(y):
        return False
    if values.is_monotonic_increasing or values.is_monotonic_decreasing:
        return True
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
    return column.role == "date" and _strength(_ordinal(values)[rows], y[rows], True, classes) > 0.2
