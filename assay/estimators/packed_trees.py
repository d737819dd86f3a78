"""A LightGBM model that scores many rows at once, with a bit for each row.

LightGBM walks every row down every tree, and mispredicts a branch at most steps. Here each distinct
test is made once for all rows, and a node costs two bitwise operations for 64 of them.
"""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from assay.arrays import SINGLE, Array, Floats, Ints

CATEGORICAL, DEFAULT_LEFT, KNOWS_NAN = 1, 2, 8
"""Bits of a node's `decision_type`."""
SLOTS = 2048
"""Leaves that are worked on together, so that their rows' bits stay in the cache."""


@dataclass(frozen=True, eq=False)
class _Chunk:
    trees: range
    levels: list[Ints]
    """For the nodes of each depth, four rows: their tests, and their low, middle and high slots."""


class PackedTrees:
    """With a tree's leaves numbered from the left, slot k holds the rows that end in k or later.

    A node splits its leaves, from `low` to before `high`, at `middle`. So its middle slot is its
    high slot, plus the rows of its low slot that its test sends right.
    """

    def __init__(self, text: str) -> None:
        """`text` is from `Booster.model_to_string`."""
        field = partial(_field, text)
        leaves, self._outputs = field("num_leaves"), int(field("num_tree_per_iteration")[0])
        self._tests, self._bits = _Tests(text), max(1, int(leaves.max() - 1).bit_length())
        self._slots = 2**self._bits + 1
        trees = np.arange(len(leaves))
        tree, nodes = np.repeat(trees, leaves - 1), int((leaves - 1).sum())
        first_leaf = np.cumsum(leaves) - leaves
        first_node = first_leaf - trees
        # Nodes are numbered through all the trees, and leaves after them.
        own = np.array([field("left_child"), field("right_child")])
        children = np.where(own < 0, nodes + first_leaf[tree] + ~own, first_node[tree] + own)
        depth, low, size = _place(children, first_node[leaves > 1], nodes + int(leaves.sum()))
        self._values = np.zeros((len(leaves), 2**self._bits))
        gray = low[nodes:] ^ (low[nodes:] >> 1)
        self._values[np.repeat(trees, leaves), gray] = field("leaf_value", float)
        count = max(1, SLOTS // self._slots)
        slots = np.array([low[:nodes], low[children[1]], low[:nodes] + size[:nodes]])
        plan = np.vstack([self._tests.of_node, slots + tree % count * self._slots])
        self._chunks = []
        for first in range(0, len(leaves), count):
            inside = np.arange(*np.searchsorted(tree, [first, first + count]))
            inside = inside[np.argsort(depth[inside], kind="stable")]
            levels = np.split(plan[:, inside], np.flatnonzero(np.diff(depth[inside])) + 1, axis=1)
            self._chunks.append(_Chunk(range(first, min(first + count, len(leaves))), levels))

    def scores(self, x: Floats) -> Floats:
        """Rows by outputs: what `Booster.predict(x, raw_score=True)` gives."""
        right, totals = self._tests(x), np.zeros((self._outputs, len(x)))
        # Fresh memory for each chunk would take longer to map than to use.
        room = np.empty((len(self._chunks[0].trees), self._slots, right.shape[1]), np.uint8)
        for chunk in self._chunks:
            slots = room[: len(chunk.trees)]
            slots[:, 0], slots[:, 1:] = 255, 0
            flat = slots.reshape(-1, right.shape[1])
            for test, low, middle, high in chunk.levels:
                rows = right.take(test, axis=0)
                rows &= flat.take(low, axis=0)
                rows |= flat.take(high, axis=0)
                flat[middle] = rows
            for tree, codes in zip(chunk.trees, self._gray_codes(slots, len(x)), strict=True):
                totals[tree % self._outputs] += self._values[tree].take(codes, mode="wrap")
        return totals.T

    def _gray_codes(self, slots: Array, rows: int) -> Array:
        """Of each row's leaf. One bit changes from a leaf to the next, so a slot is read once."""
        codes = np.zeros((len(slots), rows), np.min_scalar_type(2**self._bits - 1))
        for bit in reversed(range(self._bits)):
            plane = np.bitwise_xor.reduce(slots[:, 2**bit :: 2 ** (bit + 1)], axis=1)
            codes += codes
            codes += np.unpackbits(plane, axis=1, count=rows)
        return codes


class _Tests:
    """The distinct tests of a model's nodes."""

    def __init__(self, text: str) -> None:
        field = partial(_field, text)
        kind, threshold = field("decision_type"), field("threshold", float)
        # The k-th categorical node sends left the codes of the k-th bit set.
        lengths = np.diff(field("cat_boundaries"))
        lengths = lengths[lengths > 0]
        words = np.zeros((len(lengths), lengths.max(initial=0) + 1), "<u4")
        words[np.arange(words.shape[1]) < lengths[:, None]] = field("cat_threshold")
        words, threshold[kind & CATEGORICAL > 0] = np.unique(words, axis=0, return_inverse=True)
        self._sets = 1 - np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
        # Where training saw no NaN, LightGBM reads it as zero.
        gap_right = np.where(kind & KNOWS_NAN, ~kind & DEFAULT_LEFT > 0, threshold < 0)
        cuts, cut = np.unique(threshold, return_inverse=True)
        keys = (field("split_feature") * len(cuts) + cut) * 2 + gap_right
        _, firsts, self.of_node = np.unique(keys, return_index=True, return_inverse=True)
        self._feature, self._threshold = keys[firsts] // (2 * len(cuts)), threshold[firsts]
        self._gap_right, self._categorical = gap_right[firsts], kind[firsts] & CATEGORICAL > 0

    def __call__(self, x: Floats) -> Array:
        """For each test, the packed bits of the rows that go right."""
        right = np.empty((len(self._feature), -(-len(x) // 8)), np.uint8)
        for feature in np.unique(self._feature):
            own = slice(*np.searchsorted(self._feature, [feature, feature + 1]))
            values, threshold = np.array(x[:, feature], float), self._threshold[own]
            if self._categorical[own.start]:
                unknown = self._sets.shape[1] - 1
                codes = np.where((values >= 0) & (values < unknown), values, unknown).astype(int)
                levels = np.flatnonzero(np.bincount(codes))
                rows = np.packbits(codes == levels[:, None], axis=1).astype(SINGLE)
                # No two levels share a row, so the sum of their bytes is their union.
                right[own] = self._sets[np.ix_(threshold.astype(int), levels)] @ rows
            else:
                right[own] = np.packbits(values > threshold[:, None], axis=1)
                right[own] |= self._gap_right[own, None] * np.packbits(np.isnan(values))
        return right


def _field(text: str, key: str, kind: Any = np.int64) -> Array:
    """The numbers of every tree's line `key=`, end to end."""
    return np.fromstring(" ".join(re.findall(f"\n{key}=(.+)", text)), kind, sep=" ")


def _place(children: Ints, roots: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """For each node and leaf: its depth, its first leaf's place in its tree, and its leaves."""
    depth, low, size = np.zeros(count, int), np.zeros(count, int), np.ones(count, int)
    levels = [roots]
    while len(levels[-1]):
        below = children[:, levels[-1]].ravel()
        depth[below] = len(levels)
        levels.append(below[below < children.shape[1]])
    for level in reversed(levels):
        size[level] = size[children[:, level]].sum(axis=0)
    for level in levels:
        left, right = children[:, level]
        low[left], low[right] = low[level], low[level] + size[left]
    return depth, low, size
