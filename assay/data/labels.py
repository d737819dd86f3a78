"""Cells as labels: text that keeps its spelling."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from assay.arrays import Ints
from assay.data.text import spell

PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"(-?\d+)\.0+")
_CASED_KEY = re.compile(r"(?=.*\d)(?=.*[a-z]\d*[A-Z])[\w-]{8,}")


def fold(text: str) -> str:
    """What is left of a name or label without its letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def label_key(label: str) -> str:
    """What the spellings of one label share. In a key such as `a0Bx93kQ`, case has meaning."""
    return label if _CASED_KEY.fullmatch(label) else fold(without_decimals(label))


def without_decimals(label: str) -> str:
    """1.0 as 1."""
    return found[1] if (found := _WHOLE.fullmatch(label)) else label


def distinct(cells: pd.Series) -> tuple[Ints, list[Any]]:
    """The different values, and for each cell its place among them or -1."""
    try:
        codes, values = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        codes, values = pd.factorize(cells.astype(object).map(spell))
    # As Python floats, short ones would gain digits.
    return codes, list(values.to_numpy()) if values.dtype == np.float32 else values.tolist()


def categorical(codes: Ints, labels: Sequence[str | None], first: pd.Index) -> pd.Categorical:
    """`labels[code]` for each code. The categories start with `first`, and the rest are sorted."""
    found = pd.Index(labels, dtype=object)
    places = first.get_indexer(found)
    new = (places < 0) & found.notna()
    if new.any():
        more, names = pd.factorize(found[new].astype("string[pyarrow]"), sort=True)
        places[new] = len(first) + more
        first = pd.Index([*first, *names.tolist()], dtype=object)
    return pd.Categorical.from_codes(np.append(places, -1)[codes], first, validate=False)


def as_text(cells: pd.Series) -> pd.Series:
    """Any column as categories of text, spelled as typed."""
    codes, values = distinct(cells)
    text = categorical(codes, [spell(value) for value in values], pd.Index([], dtype=object))
    return pd.Series(text, cells.index, name=cells.name)


def spelling_groups(text: pd.Series) -> list[list[str]]:
    """The spellings of each label in the output of `as_text`, the commonest first."""
    groups = defaultdict(list)
    for label in text.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        groups[label_key(label)].append(label)
    return list(groups.values())


class Vocabulary:
    """Finds the known level that a cell stands for."""

    def __init__(self, levels: Sequence[str]) -> None:
        self.dtype = pd.CategoricalDtype(pd.Index(levels, dtype=object))
        self.places = {level: at for at, level in enumerate(levels)}

    def label(self, value: Any) -> str | None:
        """The level, or the cell's own spelling if it is new."""
        text = spell(value)
        if text is None or text in self.places or not self.places:
            return text
        level = self._by_key.get(label_key(text))
        if level is None and isinstance(value, Number) and not isinstance(value, bool):
            level = self._by_value.get(value)
        return level or text

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {label_key(level): level for level in self.places}

    @cached_property
    def _by_value(self) -> dict[object, str | None]:
        """Other readers turn the level 01 into a number. None where two levels would give it."""
        levels: dict[object, str | None] = {}
        for level in filter(PLAIN_NUMBER.fullmatch, self.places):
            levels[float(level)] = None if float(level) in levels else level
        return levels
