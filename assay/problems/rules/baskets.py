"""Baskets as a sparse matrix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from assay.arrays import Array, Ints


@dataclass(frozen=True, eq=False)
class Baskets:
    matrix: csr_array
    """Baskets by items, as booleans. The rarest items come first."""
    items: Array
    """Their names."""

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @classmethod
    def of(cls, baskets: Ints, items: Ints, count: int, names: Sequence[str]) -> "Baskets":
        """From an entry for each item in a basket. An item that is there twice counts once."""
        entries = np.ones(len(items), bool), (items.astype(np.int32), baskets.astype(np.int32))
        # By item, the entries are mostly in order already, so repeats are found without sorting.
        by_item, labels = csr_array(entries, (len(names), count)), np.array(names, object)
        counts = np.diff(by_item.indptr)
        order = np.lexsort((labels, counts))
        order = order[counts[order] > 0]
        return cls(by_item[order].T.tocsr(), labels[order])

    @classmethod
    def of_lists(cls, lists: Sequence[Collection[str]]) -> "Baskets":
        sizes = np.fromiter(map(len, lists), int, len(lists))
        codes, names = pd.factorize(np.fromiter(chain.from_iterable(lists), object, sizes.sum()))
        return cls.of(np.repeat(np.arange(len(lists)), sizes), codes, len(lists), names)


def least_count(support: float, baskets: int) -> int:
    """The least count with this support. 0.07 times 100 is a little over 7 in floats."""
    count = int(np.ceil(support * baskets))
    return max(1, count - 1 if count and (count - 1) / baskets >= support else count)
