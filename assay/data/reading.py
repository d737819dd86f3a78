"""The one reader: a file to a frame whose cells are as the user typed them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from assay.config.reading import ReadingSettings
from assay.data import workbooks
from assay.data.delimited import Delimited
from assay.data.files import TextFile, explained, format_of
from assay.data.header import TOP_ROWS, find_header, unique_names
from assay.data.lists import read_lists
from assay.data.margins import without_footer
from assay.data.numbers import SEMICOLONS
from assay.data.records import record_tables
from assay.data.text import TEXT, filled, is_string, mask, spell, trimmed, whole
from assay.errors import DataError, some
from assay.exhibits import Note
from assay.limits import check_size

__all__ = ["WARNINGS", "Source", "is_text", "read_batches", "read_lists", "read_table"]

BATCH_BYTES = 2**25
BATCH_CELLS = 2_000_000
LONG_CHUNK = 2000
WARNINGS = "warnings"
"""In a frame's `attrs`: what reading its file has warned of so far, such as rows left out."""
_STRINGS = pd.StringDtype("pyarrow", na_value=np.nan)


def read_table(path: Path, settings: ReadingSettings) -> pd.DataFrame:
    """Text files give text cells, with empty ones missing. Typed formats keep their types."""
    source = Source(path, settings)
    return _with_warnings(source.table(), source)


def read_batches(path: Path, settings: ReadingSettings) -> Iterator[pd.DataFrame]:
    """The rows of `read_table`, a bounded number at a time. There is at least one batch."""
    source = Source(path, settings)
    return (_with_warnings(frame, source) for frame in source.batches())


def _with_warnings(frame: pd.DataFrame, source: "Source") -> pd.DataFrame:
    if warnings := [note.text for note in source.notes if note.warning]:
        frame.attrs[WARNINGS] = warnings
    return frame


def is_text(path: Path) -> bool:
    """Whether a file is delimited text."""
    return format_of(path) == "delimited"


