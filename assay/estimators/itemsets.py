"""Frequent itemsets by intersecting bitsets within prefix classes (Eclat; Zaki, 2000).

It goes a level at a time, so that each step is a few operations on large arrays.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from assay.arrays import Array, Ints
from assay.estimators.bitsets import count_sets

CHUNK = 2**20
"""Candidates counted at once."""
PAIR_CHUNK = 2**23
MOST_TALLIED_ITEMS, LONGEST_TALLIED_BASKET = 12_000, 2000
"""Up to here there is room for a counter for every pair of items."""
CACHED_PAIRS = 2**16


class TooMany(Exception):
    """The thresholds give more than was allowed."""


@dataclass(frozen=True, eq=False)
class Level:
    """The frequent itemsets of one length, in lexical order."""

    items: Ints
    """Itemsets by their items, which rise along each row."""
    counts: Ints
    without: Ints
    """`without[i, j]` is the row, one level down, of itemset i less its j-th item."""

    def __len__(self) -> int:
        return len(self.counts)


def frequent_itemsets(
    matrix: csr_array, fewest: int, longest: int | None, most: int
) -> list[Level]:
    """The itemsets in `fewest` baskets or more. It is quickest with the rarest items first."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    kept = np.flatnonzero(counts >= fewest)
    level = Level(np.arange(len(kept))[:, None], counts[kept], np.zeros((len(kept), 1), int))
    matrix, levels = matrix[:, kept], []
    while len(level):
        levels.append(level)
        most -= len(level)
        if most < 0:
            raise TooMany
        if len(levels) == longest:
            break
        sparse = len(levels) == 1 and _is_sparse(matrix)
        level = _joined(_pairs(matrix, fewest) if sparse else _longer(matrix, level, fewest), most)
    return [Level(kept[level.items], level.counts, level.without) for level in levels]


def _is_sparse(matrix: csr_array) -> bool:
    """Whether going through each basket's pairs is cheaper than intersecting every pair's bits."""
    baskets, items = matrix.shape
    return bool(4 * np.square(np.diff(matrix.indptr), dtype=float).sum() < items**2 * baskets / 64)


def _pairs(matrix: csr_array, fewest: int) -> Iterator[Level]:
    longest = np.diff(matrix.indptr).max()
    small = matrix.shape[1] <= MOST_TALLIED_ITEMS and longest <= LONGEST_TALLIED_BASKET
    for items, counts in (_tallied if small else _multiplied)(matrix, fewest):
        pairs = items.astype(np.int64)
        yield Level(pairs, counts.astype(np.int64), pairs[:, ::-1])


def _multiplied(matrix: csr_array, fewest: int) -> Iterator[tuple[Ints, Ints]]:
    matrix = matrix.astype(np.int32)
    by_item = matrix.T.tocsr()
    partners = np.minimum(by_item @ np.diff(matrix.indptr).astype(float), matrix.shape[1])
    for start, stop in _chunks(partners, PAIR_CHUNK):
        both = (by_item[start:stop] @ matrix).tocoo()
        kept = np.flatnonzero((both.data >= fewest) & (both.row + start < both.col))
        kept = kept[np.lexsort((both.col[kept], both.row[kept]))]
        yield np.column_stack([both.row[kept] + start, both.col[kept]]), both.data[kept]


def _tallied(matrix: csr_array, fewest: int) -> Iterator[tuple[Ints, Ints]]:
    """A counter for each pair is several times as quick as a sparse product."""
    matrix.sort_indices()
    width, sizes = matrix.shape[1], np.diff(matrix.indptr)
    # The counters of an item with itself and with each later one lie together.
    rows = np.r_[0, np.cumsum(np.arange(width, 0, -1))]
    tally, offsets = np.zeros(rows[-1], np.int32), rows[:-1] - np.arange(width)
    for size in (np.flatnonzero(np.bincount(sizes)[2:]) + 2).tolist():
        starts, (first, second) = matrix.indptr[:-1][sizes == size], np.triu_indices(size, 1)
        step = max(1, CACHED_PAIRS // len(first))
        for at in range(0, len(starts), step):
            items = matrix.indices[starts[at : at + step] + np.arange(size)[:, None]].astype(int)
            pairs = offsets[items].take(first, axis=0)
            pairs += items.take(second, axis=0)
            np.add.at(tally, pairs.ravel(), np.int32(1))
    for at in range(0, len(tally), CHUNK):
        kept = at + np.flatnonzero(tally[at : at + CHUNK] >= fewest)
        first = np.searchsorted(rows, kept, side="right") - 1
        yield np.column_stack([first, kept - offsets[first]]), tally[kept]


def _longer(matrix: csr_array, level: Level, fewest: int) -> Iterator[Level]:
    """Join itemsets that differ in their last item, if the union's other subsets are frequent."""
    width, prefixes, lasts = matrix.shape[1], level.without[:, -1], level.items[:, -1]
    keys, rows = prefixes * width + lasts, np.arange(len(level))
    later = np.searchsorted(prefixes, prefixes, side="right") - rows - 1
    for start, stop in _chunks(later, CHUNK):
        sizes = later[start:stop]
        left = np.repeat(rows[start:stop], sizes)
        right = left + 1 + np.arange(len(left)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        subsets: list[Array] = []
        for place in range(level.items.shape[1] - 1):
            wanted = level.without[left, place] * width + lasts[right]
            found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            alive = np.flatnonzero(keys[found] == wanted)
            *subsets, right, left = (each[alive] for each in (*subsets, found, right, left))
        items = np.column_stack([level.items[left], lasts[right]])
        counts = count_sets(matrix, items)
        kept = counts >= fewest
        yield Level(items[kept], counts[kept], np.column_stack([*subsets, right, left])[kept])


def _chunks(sizes: Array, size: int) -> Iterable[tuple[int, int]]:
    """Runs of positions whose sizes add up to about `size`."""
    breaks = np.flatnonzero(np.diff(np.cumsum(sizes) // size)) + 1
    return pairwise([0, *breaks.tolist(), len(sizes)])


def _joined(parts: Iterable[Level], most: int) -> Level:
    kept = []
    for part in parts:
        kept.append((part.items, part.counts, part.without))
        most -= len(part)
        if most < 0:
            raise TooMany
    return Level(*map(np.concatenate, zip(*kept, strict=True)))
