"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from assay.data.files import TextFile, unpacked
from assay.data.header import TOP_ROWS, find_header, is_figure
from assay.data.text import TEXT
from assay.errors import DataError, some
from assay.exhibits import Note
from assay.limits import MOST_ROW_BYTES, check_size

DELIMITERS = "\t;|,"
"""In order of preference: a file with tabs or semicolons often has commas too."""
ONE_COLUMN = "\x1f"
SPACED_CELLS = 500_000
_REMARK = re.compile(r"#|```|.*[^\W\d]{2}.*[ :]|.* [^\W\d]{2}")


class Delimited:
    def __init__(self, file: TextFile, named: bool | None) -> None:
        self.file, self.delimiter = file, _delimiter(file.top)
        rows, ends = _top_rows(file.top, self.delimiter)
        if not any(cell.strip(DELIMITERS) for row in rows for cell in row):
            raise DataError(f"{file.path} is empty.")
        check_size(file.path, columns=max(map(len, rows)))
        header = find_header(rows, named)
        self._skipped = ends[header.start - 1] if header.start else 0
        body = [row for row in rows[header.start :] if any(row)]
        self._has_rows = bool(body) or len(rows) == TOP_ROWS or not file.short
        self.names = _fitted(header.names, body)
        self._header = header
        self._spaced = (
            f'{self.delimiter} "' in file.top
            and rows != _top_rows(file.top, self.delimiter, spaced=False)[0]
        )
        self._remarks: list[str] = []
        self._fault: str | None = None

    @property
    def notes(self) -> list[Note]:
        text = f"Left out lines that are not rows of the table: {some(self._remarks, 3)}."
        return [*self._header.notes, *([Note(text, warning=True)] if self._remarks else [])]

    def tables(self) -> Iterator[pa.Table]:
        """The cells as text, a block of the file at a time."""
        keys = [str(at) for at in range(len(self.names))]
        schema = pa.schema([(key, TEXT) for key in keys])
        if not self._has_rows:
            yield schema.empty_table()
            return
        if self._spaced:
            rows = self._spaced_rows()
            while block := list(islice(rows, 1 + SPACED_CELLS // len(keys))):
                yield pa.table(list(zip(*block, strict=True)), schema=schema)
            return
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=MOST_ROW_BYTES,
            skip_rows=self._skipped,
            column_names=keys,
            encoding=self.file.encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=self._odd_row
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True
        )
        try:
            with unpacked(self.file.path) as stream:
                for batch in pyarrow.csv.open_csv(stream, reading, parsing, converting):
                    self._check_quotes(batch)
                    yield pa.Table.from_batches([batch])
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):
                self._fault = (
                    f"a row is longer than {MOST_ROW_BYTES:,} bytes. Is a quote left open?"
                )
            if self._fault:
                raise DataError(f"In {self.file.path}, {self._fault}") from None
            raise

    def _spaced_rows(self) -> Iterator[list[str]]:
        """Arrow takes a quote that follows a space for part of the value."""
        with self.file.lines() as lines:
            wanted, width = islice(lines, self._skipped, None), len(self.names)
            reader = csv.reader(
                wanted, delimiter=self.delimiter, skipinitialspace=True, strict=True
            )
            try:
                for row in reader:
                    if len(row) == width:
                        yield row
                        continue
                    number, text = self._skipped + reader.line_num, self.delimiter.join(row)
                    if (
                        self._odd_row(pyarrow.csv.InvalidRow(width, len(row), number, text))
                        != "skip"
                    ):
                        raise DataError(f"In {self.file.path}, {self._fault}")
            except csv.Error:
                raise DataError(
                    f"In {self.file.path}, a quote is left open or misplaced by line "
                    f"{self._skipped + reader.line_num}. Close or remove it."
                ) from None

    def _odd_row(self, row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f' \t\x1a"{self.delimiter}'):
            return "skip"
        if row.actual_columns == 1 and _REMARK.match(row.text) and "\n" not in row.text:
            self._remarks.append(row.text[:60])
            return "skip"
        advice = (
            "The file may be cut short, or a quote left open."
            if row.actual_columns < row.expected_columns
            else f"Put quotes round a value that holds {self.delimiter!r}."
        )
        self._fault = (
            f"row {row.number} has {row.actual_columns} cells where the header has "
            f"{row.expected_columns}: {row.text[:60]!r}. {advice}"
        )
        return "error"

    def _check_quotes(self, batch: pa.RecordBatch) -> None:
        """Arrow lets a quote that is never closed swallow the rest of the file."""
        last = (batch.columns[-1][-1].as_py() if len(batch) else None) or ""
        if last.endswith("\n") and last.count(self.delimiter) >= len(self.names) - 1:
            raise DataError(
                f"In {self.file.path}, the quote before {last[:30]!r} is never closed. "
                "Close or remove it."
            )


def _top_rows(text: str, delimiter: str, spaced: bool = True) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends. `spaced` lets spaces precede a quote."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        skipinitialspace=spaced and delimiter != " ",
    )
    rows, ends = [], []
    for row in islice(reader, TOP_ROWS):
        rows.append([cell.strip() for cell in row])
        ends.append(reader.line_num)
    return rows, ends


def _delimiter(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    text = "".join(islice(io.StringIO(text, newline=""), TOP_ROWS))
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if len(lines) > 1 and "," not in lines[0] and not text.startswith("#"):
        numbers = (re.fullmatch(r"-?[\d.]+(,\d+)?", line.strip()) for line in lines[1:])
        if all(numbers):
            return ONE_COLUMN
    shares: dict[str, float] = {}
    for delimiter in (mark for mark in DELIMITERS + " " if mark in text):
        rows = [row for row in _top_rows(text, delimiter)[0] if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / max(1, len(rows))
        if delimiter == " ":
            figures = all(is_figure(cell) and ":" not in cell for cell in rows[-1]) if rows else 0
            share *= bool(figures and not shares)
        if share >= 0.5 or (share and len(rows[0]) > 1):
            shares[delimiter] = share
    return max(shares, key=shares.__getitem__, default=ONE_COLUMN)


def _fitted(names: list[str], body: Sequence[Sequence[str]]) -> list[str]:
    """The header as wide as the rows, if they differ only by delimiters at the ends of lines."""
    widths = Counter(len(row) for row in body if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=len(names))
    if any(names[width:]) or any(any(row[len(names) :]) for row in body):
        return names
    return (names + [""] * width)[:width]
