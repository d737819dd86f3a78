"""Which columns make a row strange: those in which it differs most from similar, usual rows."""

import numpy as np

from assay.arrays import Array, Floats, Ints
from assay.data.cells import FIRST_LEVEL, MISSING, Cells, Layout
from assay.estimators.neighbours import Neighbours
from assay.problems.unlabelled.coordinates import Coordinates

MOST_USUAL = 2000
PEERS = 8
MOST_REASONS = 3
LEAST_SHARE = 0.25
"""Of the first reason's strength, the least that another must have."""
LEAST_VARIANCE = 0.02
RARE = 0.02


class Reasons:
    def __init__(self, layout: Layout, coordinates: Coordinates, usual: Cells) -> None:
        self._layout, self._coordinates = layout, coordinates
        self._shares = [
            np.bincount(codes, minlength=FIRST_LEVEL + len(column.levels)) / len(codes)
            for column, codes in zip(layout.categories, usual.codes.T, strict=True)
        ]
        self._usual = usual[:MOST_USUAL]
        self._stored = Neighbours(coordinates(self._usual))
        sources = np.array([feature.column for feature in coordinates.features])
        self._topics = [sources == column.name for column in layout.texts]
        self._typical = self._differences(self._usual)[0].mean(axis=0) + LEAST_VARIANCE

    def __call__(self, cells: Cells) -> Array:
        """For each row, such as "amount is 950 (similar rows: 41); city is Oslo (rare)"."""
        texts = np.empty(len(cells), object)
        if not len(cells):
            return texts
        differences, expected = self._differences(cells)
        strengths = differences / self._typical
        leading = np.argsort(-strengths, axis=1, kind="stable")[:, :MOST_REASONS]
        for row, columns in enumerate(leading):
            least = LEAST_SHARE * strengths[row, columns[0]]
            named = [at for at in columns if strengths[row, at] > least]
            phrases = [self._phrase(cells, row, at, expected) for at in named]
            texts[row] = "; ".join(phrases) or "no one column stands out"
        return texts

    def _differences(self, cells: Cells) -> tuple[Floats, Floats]:
        """Rows by numbers, categories and texts; and what the peers' numbers are, on average."""
        x, coordinates = self._coordinates(cells), self._coordinates
        peers = self._stored.others(x, min(PEERS, max(1, len(self._stored.x) // 4)))[1]
        expected = sum(self._stored.x[at] for at in peers.T) / peers.shape[1]
        squares, numbers = (x - expected) ** 2, len(coordinates.numbers)
        parts = [np.where(np.isnan(coordinates.values(cells)), 0, squares[:, :numbers])]
        for at, codes in enumerate(cells.codes.T):
            parts.append(self._level_differences(codes, at, peers))
        parts += [squares[:, topics].sum(axis=1) for topics in self._topics]
        means = np.asarray(expected)[:, :numbers] * coordinates.spread + coordinates.centre
        return np.column_stack(parts), means

    def _level_differences(self, codes: Ints, at: int, peers: Ints) -> Floats:
        """How seldom the peers have a row's level, weighed by how rare it is altogether."""
        unlike = (self._usual.codes[peers, at] != codes[:, None]).mean(axis=1)
        surprise = -np.log(self._shares[at][codes] + 0.1 / len(self._usual))
        return np.asarray((unlike * surprise) ** 2 * (codes != MISSING))

    def _phrase(self, cells: Cells, row: int, at: int, expected: Floats) -> str:
        numbers, categories = self._coordinates.numbers, self._layout.categories
        if at < len(numbers):
            number = numbers[at]
            value, peers = cells.numbers[row, number.place], expected[row, at]
            return f"{number.name} is {number.show(value)} (similar rows: {number.show(peers)})"
        at -= len(numbers)
        if at >= len(categories):
            return f"{self._layout.texts[at - len(categories)].name} has unusual words"
        column, code = categories[at], cells.codes[row, at]
        if code < FIRST_LEVEL:
            return f"{column.name} is a new category"
        why = "rare" if self._shares[at][code] < RARE else "unlike similar rows"
        return f"{column.name} is {column.levels[code - FIRST_LEVEL]} ({why})"
