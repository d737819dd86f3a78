"""Baskets as a sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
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
    def of_lists(cls, lists: Sequence[Sequence[str]]) -> "Baskets":
        nested = pa.array(lists, pa.list_(pa.string()))
        coded, baskets = nested.values.dictionary_encode(), nested.value_parent_indices().to_numpy()
        return cls.of(baskets, coded.indices.to_numpy(), len(lists), coded.dictionary.to_pylist())


def least_count(support: float, baskets: int) -> int:
    """The least count with this support. 0.07 times 100 is a little over 7 in floats."""
    count = int(np.ceil(support * baskets))
    return max(1, count - 1 if count and (count - 1) / baskets >= support else count)
