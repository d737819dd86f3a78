"""Cells of any type as Arrow arrays, and the steps on text that every parser shares."""

import json
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.arrays import Array, Mask

TEXT = pa.large_string()
SAMPLE = 1000
_MISSING = (
    "NA", "N/A", "N.A.", "NaN", "-NaN", "NaT", "<NA>", "Null", "(Null)", "None", "Nil", "Missing",
    "(Blank)", "\\N", "?", "-", "--", "---", "–", "—", ".", "..", "...", "#N/A", "#NA", "#N/A N/A",
    "#NV", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "0000-00-00",
    "0000-00-00 00:00:00",
)  # fmt: skip
MISSING = frozenset(case(word) for word in _MISSING for case in (str, str.lower, str.upper))
"""What stands for a gap among numbers or dates. Among labels these are labels."""


def spell(value: Any) -> str | None:
    """A cell as a text file would hold it, or None if it is empty."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=str)
    if pd.isna(value):
        return None
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def uniform(cells: pd.Series) -> pa.Array | None:
    """The cells in their own type, or None if they have several."""
    if cells.dtype == object:
        # Arrow would cut a time down to its day, or read a number as one, to fit the first cell.
        kinds = set(map(type, cells.dropna().to_numpy()))
        if len(kinds) > 1 and kinds != {int, float}:
            return None
    try:
        array = whole(pa.array(cells, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        return None
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def to_arrow(cells: pd.Series) -> pa.Array:
    """Numbers, booleans and times keep their type. The rest becomes trimmed text."""
    if (array := uniform(cells)) is None:
        return pa.array([_unmistakable(value) for value in cells], TEXT)
    kind = array.type
    if is_string(array) or pa.types.is_null(kind) or pa.types.is_decimal(kind):
        return trimmed(array.cast(TEXT))
    if pa.types.is_duration(kind):
        return pa.array(array.to_pandas().dt.total_seconds())
    if is_numeric(array) or is_dated(array) or pa.types.is_boolean(kind):
        return array
    return pa.array([spell(value) for value in array.to_pylist()], TEXT)


def _unmistakable(value: Any) -> str | None:
    """A typed 1.234 gets a fourth decimal, so that it is never taken for a thousand."""
    text = spell(value)
    return f"{text}0" if text and isinstance(value, float) and text[-4:-3] == "." else text


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.ChunkedArray):
        return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array


def is_string(array: pa.Array) -> bool:
    return array.type in (TEXT, pa.string(), pa.string_view())


def is_numeric(array: pa.Array) -> bool:
    return bool(pa.types.is_integer(array.type) or pa.types.is_floating(array.type))


def is_dated(array: pa.Array) -> bool:
    return bool(pa.types.is_timestamp(array.type) or pa.types.is_date(array.type))


def trimmed(text: pa.Array) -> pa.Array:
    """Without spaces round the cells, and with empty cells missing."""
    offsets, data = _buffers(text)
    # As signed bytes, both white space and all that is not ASCII come before "!".
    if len(data) and data.view(np.int8).min() <= ord(" "):
        text = pc.utf8_trim_whitespace(text)
        offsets, _ = _buffers(text)
    empty = offsets[1:] == offsets[:-1]
    return blanked(text, empty) if (empty & filled(text)).any() else text


def holds(text: pa.Array, characters: str) -> bool:
    """Whether any cell has one of these ASCII characters. Far quicker than a search by cell."""
    data = _buffers(text)[1].tobytes()
    return any(character in data for character in characters.encode())


def _buffers(text: pa.Array) -> tuple[Array, Array]:
    if not len(text):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    return ends, np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]


def filled(array: pa.Array) -> Mask:
    return mask(array.is_valid()) if array.null_count else np.ones(len(array), bool)


def mask(flags: pa.Array) -> Mask:
    flags = flags.fill_null(False) if flags.null_count else flags
    return np.asarray(flags.to_numpy(zero_copy_only=False))


def matches(text: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(text, pattern))


def blanked(text: pa.Array, rows: Mask) -> pa.Array:
    return pc.if_else(pa.array(rows), pa.scalar(None, text.type), text)


def known(text: pa.Array) -> pa.Array:
    """With the spellings of missing made missing."""
    gaps = mask(pc.is_in(text, pa.array(MISSING, TEXT)))
    return blanked(text, gaps) if gaps.any() else text


def sample(array: pa.Array, size: int = SAMPLE) -> pa.Array:
    """Filled cells from all over a column."""
    if len(array) <= size:
        return array.drop_null() if array.null_count else array
    rows = np.flatnonzero(filled(array)) if array.null_count else None
    count = len(array) if rows is None else len(rows)
    picks = np.linspace(0, count - 1, min(size, count)).astype(int)
    return array.take(picks if rows is None else rows[picks])


def cast(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """The cells as `kind`, if Arrow can read every one of them."""
    with suppress(pa.ArrowInvalid):
        # A cast goes on to the end after a failure, and failures are slow.
        if len(text) > SAMPLE:
            text[:50].cast(kind)
        return text.cast(kind)
    return None
