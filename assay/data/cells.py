"""Parsed columns as the arrays that encoders work on. Nothing here is learned from the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.data.schema import Column

MISSING, UNKNOWN, FIRST_LEVEL = 0, 1, 2
DATE_PARTS = ("days since 1970", "month", "day", "weekday", "hour")


@dataclass(frozen=True, eq=False)
class Cells:
    numbers: Floats
    """Rows by numeric inputs, the parts of dates among them. NaN is missing."""
    codes: Ints
    """Rows by categories: `MISSING`, `UNKNOWN`, or `FIRST_LEVEL` plus the level's position."""
    texts: Array
    """Rows by free texts."""

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Cells":
        return Cells(self.numbers[rows], self.codes[rows], self.texts[rows])

    @staticmethod
    def stack(parts: Sequence["Cells"]) -> "Cells":
        return Cells(
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.texts for part in parts]),
        )


@dataclass(frozen=True)
class Feature:
    """A column of a model's matrix."""

    name: str
    """For people: `age`, `city = Oslo`, `income is missing`."""
    column: str
    """The user's column that it comes from."""
    kind: Literal["number", "flag", "code"] = "number"
    levels: tuple[str, ...] = ()
    """What each code stands for."""


class Layout:
    """Where each input column goes in `Cells`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = tuple(columns)
        self.categories = [c for c in columns if c.role in ("category", "identifier")]
        self.texts = [c for c in columns if c.role == "text"]
        self._numeric = [c for c in columns if c.role in ("number", "date")]
        self.numbers: list[tuple[str, str]] = []
        """The name of each numeric input, and the column that it comes from."""
        for column in self._numeric:
            parts = [f" ({part})" for part in DATE_PARTS] if column.role == "date" else [""]
            self.numbers += [(column.name + part, column.name) for part in parts]

    def cells(self, frame: pd.DataFrame) -> Cells:
        """`frame` holds the columns as `Column.parse` gives them."""
        numbers = np.empty((len(frame), len(self.numbers)), order="F")
        at = 0
        for column in self._numeric:
            values = frame[column.name].to_numpy()
            for part in _date_parts(values) if column.role == "date" else [values]:
                numbers[:, at] = part
                at += 1
        numbers[np.isinf(numbers)] = np.nan
        codes = np.empty((len(frame), len(self.categories)), np.int32, order="F")
        for at, column in enumerate(self.categories):
            found = frame[column.name].array.codes.astype(np.int32)
            known = np.where(found < len(column.levels), found + FIRST_LEVEL, UNKNOWN)
            codes[:, at] = np.where(found < 0, MISSING, known)
        texts = np.empty((len(frame), len(self.texts)), object)
        for at, column in enumerate(self.texts):
            texts[:, at] = frame[column.name].astype(object).where(frame[column.name].notna(), "")
        return Cells(numbers, codes, texts)

    def swapped(self, cells: Cells, column: Column, donor: Cells) -> Cells:
        """`cells` with one column taken from `donor`, which has as many rows or only one."""
        numeric = [source == column.name for _, source in self.numbers]
        return Cells(
            np.where(numeric, donor.numbers, cells.numbers),
            np.where([c is column for c in self.categories], donor.codes, cells.codes),
            np.where([c is column for c in self.texts], donor.texts, cells.texts),
        )

    def new_categories(self, cells: Cells) -> Counter[str]:
        """How many rows hold a level that training never saw, as notices."""
        counts = (cells.codes == UNKNOWN).sum(axis=0)
        phrases = (f"had a new category in {column.name!r}" for column in self.categories)
        return +Counter(dict(zip(phrases, map(int, counts), strict=True)))


def _date_parts(stamps: Array) -> list[Array]:
    dates = pd.DatetimeIndex(stamps)
    days = (stamps - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return [days, dates.month, dates.day, dates.dayofweek, dates.hour]
