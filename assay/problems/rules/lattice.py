"""From frequent itemsets to the rules that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Ints, Mask
from assay.estimators.itemsets import Level, TooMany

SPLITS_PER_RULE = 30
"""For each rule allowed, how many ways of splitting an itemset in two may be looked at."""
FEWEST_SPLITS = 1_000_000


@dataclass(frozen=True, eq=False)
class Rules:
    """Each rule as three numbers of itemsets."""

    antecedent: Ints
    consequent: Ints
    union: Ints
    redundant: Mask
    """A rule with part of its antecedent has at least its confidence."""

    def __len__(self) -> int:
        return len(self.union)

    def __getitem__(self, rows: Array) -> "Rules":
        return Rules(*(column[rows] for column in vars(self).values()))


class Lattice:
    """Frequent itemsets, numbered from the shortest to the longest. Number 0 is the empty set."""

    def __init__(self, levels: Sequence[Level], baskets: int) -> None:
        self.levels, self.baskets = levels, baskets
        self.starts = np.cumsum([0, 1, *map(len, levels)])
        """The first number of each length, from length 0, and then the total."""
        self.counts = np.concatenate([[baskets], *(level.counts for level in levels)])
        self._without = np.zeros((len(levels), len(self.counts)), np.int32)
        for below, level in enumerate(levels):
            self._without[: below + 1, self.span(below + 1)] = level.without.T + self.starts[below]

    def __len__(self) -> int:
        return len(self.counts) - 1

    def span(self, length: int) -> slice:
        return slice(self.starts[length], self.starts[length + 1])

    def maximal(self) -> Mask:
        """The itemsets that are in no longer one."""
        maximal = np.ones(len(self.counts), bool)
        maximal[self._without] = False
        return maximal

    def members(self, numbers: Ints) -> Ints:
        """The items of some itemsets. Short ones repeat their last item to fill their row."""
        lengths = np.searchsorted(self.starts, numbers, side="right") - 1
        members = np.empty((len(numbers), lengths.max(initial=1)), np.int32)
        for length in np.unique(lengths):
            own = self.levels[length - 1].items[numbers[lengths == length] - self.starts[length]]
            members[lengths == length] = own[:, np.minimum(np.arange(members.shape[1]), length - 1)]
        return members

    def rules(self, confidence: float, wanted: Mask | None, most: int, longest: int = 0) -> Rules:
        """Every split of an itemset with this confidence. `wanted` items are the consequents."""
        levels = self.levels[: longest or None]
        splits = sum(len(level) << length for length, level in enumerate(levels, 1))
        if splits > max(FEWEST_SPLITS, SPLITS_PER_RULE * most):
            raise TooMany
        allowed = np.full(len(self.counts), wanted is None)
        if wanted is not None and levels:
            allowed[self.span(1)] = wanted[levels[0].items[:, 0]]
        parts = [(*np.empty((3, 0), np.int32), np.empty(0, bool))]
        best = np.zeros((2, len(levels[0]) if levels else 0))
        for length, level in enumerate(levels[1:], 2):
            sides = self._subsets(length)
            own = level.counts / self.counts[sides]
            own[[0, -1]] = -1
            simpler = _best_of_simpler(best, level)
            kept = (own >= confidence) & allowed[sides[::-1]]
            most -= int(np.count_nonzero(kept))
            if most < 0:
                raise TooMany
            unions = np.broadcast_to(sides[0], sides.shape)
            parts.append((sides[kept], sides[::-1][kept], unions[kept], (own <= simpler)[kept]))
            best = np.maximum(own, simpler, out=own)
        return Rules(*map(np.concatenate, zip(*parts, strict=True)))

    def _subsets(self, length: int) -> Ints:
        """Subsets by itemsets. The bits of a row's index, highest first, mark the items left out.

        So the rows in reverse order hold the complements.
        """
        span = self.span(length)
        subsets = np.arange(span.start, span.stop, dtype=np.int32)[None]
        for place in reversed(range(length)):
            subsets = np.concatenate([subsets, self._without[place].take(subsets)])
        return subsets


def _best_of_simpler(below: Array, level: Level) -> Array:
    """For each split, the best confidence that its consequent has from less of its antecedent."""
    best = np.zeros((2 * len(below), len(level)))
    for place, rows in enumerate(level.without.T):
        holding = best.reshape(2**place, 2, -1, len(level))[:, 0]
        np.maximum(holding, below.take(rows, axis=1).reshape(holding.shape), out=holding)
    return best
