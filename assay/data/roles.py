"""What a column holds, judged from its cells."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.arrays import Array, Floats, Mask
from assay.config.reading import DateOrder, Role
from assay.data.column import Column
from assay.data.dates import Calendar, Written, read_dates
from assay.data.labels import as_text, spelling_groups
from assay.data.numbers import Notation, doubtful, read_numbers, thousands_mark
from assay.data.spellings import describe_merges
from assay.data.text import (
    TEXT,
    cast,
    filled,
    holds,
    is_dated,
    is_numeric,
    known,
    mask,
    matches,
    sample,
    to_arrow,
)
from assay.errors import some
from assay.exhibits import Note
from assay.limits import MOST_CLASSES

STRAY_SHARE = 0.05
FEW_VALUES = 20
LONGEST_NUMBER = 1e15
"""Whole numbers from here on would lose digits as floats."""
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datum|fecha)(?:$|[\W_])|^(?:day|month)$)|Date$")
_KEY_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid|key))$|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Habits:
    """How the file as a whole is written. It decides where a column's own cells do not."""

    thousands: str | None = None
    told: bool = False
    """Whether the user set the decimal mark."""
    semicolons: bool = False
    order: DateOrder | None = None


@dataclass(frozen=True, eq=False)
class Found:
    column: Column
    values: Any
    notes: list[Note]


def examine(
    name: str, cells: pd.Series, role: Role | None, habits: Habits, timed: bool = False
) -> Found:
    """Parse a column in its `role`, or in the one that its cells suggest. `timed` is `--time`."""
    array, forced = to_arrow(cells), role is not None
    found = None
    if role == "number" or (not role and not is_dated(array) and array.type != pa.bool_()):
        found = _numbers(name, array, habits, forced)
    if found and not role and (timed or _DATE_NAME.search(name)) and _are_serials(found.values):
        text = f"{name!r} was read as a spreadsheet's numbers of days. To undo that, use `roles`."
        found = replace(examine(name, cells, "date", habits), notes=[Note(text)])
    elif role == "date" or (not role and (not found or _are_compact_dates(found.values))):
        found = _dates(name, array, habits, forced) or found
    found = found or labelled(name, cells, role)
    return replace(found, column=replace(found.column, gaps=bool(pd.isna(found.values).any())))


def labelled(name: str, cells: pd.Series, role: Role | None) -> Found:
    text = as_text(cells)
    role = role or _label_role(name, text)
    if role != "category":
        return Found(Column(name, role), text.array, [])
    groups = spelling_groups(text)
    column = Column(name, role, tuple(sorted(group[0] for group in groups)))
    merged = [group for group in groups if len(group) > 1]
    notes = [Note(f"In {name!r}, {describe_merges(merged)}.")] if merged else []
    return Found(column, column.values(text), notes)


