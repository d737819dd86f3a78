"""A detector learns what is usual, and scores each row by itself: higher is stranger."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from assay.algorithms.base import Algorithm, Params
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats, Ints

MOST_STORED = 3000


@dataclass(frozen=True, eq=False)
class Rows:
    """In random order, when they are learned from."""

    x: Floats
    """The scaled numbers, then the flags of levels and the topics of texts. It has no gaps."""
    codes: Ints
    """The categories, as in `Cells`."""


Scorer: TypeAlias = Callable[[Array], Floats]


class Detector(Algorithm[Shape], ABC):
    problems = ("outliers",)
    panel: ClassVar[bool] = False
    """Whether it is in the default blend."""
    least_spread: ClassVar[float] = 1e-3
    """Scores are put on one scale by their spread, which is taken to be no less than this."""

    def view(self, rows: Rows) -> Array:
        """The part of the rows that it looks at."""
        return rows.x

    @abstractmethod
    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        """Both this and the scorer are given the `view`."""