@dataclass
class Source:
    """A file, and what reading it has shown."""

    path: Path
    settings: ReadingSettings
    notes: list[Note] = field(default_factory=list)

    def table(self) -> pd.DataFrame:
        (frame,) = self._frames(streaming=False)
        return self._last(frame)

    def batches(self) -> Iterator[pd.DataFrame]:
        frames = self._frames(streaming=True)
        frame = next(frames)
        for following in frames:
            yield frame
            frame = following
        yield self._last(frame)

    def _last(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame, notes = without_footer(frame)
        self.notes += notes
        return frame

    def _frames(self, streaming: bool) -> Iterator[pd.DataFrame]:
        with explained(self.path):
            match format_of(self.path):
                case "parquet":
                    yield from self._named(self._parquet(streaming), streaming)
                case "workbook":
                    yield self._sheet()
                case "records":
                    text = self._text()
                    if not streaming:
                        text.check_size(1)
                    yield from self._named(record_tables(text), streaming)
                case "delimited":
                    yield from self._delimited(self._text(), streaming)

    def _text(self) -> TextFile:
        text = TextFile.open(self.path)
        self.notes += text.notes
        return text

    def _parquet(self, streaming: bool) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path, pre_buffer=False, buffer_size=2**20) as file:
            about = file.metadata
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            check_size(self.path, columns=len(names))
            if not streaming:
                check_size(self.path, about.num_rows, len(names), size)
            wanted = set(names)
            kept = [at for at, name in enumerate(file.schema_arrow.names) if name in wanted]
            yield file.schema_arrow.empty_table().select(kept)
            for batch in file.iter_batches(min(2**16, 10 * BATCH_CELLS // max(1, len(names)))):
                yield pa.Table.from_batches([batch]).select(kept)

    def _named(self, tables: Iterable[pa.Table], streaming: bool) -> Iterator[pd.DataFrame]:
        for table in self._gathered(tables, streaming):
            if not table.num_columns:
                raise DataError(f"{self.path} is empty.")
            names = self._unique(table.column_names)
            yield _frame([_tidy(column) for column in table.columns], names)

    def _delimited(self, text: TextFile, streaming: bool) -> Iterator[pd.DataFrame]:
        file = Delimited(text, self.settings.header)
        if not streaming:
            text.check_size(len(file.names))
        kept = None
        for table in self._gathered(file.tables(), streaming):
            columns = table.columns
            del table
            for at, column in enumerate(columns):
                columns[at] = _tidy(column)
            if kept is None:
                kept = [at for at, n in enumerate(file.names) if n or filled(columns[at]).any()]
                names = self._unique([file.names[at] for at in kept])
            columns = [columns[at] for at in kept]
            frame = _frame(_data_rows(columns, [file.names[at] for at in kept]), names)
            if file.delimiter == ";":
                frame.attrs[SEMICOLONS] = True
            yield frame
        self.notes += file.notes

    def _sheet(self) -> pd.DataFrame:
        rows, self.notes = workbooks.read_sheet(self.path, self.settings.sheet)
        top = [[spell(cell) or "" for cell in row] for row in rows[:TOP_ROWS]]
        if not any(map(any, top)):
            raise DataError(f"{self.path} is empty.")
        header = find_header(top, self.settings.header)
        self.notes += header.notes
        body = [
            row
            for row in rows[header.start :]
            if row != header.names and any(cell != "" and spell(cell) for cell in row)
        ]
        columns = [_typed([row[at] for row in body]) for at in range(len(header.names))]
        kept = [at for at, name in enumerate(header.names) if name or columns[at].notna().any()]
        names = self._unique([header.names[at] for at in kept])
        return pd.DataFrame({name: columns[at] for name, at in zip(names, kept, strict=True)})

    def _gathered(self, tables: Iterable[pa.Table], streaming: bool) -> Iterator[pa.Table]:
        """Small tables joined into batches, or into one that is held to the limits."""
        held: list[pa.Table] = []
        rows = size = 0
        for table in tables:
            if streaming and (size > BATCH_BYTES or rows * table.num_columns > BATCH_CELLS):
                yield _joined(held)
                rows = size = 0
            held.append(table)
            rows, size = rows + len(table), size + table.get_total_buffer_size()
            # The limit is on the cells, not on the eight bytes that Arrow adds to each.
            check_size(self.path, rows, table.num_columns, size - 8 * rows * table.num_columns)
        yield _joined(held)

    def _unique(self, typed: Sequence[str]) -> list[str]:
        names = unique_names(typed)
        renamed = [new for old, new in zip(typed, names, strict=True) if old.strip() != new]
        if not any(typed):
            text = (
                "The first row looks like data, so the columns are called column_1 and so on. "
                "If it holds their names, use --set header=true."
            )
            notes = [Note(text, warning=True)] if self.settings.header is None else []
        else:
            text = f"Columns with no name or a repeated one are called {some(renamed)}."
            notes = [Note(text)] if renamed else []
        self.notes += [note for note in notes if note not in self.notes]
        return names


def _joined(held: list[pa.Table]) -> pa.Table:
    """Empties `held`, so that the caller can free the table a column at a time."""
    alike = all(table.schema == held[0].schema for table in held)
    table = pa.concat_tables(held or [pa.table({})], promote_options="none" if alike else "default")
    held.clear()
    return table


def _tidy(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type):
        return pa.array([spell(value) for value in column.to_pylist()], TEXT)
    if not is_string(column):
        return whole(column)
    # Joining long chunks would copy the whole table, and short ones are slow to go through.
    column = column.cast(TEXT)
    chunks = column.chunks if len(column) > LONG_CHUNK * column.num_chunks else [whole(column)]
    return pa.chunked_array(map(trimmed, chunks), TEXT)


def _data_rows(columns: list[pa.Array], names: Sequence[str]) -> list[pa.Array]:
    """Without empty rows, and without the header where joined files repeat it."""
    empty, repeated = (np.full(len(columns[0]), flag) for flag in (True, len(names) > 1))
    for column, name in zip(columns, names, strict=True):
        if empty.any():
            empty &= ~filled(column)
        if repeated.any():
            repeated &= mask(pc.equal(column, name)) if name else ~filled(column)
    if (dropped := empty | repeated).any():
        kept = pa.array(~dropped)
        for at, column in enumerate(columns):
            columns[at] = column.filter(kept)
    return columns


def _frame(columns: Sequence[pa.Array], names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(names, map(_for_pandas, columns), strict=True)), copy=False)


def _for_pandas(array: pa.Array) -> Any:
    if array.type == TEXT:
        return _STRINGS.__from_arrow__(array)
    if pa.types.is_floating(array.type) or pa.types.is_timestamp(array.type):
        return array.to_pandas()
    # NumPy would turn whole numbers with gaps into floats, which lose digits.
    return pd.arrays.ArrowExtensionArray(array)


def _typed(cells: list[Any]) -> pd.Series:
    """A column of a sheet, in which every number is a float."""
    cells = [cell.strip() or None if isinstance(cell, str) else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {str}:
        return pd.Series(cells, dtype=_STRINGS)
    if kinds <= {int, float}:
        numbers = pd.Series(cells, dtype=float)
        exact = (numbers.dropna() % 1 == 0).all() and numbers.abs().max() < 2**63
        return numbers.astype("int64[pyarrow]") if exact else numbers
    return pd.Series(cells, dtype="datetime64[us]" if kinds <= {date, datetime} else object)
