"""Suggesting items for a basket."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from assay.arrays import Array, Ints
from assay.config.reading import ReadingSettings
from assay.data.labels import fold
from assay.data.reading import is_text, read_table
from assay.data.schema import Column
from assay.errors import DataError, UsageError, some
from assay.estimators.bitsets import holders, item_bits
from assay.problems.base import Model, Scored
from assay.problems.rules.baskets import Baskets
from assay.problems.rules.layouts import Layout
from assay.problems.rules.reading import LISTS, head, listed

MOST_PAIRS = 2**23
"""Baskets are matched in blocks, with at most this many pairs of a basket and a consequent."""


@dataclass(eq=False)
class Suggester(Model):
    layout: Layout
    items: Array
    rules: pd.DataFrame
    """As they are written beside a suggestion, the most confident first."""
    antecedents: Ints
    consequents: Ints
    most: int
    asked: frozenset[str | None] = frozenset()
    """The columns of fixed consequents, whose values are suggested even where they are filled."""

    rowwise = False

    def __post_init__(self) -> None:
        names = dict.fromkeys([*self.layout.ids, *self.layout.columns])
        self.optional = [Column(name, "category") for name in names]

    def read(self, path: Path, settings: ReadingSettings) -> Iterator[pd.DataFrame]:
        """A file laid out as the training data was, or else with a basket on each line."""
        headed = not is_text(path)
        if not headed:
            first, rest = head(path, self.items)
            names = [fold(column.name) for column in self.optional]
            named = first["item"][first["item"].astype(object).map(fold).isin(names)]
            # In a one-hot table the header's names are items, but the cells below are not.
            cells = len(rest) and not rest["item"].isin(self.items).any()
            headed = bool(len(named) and (cells or not named.isin(self.items).all()))
        yield read_table(path, settings) if headed else listed(path, self.items)

    def score(self, raw: pd.DataFrame | None) -> Scored:
        if raw is None:
            raise UsageError("This model needs baskets: assay predict MODEL DATA --out FILE")
        baskets, keys = self._baskets(raw)
        places = pd.Index(self.items).get_indexer(baskets.items)
        known = np.flatnonzero(places >= 0)
        held = baskets.matrix[:, known]
        matrix = csr_array(
            (held.data, places[known][held.indices], held.indptr), (len(baskets), len(self.items))
        )
        basket, rule = self._best(matrix)
        found = self.rules.iloc[rule].set_axis(basket)
        found.insert(0, "rank", pd.array(found.groupby(level=0).cumcount() + 1, "Int64"))
        frame = keys.join(found.astype({"recurs": "boolean"}), lsuffix=" (basket)")
        new = np.count_nonzero(np.diff(baskets.matrix.indptr) > np.diff(held.indptr))
        notices = {
            "had an item that the model has never seen": int(new),
            "have no suggestion, since no rule applies": len(keys) - len(np.unique(basket)),
        }
        return Scored(frame.reset_index(drop=True), +Counter(notices))

    def _baskets(self, raw: pd.DataFrame) -> tuple[Baskets, pd.DataFrame]:
        if list(raw) == ["basket", "item"] and not set(self.layout.columns) > {"item"}:
            return LISTS.baskets(raw)
        if not any(name in raw for name in self.layout.columns):
            raise DataError(f"The data lacks {some(self.layout.columns)}, which the model needs.")
        if len(self.layout.columns) == 1 and (lost := set(self.layout.ids) - set(raw)):
            raise DataError(f"The data lacks {some(sorted(lost))}, which names the baskets.")
        return self.layout.baskets(raw.drop(columns=[name for name in raw if name in self.asked]))

    def _best(self, matrix: csr_array) -> tuple[Ints, Ints]:
        """Pairs of a basket and a rule: the best rule for each of a basket's best few items."""
        order = np.argsort(self.consequents, kind="stable")
        wanted, starts = np.unique(self.consequents[order], return_index=True)
        groups = [order[start:stop] for start, stop in pairwise([*starts, len(order)])]
        owners = pd.Series([self.layout.owner(item) for item in self.items])
        rivals = [np.union1d(np.flatnonzero(owners == owners[item]), [item]) for item in wanted]
        widest = max(len(wanted), len(self.items) // 64, len(order) // 64, 1)
        block, found = max(64, MOST_PAIRS // widest), [np.empty((2, 0), int)]
        for first in range(0, matrix.shape[0] if groups else 0, block):
            bits = item_bits(matrix[first : first + block])
            matches = [self._match(bits, *each) for each in zip(groups, rivals, strict=True)]
            basket, rule = np.concatenate(matches, axis=1)
            basket, rule = np.divmod(np.sort(basket * len(order) + rule), len(order))
            kept = np.arange(len(basket)) - np.searchsorted(basket, basket) < self.most
            found.append(np.array([first + basket[kept], rule[kept]]))
        basket, rule = np.concatenate(found, axis=1)
        return basket, rule

    def _match(self, bits: Array, rules: Ints, rivals: Ints) -> Ints:
        """The first of one consequent's rules to hold in each basket that has none of `rivals`."""
        holds = holders(bits, self.antecedents[rules]) & ~np.bitwise_or.reduce(bits[rivals])
        holds[1:] &= ~np.bitwise_or.accumulate(holds)[:-1]
        row, word = np.nonzero(holds)
        octets = holds[row, word].astype("<u8").view(np.uint8)
        at, bit = np.divmod(np.flatnonzero(np.unpackbits(octets, bitorder="little")), 64)
        return np.array([64 * word[at] + bit, rules[row[at]]])
