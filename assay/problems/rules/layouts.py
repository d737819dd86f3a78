"""The ways in which a table holds baskets. Each turns rows into the items in them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.data.schema import Column, as_text
from assay.data.spellings import unified
from assay.problems.rules.baskets import Baskets

YES = frozenset({"true", "t", "yes", "y", "x"})
NO = frozenset({"false", "f", "no", "n", "?", "na", "nan", ""})
MOST_PLAIN_NUMBERS = 10
RANGES = 4


@dataclass(frozen=True)
class Layout(ABC):
    ids: Sequence[str]
    """Rows with the same values here are one basket. With none, each row is a basket."""
    columns: Sequence[str]

    @abstractmethod
    def cells(self, name: str, cells: pd.Series) -> tuple[Ints, Sequence[str]]:
        """The item in each cell of a column, as a code that is -1 for none, and their names."""

    def owner(self, item: str) -> str | None:
        """The column of which the item is a value, where a row can have only one."""
        return None

    def baskets(self, raw: pd.DataFrame) -> tuple[Baskets, pd.DataFrame]:
        """The baskets in order of appearance, and what names each. Rows with no id are in none."""
        if ids := [name for name in self.ids if name in raw]:
            basket = _numbered(raw[ids])
            firsts = np.flatnonzero(np.diff(np.maximum.accumulate(basket), prepend=np.int32(-1)))
            keys = raw[ids].iloc[firsts].reset_index(drop=True)
        else:
            basket, keys = np.arange(len(raw)), pd.DataFrame({"row": np.arange(len(raw)) + 1})
        numbers: dict[str, int] = {}
        baskets, items = [basket[:0]], [basket[:0]]
        for codes, names in self._coded(raw):
            known = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
            filled = (codes >= 0) & (basket >= 0)
            baskets.append(basket[filled])
            items.append(known[codes[filled]])
        entries = np.concatenate(baskets), np.concatenate(items)
        return Baskets.of(*entries, len(keys), list(numbers)), keys

    def _coded(self, raw: pd.DataFrame) -> Iterator[tuple[Ints, Sequence[str]]]:
        return (self.cells(name, raw[name]) for name in self.columns if name in raw)


@dataclass(frozen=True)
class Named(Layout):
    """Each cell names an item: the one column of a long table, or the many of a wide one."""

    spellings: Sequence[str] = ()
    """The items as training spelled them."""

    def cells(self, name: str, cells: pd.Series) -> tuple[Ints, Sequence[str]]:
        text, _ = unified(as_text(cells), self.spellings)
        return text.cat.codes.to_numpy(), text.cat.categories.tolist()


class OneHot(Layout):
    """Each column is an item, and says yes or gives a quantity where the basket has it."""

    def cells(self, name: str, cells: pd.Series) -> tuple[Ints, Sequence[str]]:
        return np.where(quantities(cells) > 0, 0, -1), [name]


@dataclass(frozen=True)
class Valued(Layout):
    """Each cell is the item `column=value`. Numbers with many values fall into ranges."""

    numbers: Mapping[str, tuple[Column, Floats | None]] = field(default_factory=dict)
    """The columns of numbers, with the starts of their ranges if they have any."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values of the other columns, as training spelled them."""

    def cells(self, name: str, cells: pd.Series) -> tuple[Ints, Sequence[str]]:
        if name not in self.numbers:
            text, _ = unified(as_text(cells), self.levels.get(name, ()))
            return text.cat.codes.to_numpy(), [f"{name}={value}" for value in text.cat.categories]
        column, cuts = self.numbers[name]
        values = column.parse(cells).to_numpy()
        if cuts is None:
            codes, distinct = pd.factorize(values)
            return codes, [f"{name}={value:.15g}" for value in distinct]
        marks = [f"{cut:.15g}" for cut in cuts]
        inner = [f"{low} to under {high}" for low, high in pairwise(marks)]
        labels = [f"under {marks[0]}", *inner, f"{marks[-1]} or more"]
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
        return codes, [f"{name}={label}" for label in labels]

    def owner(self, item: str) -> str | None:
        return max((c for c in self.columns if item.startswith(f"{c}=")), key=len, default=None)


def _numbered(ids: pd.DataFrame) -> Ints:
    """Each row's id as a number, in order of first appearance; -1 if any part is missing."""
    if len(ids.columns) == 1:
        return np.asarray(pd.factorize(ids.iloc[:, 0], size_hint=1024)[0], np.int32)
    groups = ids.groupby(list(ids), sort=False, observed=True).ngroup()
    return np.asarray(groups.fillna(-1), np.int32)


def quantities(cells: pd.Series) -> Array:
    """Cells as amounts: 1 for a yes, 0 for a no or a gap, NaN for any other text."""
    text = as_text(cells)
    words = text.cat.categories.astype(str).str.strip().str.lower()
    amounts = np.select([words.isin(YES), words.isin(NO)], [1, 0], pd.to_numeric(words, "coerce"))
    return np.asarray(np.append(amounts, 0.0)[text.cat.codes.to_numpy()])


def range_starts(values: Floats) -> Floats | None:
    """Where to cut numbers into ranges of about equal counts; None if they have few values."""
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if len(distinct) <= MOST_PLAIN_NUMBERS:
        return None
    cuts = np.quantile(values, np.arange(1, RANGES) / RANGES, method="higher")
    return np.asarray(np.unique(np.maximum(cuts, distinct[1])))
