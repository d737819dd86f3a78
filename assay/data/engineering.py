"""Which numbers matter, and arithmetic combinations of them, which trees can only approximate."""

import itertools
from collections.abc import Sequence

import numpy as np

from assay.arrays import Array, Floats, Ints
from assay.data.cells import Cells, Feature

MOST_PARENTS = 14
MOST_COMBINATIONS = 30
SAMPLE = 4000
BINS = 12
OPERATIONS = {"−": np.subtract, "+": np.add, "×": np.multiply, "/": np.divide}


class Combinations:
    """The sums, differences, products and ratios that explain most beyond their two parents."""

    def __init__(
        self, features: Sequence[Feature], kept: Ints, cells: Cells, target: Floats
    ) -> None:
        step = 1 + len(cells) // SAMPLE
        values, target = cells.numbers[::step][:, kept], target[::step, :8]
        target = target - target.mean(axis=0)
        varied = [at for at in range(len(kept)) if len(np.unique(values[:200, at])) > 4]
        bins = {at: bins_of(values[:, at]) for at in varied}
        parents = sorted(varied, key=lambda at: -explained(bins[at], target))[:MOST_PARENTS]
        gains = {}
        for a, b in itertools.combinations(parents, 2):
            rest = target - _fitted(bins[a], target)
            rest = rest - _fitted(bins[b], rest)
            alone = max(explained(bins[a], target), explained(bins[b], target))
            options = {}
            for sign in OPERATIONS:
                combined = bins_of(_combine(values, a, b, sign))
                options[a, b, sign] = explained(combined, rest) + max(
                    0, explained(combined, target) - alone
                )
            best = max(options, key=options.__getitem__)
            gains[best] = options[best]
        chosen = sorted(gains, key=lambda key: -gains[key])[: min(MOST_COMBINATIONS, 2 * len(kept))]
        self._recipes = [(kept[a], kept[b], sign) for a, b, sign in chosen]
        self.features = [
            Feature(f"{features[a].name} {sign} {features[b].name}", features[a].column)
            for a, b, sign in chosen
        ]

    def __call__(self, cells: Cells) -> Array:
        block = np.empty((len(cells), len(self._recipes)), np.float32, order="F")
        for at, recipe in enumerate(self._recipes):
            block[:, at] = _combine(cells.numbers, *recipe)
        return block


def _combine(values: Floats, a: int, b: int, sign: str) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.clip(OPERATIONS[sign](values[:, a], values[:, b]), -1e30, 1e30))


def relevance(numbers: Floats, target: Floats) -> Floats:
    """How much of the target each column's bins explain, beyond what as many would by chance."""
    step = 1 + len(numbers) // SAMPLE
    target = target[::step] - target[::step].mean(axis=0)
    target = target[:, np.argsort(-target.var(axis=0), kind="stable")[:8]]
    chance = target.var(axis=0).sum()
    columns = map(bins_of, np.ascontiguousarray(numbers[::step].T))
    return np.array(
        [explained(bins, target) - chance * np.count_nonzero(np.bincount(bins)) for bins in columns]
    )


def bins_of(values: Floats) -> Ints:
    edges = np.sort(values)[len(values) * np.arange(1, BINS) // BINS]
    return np.searchsorted(edges, values)


def _fitted(bins: Ints, target: Floats) -> Floats:
    counts = np.maximum(np.bincount(bins), 1)
    return np.column_stack([np.bincount(bins, output) / counts for output in target.T])[bins]


def explained(bins: Ints, target: Floats) -> float:
    counts = np.maximum(np.bincount(bins), 1)
    return float(sum((np.bincount(bins, output) ** 2 / counts).sum() for output in target.T))
