"""What a miner of itemsets must supply. All find the same itemsets, and so the same rules."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from assay.algorithms.base import Algorithm
from assay.estimators.itemsets import Level


@dataclass(frozen=True)
class Shape:
    named: bool
    """Whether the user said which algorithms to run."""


class Miner(Algorithm[Shape]):
    problems = ("rules",)
    interpretable = True

    def mine(self, matrix: csr_array, fewest: int, longest: int | None, most: int) -> list[Level]:
        """The itemsets in at least `fewest` rows of baskets by items; `TooMany` past `most`."""
        raise NotImplementedError
