"""Counting the baskets that hold given itemsets, 64 baskets to a machine word."""

import numpy as np
from scipy.sparse import csr_array

from assay.arrays import Array, Ints

MOST_BASKETS = 2**16
MOST_BITS = 2**29
"""Baskets are taken in blocks, so that memory does not grow with baskets times items."""
CACHED_WORDS = 2**15
SLICE_COST, ENTRY_COST = 400_000, 20
"""What it costs to take one item's baskets out of the matrix, in operations on words."""


def item_bits(matrix: csr_array) -> Array:
    """Items by words: bit b of a row is set if basket b holds the item."""
    baskets, items = matrix.shape
    words, rows, sizes = -(-baskets // 64), np.arange(baskets), np.diff(matrix.indptr)
    bits = np.zeros(items * words, np.uint64)
    places = matrix.indices * np.int64(words) + np.repeat(rows >> 6, sizes)
    # No bit comes twice, so adding is the same as `or`, which has no fast `at`.
    np.add.at(bits, places, np.repeat(np.uint64(1) << (rows & 63).astype(np.uint64), sizes))
    return bits.reshape(items, words)


def holders(bits: Array, sets: Ints) -> Array:
    """For each itemset, the bits of the baskets that hold all of it."""
    found = bits.take(sets[:, 0], axis=0)
    for items in sets.T[1:]:
        found &= bits.take(items, axis=0)
    return found


def count_sets(matrix: csr_array, sets: Ints) -> Ints:
    """How many baskets hold each row of `sets`, which are sorted and start with their rarest."""
    counts = np.zeros(len(sets), np.int64)
    if not len(sets) or not matrix.nnz:
        return counts
    matrix, sets = _narrowed(matrix, sets)
    starts = np.searchsorted(sets[:, 0], np.arange(matrix.shape[1] + 1))
    cost = np.diff(starts) * sets.shape[1] / 64
    rest = np.ones(len(sets), bool)
    if cost.max() * matrix.shape[0] > SLICE_COST:
        # Where many sets start with one rare item, only that item's baskets are worth reading.
        by_item = matrix.tocsc()
        held, size = np.diff(by_item.indptr), matrix.nnz / matrix.shape[0]
        pays = cost * (matrix.shape[0] - held) > SLICE_COST + ENTRY_COST * held * size
        for item in np.flatnonzero(pays):
            own = slice(starts[item], starts[item + 1])
            baskets = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
            counts[own], rest[own] = _count(*_narrowed(matrix[baskets], sets[own, 1:])), False
    counts[rest] = _count(matrix, sets[rest])
    return counts


def _narrowed(matrix: csr_array, sets: Ints) -> tuple[csr_array, Ints]:
    """Only the items in `sets`, renumbered, and the baskets that have enough of them."""
    used = np.zeros(matrix.shape[1], bool)
    used[sets] = True
    matrix = matrix[:, np.flatnonzero(used)]
    return matrix[np.diff(matrix.indptr) >= sets.shape[1]], (np.cumsum(used) - 1)[sets]


def _count(matrix: csr_array, sets: Ints) -> Ints:
    counts = np.zeros(len(sets), np.int64)
    baskets, items = matrix.shape
    block = max(64, min(MOST_BASKETS, MOST_BITS // items))
    for first in range(0, baskets if len(sets) else 0, block):
        bits = item_bits(matrix if baskets <= block else matrix[first : first + block])
        step = max(1, CACHED_WORDS // bits.shape[1])
        for at in range(0, len(sets), step):
            ones = np.bitwise_count(holders(bits, sets[at : at + step]))
            counts[at : at + step] += ones.sum(axis=1, dtype=np.uint32)
    return counts
