"""A column's role, and how its cells are parsed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.config.reading import Role
from assay.data.dates import FIRST_YEAR, LAST_YEAR, Calendar, read_dates
from assay.data.labels import PLAIN_NUMBER, Vocabulary, categorical, distinct, without_decimals
from assay.data.numbers import Notation, read_numbers
from assay.data.text import MISSING, TEXT, spell, to_arrow

_PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    levels: tuple[str, ...] = ()
    """The spellings seen in a category column."""
    gaps: bool = False
    """Whether any cell was missing."""
    notation: Notation | None = None
    """Of a column that held numbers. Read as a category, it has one label for each value."""
    calendar: Calendar = Calendar()  # noqa: RUF009

    def parse(self, cells: pd.Series) -> pd.Series:
        """Numbers as float64, dates as naive datetime64[ns], the rest as categories of text.

        A category column starts with its `levels`, in order; new ones follow them.
        """
        return pd.Series(self.values(cells), cells.index, name=cells.name, copy=False)

    def values(self, cells: pd.Series) -> Any:
        """The array that `parse` wraps."""
        if self.role == "number":
            return read_numbers(to_arrow(cells), self.notation or Notation())
        if self.role == "date":
            return read_dates(to_arrow(cells), self.calendar, self.name)
        codes, values = distinct(cells)
        if self.notation:
            values = _number_labels(values, self.notation)
        labels = [self._vocabulary.label(value) for value in values]
        return categorical(codes, labels, self._vocabulary.dtype.categories)

    def plain_values(self, cells: Sequence[Any]) -> Any:
        """`values` for a few cells without Arrow's overhead, or None unless all are plain."""
        try:
            if self.role == "number":
                grouped = self.notation and self.notation.thousands == "."
                return None if grouped else np.array([_plain_number(cell) for cell in cells])
            if self.role == "date":
                return np.array([_plain_date(cell) for cell in cells], "datetime64[ns]")
            if self.notation:
                return None
            words = self._vocabulary
            labels = map(words.label, cells)
            codes = np.array([-1 if label is None else words.places[label] for label in labels])
            return pd.Categorical.from_codes(codes, dtype=words.dtype, validate=False)
        except (ValueError, KeyError, OverflowError):
            return None

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.levels)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _number_labels(values: list[Any], notation: Notation) -> list[str | None]:
    """Each value as training spelled it, and None for what is no number."""
    usual = read_numbers(pa.array(notation.spellings, TEXT), notation)
    spellings = dict(zip(usual.tolist(), notation.spellings, strict=True))
    numbers = read_numbers(to_arrow(pd.Series(values, dtype=object)), notation).tolist()
    return [
        None if math.isnan(number) else spellings.get(number) or without_decimals(str(spell(value)))
        for value, number in zip(values, numbers, strict=True)
    ]


def _plain_number(cell: Any) -> float:
    if type(cell) in (float, int) or (type(cell) is str and PLAIN_NUMBER.fullmatch(cell)):
        return float(cell)
    if (text := spell(cell)) is None or text in MISSING:
        return math.nan
    raise ValueError(cell)


def _plain_date(cell: Any) -> datetime | None:
    if (text := spell(cell)) is None:
        return None
    if _PLAIN_DATE.fullmatch(text) and FIRST_YEAR <= int(text[:4]) <= LAST_YEAR:
        return datetime.fromisoformat(text)
    raise ValueError(cell)
