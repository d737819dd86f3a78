"""What a ranking algorithm is given, and what it must supply."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from assay.algorithms.base import Algorithm
from assay.arrays import Floats, Ints


class Walk:
    """A random walk that follows an edge with chance `damping`, and otherwise jumps.

    From a node with no edge out it always jumps. `landing` is where jumps end, and sums to 1.
    """

    def __init__(
        self, sources: Ints, targets: Ints, weights: Floats, landing: Floats, damping: float
    ) -> None:
        nodes, self.landing, self.damping = len(landing), landing, damping
        self.received = np.bincount(targets, weights, nodes)
        sent = np.bincount(sources, weights, nodes)
        chances = damping * (weights / np.where(sent > 0, sent, 1)[sources])
        self._moves = csr_array((chances, (targets, sources)), (nodes, nodes))

    def followed(self, shares: Floats) -> Floats:
        """The part of them that moves along edges."""
        return np.asarray(self._moves @ shares)

    def step(self, shares: Floats) -> Floats:
        moved = self.followed(shares)
        return np.asarray(moved + (1 - moved.sum()) * self.landing)

    def residual(self, shares: Floats) -> float:
        """How far one step moves them (L1). PageRank is what no step moves."""
        return float(np.abs(self.step(shares) - shares).sum())


@dataclass(frozen=True, eq=False)
class Ranks:
    scores: Floats
    """They sum to 1."""
    changes: Floats
    """How far each iteration moved them (L1)."""
    settled: bool = True


class Ranker(Algorithm[None]):
    problems = ("ranking",)
    library = "assay"
    interpretable = True

    def rank(self, walk: Walk, deadline: float = np.inf) -> Ranks:
        raise NotImplementedError
