"""The one writer of the tables that users open."""

import csv
import errno
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from assay.data.files import format_of, suffix_of
from assay.data.numbers import WITH_COMMA, WITH_POINT
from assay.data.text import TEXT, holds, is_numeric, is_string, matches, spell, uniform, whole
from assay.errors import AssayError, UsageError

DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": ",", "": ","}
ROWS_AT_ONCE = 250_000
_FORMULA = r"^\s*[-+=@\x{ff0b}\x{ff0d}\x{ff1d}\x{ff20}]|^[\t\r]"
_HARMLESS = rf"{WITH_POINT}|{WITH_COMMA}|^[-+]+$"


def write_table(batches: Iterable[pd.DataFrame], path: Path) -> int:
    """Write CSV or Parquet, by the file's suffix, and return the number of rows.

    An earlier file stays as it was until the new one is whole.
    """
    suffix = suffix_of(path) if path.suffix.lower() == ".gz" else path.suffix.lower()
    parquet = format_of(path) == "parquet" and suffix == path.suffix.lower()
    if not parquet and suffix not in DELIMITERS:
        raise UsageError(f"Cannot write {path}: the name must end in .csv, .tsv or .parquet.")
    try:
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise UsageError(f"Cannot write {path}: it is a folder, a device or read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as scratch:
            draft, tables = Path(scratch, path.name.lower()), _tables(batches)
            rows = _parquet(tables, draft) if parquet else _csv(tables, draft, DELIMITERS[suffix])
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        reason = os.strerror(error.errno) if error.errno else error
        raise (AssayError if full else UsageError)(f"Cannot write {path}: {reason}.") from None
    return rows


def _tables(batches: Iterable[pd.DataFrame]) -> Iterator[pa.Table]:
    for frame in batches:
        for start in range(0, max(1, len(frame)), ROWS_AT_ONCE):
            part = frame.iloc[start : start + ROWS_AT_ONCE]
            yield pa.table([_array(cells) for _, cells in part.items()], list(map(str, part)))


def _array(cells: pd.Series) -> pa.Array:
    if (array := uniform(cells)) is None:
        return pa.array([spell(cell) for cell in cells], TEXT)
    return array.cast(TEXT) if is_string(array) or pa.types.is_null(array.type) else array


def _parquet(tables: Iterator[pa.Table], path: Path) -> int:
    first, rows = next(tables, pa.table({})), 0
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
            rows += len(table)
    return rows


def _csv(tables: Iterator[pa.Table], path: Path, delimiter: str) -> int:
    first, rows = next(tables, pa.table({})), 0
    header = io.StringIO()
    names = _defused(pa.array(first.column_names, TEXT)).to_pylist()
    csv.writer(header, delimiter=delimiter).writerow(names)
    with pa.output_stream(path) as stream:
        stream.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
        for table in chain([first], tables):
            columns = [_written(whole(column)) for column in table.columns]
            if len(columns) == 1 and columns[0].null_count:
                # An empty line would not be read as a row.
                columns, quoted = [columns[0].cast(TEXT).fill_null("")], True
            else:
                quoted = any(c.type == TEXT and holds(c, '",;\t\r\n') for c in columns)
            options = pyarrow.csv.WriteOptions(
                include_header=False,
                delimiter=delimiter,
                quoting_style="needed" if quoted else "none",
            )
            pyarrow.csv.write_csv(pa.table(columns, table.column_names), stream, options)
            rows += len(table)
    return rows


def _written(array: pa.Array) -> pa.Array:
    if is_numeric(array):
        return array
    if pa.types.is_boolean(array.type):
        return pc.if_else(array, "True", "False").cast(TEXT)
    if pa.types.is_timestamp(array.type):
        for coarse in [pa.timestamp("s", array.type.tz)] + [pa.date32()] * (not array.type.tz):
            rounded = array.cast(coarse, safe=False)
            array = rounded if rounded.cast(array.type).equals(array) else array
        return array.cast(TEXT)
    if array.type != TEXT:
        array = pa.array([spell(cell) for cell in array.to_pylist()], TEXT)
    return _defused(array)


def _defused(text: pa.Array) -> pa.Array:
    """An apostrophe before what a spreadsheet would run as a formula makes it text."""
    risky = matches(text, _FORMULA)
    if not risky.any():
        return text
    risky &= ~matches(text, _HARMLESS)
    return pc.if_else(pa.array(risky), pc.utf8_replace_slice(text, 0, 0, "'"), text)
