"""Artificial outliers, which stand in for the labels that there are not."""

from dataclasses import dataclass

import numpy as np

from assay.algorithms.outliers.base import Rows
from assay.arrays import Floats, Ints
from assay.data.cells import UNKNOWN, Cells
from assay.estimators.neighbours import Neighbours
from assay.metrics.ranking import auc
from assay.problems.unlabelled.coordinates import Coordinates

EACH = 150
CLUMP_SHARE = 0.03
FAR = 5.0
REAL, CLUMP = 0, 1


@dataclass(frozen=True, eq=False)
class Planted:
    """Real rows, a clump that lies apart, rows spliced from two, and rows with one wild cell."""

    rows: Rows
    kinds: Ints

    @classmethod
    def among(cls, cells: Cells, real: Rows, coordinates: Coordinates, seed: int) -> "Planted":
        random = np.random.default_rng(seed)
        changed = [_spliced(cells, random), _wild(cells, coordinates, random)]
        parts = [real, _clump(real, random), *(Rows(coordinates(c), c.codes) for c in changed)]
        rows = Rows(np.vstack([p.x for p in parts]), np.vstack([p.codes for p in parts]))
        return cls(rows, np.repeat(range(len(parts)), [len(part.x) for part in parts]))

    @property
    def learned(self) -> Rows:
        """The clump is learned from too: the test is whether its rows hide one another."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.kinds <= CLUMP))
        return Rows(self.rows.x[order], self.rows.codes[order])

    def auc(self, scores: Floats) -> float:
        """The chance that a planted row scores above a real one, each kind counting equally."""
        weights = 1 / np.bincount(self.kinds)[self.kinds]
        return float(auc(self.kinds != REAL, scores, weights[None])[0])


def _clump(real: Rows, random: np.random.Generator) -> Rows:
    count = max(1, round(CLUMP_SHARE * len(real.x)))
    near = Neighbours(real.x).nearest(real.x[:1], count)[1][0]
    direction = random.normal(size=real.x.shape[1])
    length = np.sqrt(real.x.var(axis=0).sum()) + 1
    x = real.x[near] + direction * length / np.linalg.norm(direction)
    return Rows((x + x.mean(axis=0)) / 2, real.codes[near])


def _spliced(cells: Cells, random: np.random.Generator) -> Cells:
    first, second = (cells[random.integers(len(cells), size=EACH)] for _ in range(2))
    pairs = (
        (first.numbers, second.numbers),
        (first.codes, second.codes),
        (first.texts, second.texts),
    )
    return Cells(*(np.where(random.random(a.shape) < 0.5, a, b) for a, b in pairs))


def _wild(cells: Cells, coordinates: Coordinates, random: np.random.Generator) -> Cells:
    wild, numbers = cells[random.integers(len(cells), size=EACH)], len(coordinates.numbers)
    columns = numbers + cells.codes.shape[1]
    for row, at in enumerate(random.integers(columns, size=EACH) if columns else ()):
        if at < numbers:
            value = coordinates.centre[at] + random.choice([-FAR, FAR]) * coordinates.spread[at]
            wild.numbers[row, coordinates.numbers[at].place] = value
        else:
            wild.codes[row, at - numbers] = UNKNOWN
    return wild
