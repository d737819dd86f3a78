"""A clusterer offers partitions, from coarse to fine. The problem judges them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from assay.algorithms.base import Algorithm, Params
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats, Ints
from assay.estimators.neighbours import Neighbours

NOISE = -1


@dataclass(frozen=True, eq=False)
class Partition:
    labels: Ints
    assign: Callable[[Floats], Ints] | None = None
    """Labels any rows. Without it, a row joins the nearest of those that were clustered."""
    reach: float = np.inf
    """A row that is further than this from all of them is noise."""
    tree: Floats | None = None
    """The SciPy linkage that it was cut from."""

    @property
    def count(self) -> int:
        return len(np.unique(self.labels[self.labels != NOISE]))

    def assigner(self, x: Floats) -> Callable[[Floats], Ints]:
        return self.assign or _Nearest(Neighbours(x), self.labels, self.reach)


@dataclass(frozen=True, eq=False)
class _Nearest:
    stored: Neighbours
    labels: Ints
    reach: float

    def __call__(self, x: Floats) -> Ints:
        distances, places = self.stored.nearest(x)
        return np.where(distances[:, 0] > self.reach, NOISE, self.labels[places[:, 0]])


class Clusterer(Algorithm[Shape], ABC):
    problems = ("clustering",)

    @abstractmethod
    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        """One for each of the rising `counts`. One that finds its own count may ignore them."""


def up_to(counts: Sequence[int], most: int) -> Sequence[int]:
    """The counts that a slow algorithm tries: the user's own, however large, is one."""
    return [count for count in counts if count <= most] or counts[:1]
