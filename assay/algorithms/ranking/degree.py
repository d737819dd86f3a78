import numpy as np

from assay.algorithms import register
from assay.algorithms.ranking.base import Ranker, Ranks, Walk


@register
class Degree(Ranker):
    """The share of all edges, by weight, that lead to each node."""

    name = "degree"
    baseline = True

    def rank(self, walk: Walk, deadline: float = np.inf) -> Ranks:
        return Ranks(walk.received / walk.received.sum(), np.empty(0))
