"""A table's columns: finding them by name, inferring their roles and parsing new data by them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.config.core import CoreSettings
from assay.config.reading import ReadingSettings
from assay.data.column import Column
from assay.data.dates import Written
from assay.data.header import unique_names
from assay.data.labels import as_text, fold
from assay.data.numbers import SEMICOLONS, thousands_mark
from assay.data.roles import Found, Habits, examine, labelled, unread
from assay.data.text import MISSING, TEXT, holds, is_dated, matches, sample, to_arrow
from assay.errors import DataError, UsageError, some, suggest
from assay.exhibits import Note

__all__ = [
    "MISSING",
    "Column",
    "as_text",
    "find_column",
    "infer_columns",
    "locate_columns",
    "named_as",
    "parse_columns",
    "parse_with_notices",
]

FEW_ROWS = 16
MANY_ROWS = 50_000
MOST_NOTES = 20


def find_column(name: str, names: Iterable[str], setting: str) -> str:
    """The column that a setting means, whatever its letter case."""
    names = list(names)
    for candidate in [name] if name in names else names:
        if fold(str(candidate)) == fold(name):
            return candidate
    raise UsageError(f"{setting}: there is no column {name!r}. {suggest(name, map(str, names))}")


def infer_columns(
    raw: pd.DataFrame, settings: ReadingSettings
) -> tuple[tuple[Column, ...], pd.DataFrame, list[Note]]:
    """Each column's role, the parsed frame, and what the user should know about the reading."""
    roles = {find_column(name, raw, "roles"): role for name, role in settings.roles.items()}
    kept, excluded = set(map(fold, settings.keep)), set(map(fold, settings.exclude))
    cells = dict(raw.items())
    shown = _shown(cells.values())
    told = {"point": ",", "comma": ".", None: None}[settings.decimal]
    dated = shown.filter(pa.array(matches(shown, r"^\d\d?[-/.]\d\d?[-/.]\d{4}\b")))
    order = settings.date_order or Written(dated).proven_order()
    habits = Habits(told or thousands_mark(shown), bool(told), SEMICOLONS in raw.attrs, order)

    time = fold(settings.time or "") if isinstance(settings, CoreSettings) else ""

    def infer(name: str) -> Found:
        try:
            found = examine(name, cells[name], roles.get(name), habits, fold(name) == time)
        except DataError:
            if fold(name) not in excluded:
                raise
            return labelled(name, cells[name], None)
        if found.column.role == "identifier" and fold(name) in kept:
            return examine(name, cells[name], "category", habits)
        return replace(found, notes=[]) if fold(name) in excluded else found

    with ThreadPoolExecutor(min(4, pa.cpu_count())) as threads:
        everything = list(threads.map(infer, cells) if len(raw) > MANY_ROWS else map(infer, cells))
    frame = pd.DataFrame({f.column.name: f.values for f in everything}, raw.index, copy=False)
    notes = sorted((n for found in everything for n in found.notes), key=lambda n: not n.warning)
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [Note(f"And {len(notes) - MOST_NOTES:,} more remarks of these kinds.")]
    return tuple(found.column for found in everything), frame, notes


def locate_columns(raw: pd.DataFrame, columns: Sequence[Column]) -> dict[str, int]:
    """The position in `raw` of each column that it has, whatever the letter case."""
    names, wanted = raw.columns.tolist(), {column.name for column in columns}
    places = {name: at for at, name in enumerate(names)}
    if len(places) < len(names) or not wanted <= places.keys():
        places = {name: at for at, name in enumerate(unique_names(names))}
        loose = {fold(name): at for name, at in reversed(places.items()) if name not in wanted}
        places = {name: loose[fold(name)] for name in wanted if fold(name) in loose} | places
    return {column.name: places[column.name] for column in columns if column.name in places}


def named_as(raw: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """`raw` with its names spelled as those of `columns` are."""
    names = {at: name for name, at in locate_columns(raw, columns).items()}
    return raw.set_axis([names.get(at, name) for at, name in enumerate(raw)], axis=1)


def parse_columns(raw: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """New data read with known types. Order and extra columns do not matter."""
    return parse_with_notices(raw, columns)[0]


def parse_with_notices(
    raw: pd.DataFrame, columns: Sequence[Column]
) -> tuple[pd.DataFrame, Counter[str]]:
    """`parse_columns`, and how many rows held something unreadable, by phrase."""
    places = locate_columns(raw, columns)
    if missing := [column.name for column in columns if column.name not in places]:
        others = [str(name) for at, name in enumerate(raw) if at not in places.values()]
        hint = f" Its other columns are {some(others, 6)}." if others else ""
        raise DataError(f"The data lacks {some(missing)}, which the model needs.{hint}")
    semicolons, notices = SEMICOLONS in raw.attrs, Counter[str]()
    values = {} if semicolons else _plain_values(raw, columns, places)
    cells = {c.name: raw.iloc[:, places[c.name]] for c in columns if values.get(c.name) is None}
    numeric = [cells[c.name] for c in columns if c.role == "number" and c.name in cells]
    thousands = thousands_mark(_shown(numeric)) if numeric else None
    for column in columns:
        if column.name in cells:
            if usual := column.notation:
                grouped = usual.counts and semicolons and holds(_shown([cells[column.name]]), ".")
                mark = thousands or ("." if grouped else usual.thousands)
                column = replace(column, notation=replace(usual, thousands=mark))
            values[column.name] = column.values(cells[column.name])
            notices += _unreadable(column, cells[column.name], values[column.name])
    return pd.DataFrame(values, raw.index, copy=False), notices


def _plain_values(
    raw: pd.DataFrame, columns: Sequence[Column], places: dict[str, int]
) -> dict[str, Any]:
    """The columns of a few rows that need no more than Python. This is what makes one row fast."""
    if not 0 < len(raw) <= FEW_ROWS or any(kind == np.float32 for kind in raw.dtypes.tolist()):
        return {}
    cells = raw.to_numpy(object).T.tolist()
    values = {column.name: column.plain_values(cells[places[column.name]]) for column in columns}
    # One number with a decimal comma bears on how the others are read.
    return {} if any(c.role == "number" and values[c.name] is None for c in columns) else values


def _unreadable(column: Column, cells: pd.Series, values: Any) -> Counter[str]:
    if column.role not in ("number", "date") or np.isfinite(values).all():
        return Counter()
    array, gaps = to_arrow(cells), pd.isna(values)
    mistyped = array.type != TEXT and is_dated(array) != (column.role == "date")
    strays = gaps & cells.notna().to_numpy() if mistyped else unread(array, gaps)
    if strays.sum() > max(FEW_ROWS, (~gaps).sum()):
        raise DataError(
            f"The model needs {column.role}s in {column.name!r}, but it holds "
            f"{some(cells[strays].unique(), 3)}. Check that the columns have the right names."
        )
    where = f"in {column.name!r}, read as missing"
    counts = {f"had something other than a {column.role} {where}": int(strays.sum())}
    return +Counter(counts | {f"had an infinity {where}": int(np.isinf(values).sum())})


def _shown(columns: Iterable[pd.Series]) -> pa.Array:
    """Some text from every column."""
    texts = [cells for cells in columns if cells.dtype.kind in "OU"]
    size = max(20, 20_000 // max(1, len(texts)))
    arrays = (to_arrow(c.iloc[:: 1 + len(c) // size] if len(c) > 5000 else c) for c in texts)
    marked = [sample(a, size) for a in arrays if a.type == TEXT and holds(a, ".,/-")]
    return pa.concat_arrays([pa.array([], TEXT), *marked])
