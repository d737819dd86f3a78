"""Where a table starts among the rows of a sheet or text file, and what its columns are called."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from assay.data.text import MISSING, spell
from assay.errors import some
from assay.exhibits import Note

TOP_ROWS = 200
MOST_TITLE_ROWS = 30
_FIGURE = re.compile(r"[-+($€£]*\.?\d[-+\d.,:/ TZeE%)$€£]*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Empty for a column that has no name."""
    start: int
    """The first row of data."""
    notes: Sequence[Note] = ()


def find_header(rows: Sequence[Sequence[str]], named: bool | None) -> Header:
    """`rows` are the first of a file, trimmed, and not all empty."""
    counts = [0 if _is_comment(row) else sum(map(bool, row)) for row in rows]
    if not any(counts):
        counts = [sum(map(bool, row)) for row in rows]
    fullest = sorted(filter(None, counts))
    usual = fullest[len(fullest) * 3 // 4]
    # The first column of an exported index has no name.
    indexed = [len(row) == usual == 2 and not row[0] and bool(row[1]) for row in rows]
    first = next(at for at, count in enumerate(counts) if count > usual / 2 or indexed[at])
    for at in range(first + 1, min(len(rows), first + MOST_TITLE_ROWS)):
        set_apart = counts[at] == counts[first] and not counts[at - 1]
        if (counts[at] > counts[first] or set_apart) and _heads(rows, at, rows[first]):
            first = at
    if named is None:
        named = not _is_data(rows[first], [row for row in rows[first + 1 :] if any(row)])
    if not named:
        return Header([""] * len(rows[first]), first)
    if not _holds_units(rows, first + 1):
        return Header(list(rows[first]), first + 1)
    units = some(filter(None, rows[first + 1]), 5)
    note = Note(f"Left out the row under the header, which seems to hold units: {units}.", True)
    return Header(list(rows[first]), first + 2, [note])


def unique_names(names: Iterable[object]) -> list[str]:
    """Trimmed names. A repeated one is numbered as pandas would: `a`, `a.1`."""
    typed = [spell(name) or f"column_{at}" for at, name in enumerate(names, 1)]
    taken, repeats, unique = set(typed), dict[str, int](), []
    for name in typed:
        free = name
        while name in repeats and free in taken:
            repeats[name] += 1
            free = f"{name}.{repeats[name]}"
        repeats.setdefault(name, 0)
        taken.add(free)
        unique.append(free)
    return unique


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return bool(_FIGURE.fullmatch(cell))


def _is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].startswith(("# ", "% ")) and not any(row[1:])


def _heads(rows: Sequence[Sequence[str]], at: int, above: Sequence[str]) -> bool:
    """Whether a row is all words, with figures beneath some, so that what is above is a title."""
    row = rows[at]
    if row == above or any(is_figure(cell) or cell in MISSING for cell in row):
        return False
    return any(_over_figures(rows, at))


def _holds_units(rows: Sequence[Sequence[str]], at: int) -> bool:
    """Whether a row has nothing but words such as `kg`, and those only above figures."""
    if at + 3 >= len(rows) or len(rows[at]) < 2:
        return False
    words = list(filter(None, rows[at]))
    if any(is_figure(word) or (word in MISSING and word != "-") for word in words):
        return False
    return 0 < sum(_over_figures(rows, at)) == len(words)


def _over_figures(rows: Sequence[Sequence[str]], at: int) -> list[bool]:
    """For each filled cell of a row, whether the next rows have figures there."""
    columns = zip_longest(*rows[at + 1 : at + 21])
    beneath = ([cell for cell in cells if cell and cell not in MISSING] for cells in columns)
    return [
        len(cells) > 1 and all(map(is_figure, cells))
        for name, cells in zip(rows[at], beneath, strict=False)
        if name
    ]


def _is_data(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether every cell is a figure or recurs below. Names may count up, as 0, 1, 2, 3 do."""
    cells = list(filter(None, row))
    below = {cell for other in body if other != row for cell in other}
    if not all(is_figure(cell) or cell in below for cell in cells):
        return False
    if not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return True
    counting = all(int(b) == int(a) + 1 for a, b in pairwise(cells))
    whole = all(cell.isdecimal() for cell in below if cell)
    return not counting or (whole and len(cells) < 3) or (len(cells) == 1 and cells != ["0"])
