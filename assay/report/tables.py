"""A table as HTML, cut to a size that a page can carry."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from assay.exhibits import Table
from assay.report.words import clipped, column_of_numbers, number

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1000, 40, 10_000
MOST_BYTES = 300_000
LONGEST_CELL, LONGEST_UNBROKEN = 600, 32
HALF_PAGE = 64
"""In letters."""


class Figures(str):
    """Text that stands for numbers, and so lines up and sorts like them."""


@dataclass(frozen=True)
class Grid:
    head: Markup
    rows: list[Markup]
    remark: str
    wide: bool
    """Whether it needs more than half of the page."""

    @classmethod
    def of(cls, table: Table) -> "Grid":
        height, width = table.frame.shape
        across = min(width, MOST_COLUMNS)
        frame = table.frame.iloc[: min(MOST_ROWS, MOST_CELLS // max(1, across)), :across]
        head, columns, letters = [], [], 0
        for name, values in frame.items():
            cells, numeric = _cells(values)
            longest = max((len(c) for c in cells if not isinstance(c, Markup)), default=0)
            letters += 3 + max(longest, *map(len, f"{name} .".split()))
            short = longest <= LONGEST_UNBROKEN
            style = " class=n" if numeric else "" if short else " class=long"
            heading = escape(clipped(str(name), 80))
            head.append(f"<th scope=col{style}><button>{heading}</button>")
            columns.append([f"<td{style}>{escape(cell)}" for cell in cells])
        rows = ["<tr>" + "".join(cells) for cells in zip(*columns, strict=True)]
        sizes = np.cumsum([len(row.encode(errors="replace")) for row in rows])
        rows = rows[: np.searchsorted(sizes, MOST_BYTES)]
        cuts = [f"{len(rows):,} of {height:,} rows"] * (len(rows) < height)
        cuts += [f"{across} of {width:,} columns"] * (across < width)
        remark = f"It shows the first {' and '.join(cuts)}." if cuts else ""
        if table.file:
            remark += f" The whole table is {table.file} in the results folder."
        return cls(
            Markup("".join(head)), list(map(Markup, rows)), remark.strip(), letters > HALF_PAGE
        )


def _cells(values: pd.Series) -> tuple[list[str], bool]:
    """A column as text, and whether it holds numbers."""
    kind, known = pd.api.types.infer_dtype(values), values.notna().to_numpy()
    if kind in ("floating", "integer", "mixed-integer-float"):
        return column_of_numbers(values.to_numpy(float, na_value=np.nan)), True
    if kind in ("datetime64", "datetime"):
        return [str(day) for day in values.astype(str).where(known, "")], False
    cells = [_cell(value) if there else "" for value, there in zip(values, known, strict=True)]
    return cells, known.any() and all(isinstance(cell, Figures) for cell in values[known])


def _cell(value: object) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return number(value) if isinstance(value, float) else clipped(str(value), LONGEST_CELL)