def _label_role(name: str, text: pd.Series) -> Role:
    labels, count = text.cat.categories, text.count()
    unique = len(labels) >= max(10, 0.95 * count) and 2 * count > len(text)
    if unique and _KEY_NAME.search(name):
        return "identifier"
    shown = labels[:: 1 + len(labels) // 500]
    words = np.mean([len(re.findall(r"\b[^\W\d_]{2,}\b", label)) for label in shown] or [0])
    spaced = np.mean([" " in label or not label.isascii() for label in shown] or [False]) > 0.5
    worded = words >= (1.5 if spaced else 4) and not all("@" in label for label in shown)
    if worded and (unique or len(labels) > min(max(30, count / 2), 250 if words >= 4 else np.inf)):
        return "text"
    return "identifier" if unique else "category"


def _numbers(name: str, array: pa.Array, habits: Habits, forced: bool) -> Found | None:
    notation, notes = Notation(), list[Note]()
    if array.type == TEXT:
        shown = sample(array)
        plain = cast(shown, pa.float64()) is not None
        if not plain and not forced and array.null_count < len(array):
            shown = sample(known(array))
            if np.isnan(read_numbers(shown, notation)).sum() >= len(shown) / 2:
                return None
        if not plain or habits.thousands == "." or habits.semicolons:
            notation, notes = _notation(name, shown, habits)
    values = read_numbers(array, notation)
    strays = unread(array, np.isnan(values))
    if not forced and (_are_codes(array, values, strays) or not _are_few(array, values, strays)):
        return None
    notes += _stray_notes(name, array, strays, "numbers")
    if (infinite := np.isinf(values)).any():
        notes.append(
            Note(f"{name!r} is infinite in {_rows(infinite)}, which counts as a gap.", True)
        )
    notation = _for_new_data(notation, array, values, habits)
    return Found(Column(name, "number", notation=notation), values, notes)


def _notation(name: str, shown: pa.Array, habits: Habits) -> tuple[Notation, list[Note]]:
    thousands, notes = thousands_mark(shown) or habits.thousands, []
    if not thousands and (open_ := doubtful(shown, ".," if habits.semicolons else ",")).any():
        example = shown.filter(pa.array(open_))[0].as_py()
        mark = "," if "," in example else "."
        # Decimals that always have three places would give 12 its three places too.
        grouped = matches(shown, r"^[^.,]*$").any() or not habits.semicolons
        thousands = mark if grouped else ",.".replace(mark, "")
        meaning = "thousands" if grouped else "decimals"
        other = "comma" if thousands == "," else "point"
        text = f"In {name!r}, {example!r} was read with {mark!r} marking {meaning}."
        notes.append(Note(f"{text} If that is wrong, use --set decimal={other}.", warning=True))
    return Notation(thousands or ","), notes


def _for_new_data(notation: Notation, array: pa.Array, values: Floats, habits: Habits) -> Notation:
    """The size of the values tells how to read marks and signs that training never saw."""
    sizes = np.abs(values[:: 1 + len(values) // 20_000])
    largest, thousands = np.fmax.reduce(np.abs(values), initial=0), notation.thousands
    used = array.type == TEXT and largest >= 1000 and holds(array, thousands)
    if not (habits.told or used or (thousands == "," and largest >= 100)):
        thousands = ""
    in_points = (sizes > 1).sum() > (sizes > 0).sum() / 2
    percent = 1.0 if in_points and not (array.type == TEXT and holds(array, "%")) else 100.0
    counts = bool(largest >= 1000 and not (sizes[np.isfinite(sizes)] % 1).any())
    return Notation(thousands, percent, counts, _spellings(array, values, notation))


def _spellings(array: pa.Array, values: Floats, notation: Notation) -> tuple[str, ...]:
    """The commonest way in which each value is written, unless all are written plainly."""
    if array.type != TEXT or len(np.unique(values[: 2 * MOST_CLASSES])) > MOST_CLASSES:
        return ()
    if not holds(array, ".,+%$"):
        return ()
    counted = array.value_counts()
    if len(counted) > min(MOST_CLASSES, max(FEW_VALUES, 0.6 * len(array))):
        return ()
    written = counted.field(0).take(np.argsort(-counted.field(1).to_numpy(), kind="stable"))
    numbers, first = np.unique(read_numbers(written, notation), return_index=True)
    return tuple(written.take(first[~np.isnan(numbers)]).to_pylist())


def _are_codes(array: pa.Array, values: Floats, strays: Mask) -> bool:
    """Whole numbers that have leading zeros, too many digits, or many neighbours like C536."""
    if pa.types.is_floating(array.type) or (np.rint(values) != values)[np.isfinite(values)].any():
        return False
    long = np.abs(values) >= LONGEST_NUMBER
    if is_numeric(array):
        return bool(long.any())
    suspects = array.filter(pa.array(long | mask(pc.starts_with(array, "0")))).unique()
    if any(len(cell) > 1 and cell.isdecimal() for cell in suspects[:1000].to_pylist()):
        return True
    if strays.sum() < max(5, 0.005 * len(values)):
        return False
    lettered = matches(array.filter(pa.array(strays)).unique(), r"^\S*\d\S*$").sum()
    return bool(lettered > 10 or (lettered and len(pd.unique(values)) <= FEW_VALUES))


def _are_few(array: pa.Array, values: Array, strays: Mask) -> bool:
    """Whether the cells that could not be read are exceptions."""
    count = int(strays.sum())
    if not count:
        return True
    share = count / (count + pd.notna(values).sum())
    if share <= STRAY_SHARE or (count <= 3 and share <= 0.2):
        return True
    words = len(array.filter(pa.array(strays)).unique())
    return bool(share < 0.5 and words <= 5 and len(pd.unique(values)) > FEW_VALUES)


def _are_compact_dates(values: Floats) -> bool:
    """Such as 20240131."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return bool(1900_01_01 <= low < high <= 2100_12_31)


def _are_serials(values: Floats) -> bool:
    """Days from 1970 to 2050, as a spreadsheet counts them. A fraction is the time of day."""
    days = values[~np.isnan(values)]
    return bool(len(days) and days.min() >= 25_569 and days.max() < 55_154)


def _dates(name: str, array: pa.Array, habits: Habits, forced: bool) -> Found | None:
    order = None
    if not is_dated(array):
        if array.type != TEXT:
            array = pa.array(as_text(array.to_pandas()).astype(object), TEXT, from_pandas=True)
        shown = sample(known(array))
        if not forced and (not holds(shown, "0123456789") or Written(shown).share <= 0.5):
            return None
        order = habits.order
        if cast(shown, pa.timestamp("us")) is None:
            written = Written(known(array))
            order = written.proven_order() or order or written.customary_order(monthly=True)
    values = read_dates(array, Calendar(order, local=True), name)
    dated = values[~np.isnat(values)]
    local = bool((dated == dated.astype("datetime64[D]")).all())
    calendar = Calendar(order, bool((dated == dated.astype("datetime64[M]")).all()), local)
    if not local:
        values = read_dates(array, calendar, name)
    strays = unread(array, np.isnat(values))
    if not forced and not _are_few(array, values, strays):
        return None
    notes = _stray_notes(name, array, strays, "dates")
    if order and not habits.order:
        notes.append(Note(f"The dates in {name!r} were read in the order {order} (date_order)."))
    return Found(Column(name, "date", calendar=calendar), values, notes)


def unread(array: pa.Array, gaps: Mask) -> Mask:
    """The `gaps` of a parsed column at which something was written, other than a word for gap."""
    if array.type != TEXT:
        return np.zeros(len(gaps), bool)
    strays = gaps & filled(array)
    if strays.any():
        strays[strays] = filled(known(array.filter(pa.array(strays))))
    return strays


def _stray_notes(name: str, array: pa.Array, strays: Mask, kind: str) -> list[Note]:
    if not strays.any():
        return []
    words = some(array.filter(pa.array(strays)).unique().to_pylist(), 5)
    text = (
        f"{name!r} holds {kind}, but {words} in {_rows(strays)}: read as missing. "
        "Mend the cells, or make the column a category under `roles`."
    )
    return [Note(text, warning=True)]


def _rows(rows: Mask) -> str:
    places = np.flatnonzero(rows) + 1
    more = f" and {len(places) - 10:,} more" if len(places) > 10 else ""
    return f"data row{'s' * (len(places) > 1)} {', '.join(map(str, places[:10]))}{more}"
