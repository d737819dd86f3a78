"""The space in which rows are clustered, and the model that assigns new ones."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.data.cells import Cells
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.model import BatchedModel
from assay.problems.unlabelled.projection import Components
from assay.problems.unlabelled.table import Unlabelled

MOST_WIDTH = 40
FEW_VALUES = 10
LARGEST_STRETCH = 2.0
FARTHEST = 8.0


class Embedding:
    """Coordinates, with each stepped column weighed by how much it has to do with the others.

    A category leaves clean gaps between its levels. If it is unrelated to everything else, those
    gaps would cut each real cluster into pieces, and every index would reward that.
    """

    def __init__(self, coordinates: Coordinates, cells: Cells, keep: Collection[str]) -> None:
        self.coordinates = coordinates
        x = self._plain(cells)
        columns = np.array([feature.column for feature in coordinates.features])
        flags = np.array([feature.kind == "flag" for feature in coordinates.features])
        steps = np.array([len(np.unique(values)) for values in coordinates.scaled(cells).T])
        stepped = flags.copy()
        stepped[: len(steps)] = (steps <= min(FEW_VALUES, len(x) / 10)) & (steps > 0)
        related = _relatedness(x, columns)
        self._weights = np.ones(len(columns))
        for name in dict.fromkeys(columns[stepped]):
            own = columns == name
            weight = 1.0 if name in keep else related[own].max()
            if flags[own].any():
                weight /= max(np.sqrt(x[:, own].var(axis=0).sum()), 1 / LARGEST_STRETCH)
            self._weights[own] = weight
        if not self._weights.any():
            self._weights[:] = 1
        self.ignored = list(dict.fromkeys(map(str, columns[self._weights == 0])))
        wide = len(columns) > MOST_WIDTH
        self._components = Components(self._weighed(cells), MOST_WIDTH) if wide else None

    @property
    def plain(self) -> bool:
        """Whether it is just the coordinates."""
        return bool((self._weights == 1).all()) and self._components is None

    def __call__(self, cells: Cells) -> Floats:
        x = self._weighed(cells)
        return np.ascontiguousarray(self._components(x) if self._components else x)

    def _weighed(self, cells: Cells) -> Floats:
        return self._plain(cells) * self._weights

    def _plain(self, cells: Cells) -> Floats:
        """Far values are drawn in, or one typo would be the clearest cluster of all."""
        return np.clip(self.coordinates(cells), -FARTHEST, FARTHEST)


def _relatedness(x: Floats, columns: Array) -> Floats:
    """Each feature's strongest correlation with another column, beyond what chance gives."""
    spread = x.std(axis=0)
    standard = (x - x.mean(axis=0)) / np.where(spread > 0, spread, 1)
    squares = (standard.T @ standard / len(x)) ** 2 * (columns[:, None] != columns)
    chance = min(0.5, (10 + 2 * np.log(len(columns))) / len(x))
    return np.asarray(np.sqrt(np.maximum(squares.max(axis=1) - chance, 0) / (1 - chance)))


@dataclass(frozen=True, eq=False)
class Assigner:
    embedding: Embedding
    assign: Callable[[Floats], Ints]

    def __call__(self, cells: Cells) -> Ints:
        return self.assign(self.embedding(cells))


class ClusterModel(BatchedModel):
    outputs = ("cluster",)

    def __init__(self, table: Unlabelled, assigner: Assigner, numbering: Ints) -> None:
        """`numbering` gives the cluster for each of the algorithm's labels, and last for noise."""
        super().__init__(table.layout, table.echoed)
        self._assigner, self._numbering = assigner, numbering

    def describe(self, cells: Cells) -> pd.DataFrame:
        return pd.DataFrame({"cluster": self._numbering[self._assigner(cells)]})
