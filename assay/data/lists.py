"""Files with a list on each line, such as baskets and edges."""

import csv
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.data import workbooks
from assay.data.delimited import DELIMITERS
from assay.data.files import TextFile, explained, format_of
from assay.data.text import TEXT, filled, holds, matches, spell, trimmed
from assay.errors import DataError
from assay.limits import check_size

LINES_AT_ONCE = 200_000
MOST_LINES_IN_A_CELL = 20
_COMMENT = r"^(?:#(?:\s|$)|% |```|sep=.\s*$)"


def read_lists(
    path: Path, *, most_lines: int | None = None, items: Collection[str] = ()
) -> pd.DataFrame:
    """A ragged file with no header, as a row for each entry: its `line`, `place` and `item`.

    Lines and places count from 0, empty ones included. If any of the known `items` has a space
    in it, spaces never separate entries.
    """
    lines, places, entries = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], []
    start = count = 0
    with explained(path):
        for lists in _lists(path, most_lines, any(" " in item for item in items)):
            cells = trimmed(lists.flatten())
            kept, line = np.flatnonzero(filled(cells)), lists.value_parent_indices().to_numpy()
            lines.append((start + line[kept]).astype(np.int32))
            places.append((kept - lists.offsets.to_numpy()[line[kept]]).astype(np.int32))
            entries.append(cells.drop_null())
            start, count = start + len(lists), count + len(kept)
            check_size(path, rows=count // 10, columns=10)
    coded = pa.chunked_array(entries, TEXT).dictionary_encode().combine_chunks()
    order = pc.sort_indices(coded.dictionary).to_numpy()
    names = pd.Index(coded.dictionary.take(order).to_pylist(), dtype=object)
    codes = np.argsort(order).astype(np.int32)[coded.indices.to_numpy()]
    item = pd.Categorical.from_codes(codes, names)
    return pd.DataFrame(
        {"line": np.concatenate(lines, dtype=int), "place": np.concatenate(places), "item": item},
        copy=False,
    )


def _lists(path: Path, most_lines: int | None, spaced_items: bool) -> Iterator[pa.Array]:
    if format_of(path) == "workbook":
        rows = workbooks.read_sheet(path, None)[0][:most_lines]
        yield pa.array([list(map(spell, row)) for row in rows], pa.large_list(TEXT))
        return
    file = TextFile.open(path)
    if most_lines is None:
        file.check_size(1)
    delimiter = _delimiter(file, spaced_items)
    with file.lines() as stream:
        wanted = islice(stream, most_lines)
        if _has_title(file.top, delimiter) and next(wanted, None):
            yield pa.array([[]], pa.large_list(TEXT))
        while block := list(islice(wanted, LINES_AT_ONCE)):
            text = pa.array(block, TEXT)
            text = pc.if_else(pa.array(matches(text, _COMMENT)), "", text)
            if holds(text, '"'):
                yield _quoted(path, text.to_pylist(), delimiter)
            elif delimiter == " ":
                yield pc.utf8_split_whitespace(pc.utf8_trim_whitespace(text))
            else:
                yield pc.split_pattern(text, delimiter)


def _delimiter(file: TextFile, spaced_items: bool) -> str:
    """The one on the most lines, counting only what is outside quotes."""
    top = [line for line in file.top.splitlines()[:20_000] if not re.match(_COMMENT, line)]
    top = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in top]
    counts = {mark: sum(mark in line for line in top) for mark in DELIMITERS}
    if any(counts.values()):
        return max(counts, key=counts.__getitem__)
    return "," if spaced_items else " "


def _has_title(text: str, delimiter: str) -> bool:
    """Whether the first line is one entry that never recurs, above the only empty line."""
    first, *rest = (line.strip(f"{delimiter} ") for line in text.rstrip().splitlines() or [""])
    set_apart = len(rest) > 10 and not rest[0] and all(rest[1:])
    return set_apart and delimiter not in first and text.count(first) == 1


def _quoted(path: Path, lines: list[str], delimiter: str) -> pa.Array:
    """Line by line, so that a quote that is left open cannot swallow the rest of the file."""
    rows, rest = [], iter(lines)
    split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    for line in rest:
        try:
            row = next(split([line.rstrip("\r\n") + "\n"]))
            if row and row[-1].endswith("\n"):
                row = next(split(chain([line], islice(rest, MOST_LINES_IN_A_CELL)), strict=True))
        except csv.Error:
            raise DataError(
                f"In {path}, a quote is left open in {line.strip()[:60]!r}. Close or remove it."
            ) from None
        rows.append(row)
    return pa.array(rows, pa.large_list(TEXT))
