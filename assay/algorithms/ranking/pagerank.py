import time
from collections.abc import Sequence

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Start
from assay.algorithms.ranking.base import Ranker, Ranks, Walk

TOLERANCE = 1e-9
"""On the errors of all nodes added up, however many the nodes are."""


@register
class PageRank(Ranker):
    """The share of time that a random walk along the edges spends at each node."""

    name = "pagerank"
    anytime = True

    def starts(self, shape: None) -> Sequence[Start]:
        return [Start(1)]

    def rank(self, walk: Walk, deadline: float = np.inf) -> Ranks:
        """Power iteration (Page et al., 1999)."""
        scores, changes, damping = walk.landing, [], walk.damping
        # Each step shrinks the error by the damping. That bounds the steps, and the error left.
        for _ in range(int(np.log(TOLERANCE / 2) / np.log(damping)) + 1):
            last, scores = scores, walk.step(scores)
            changes.append(float(np.abs(scores - last).sum()))
            if changes[-1] * damping / (1 - damping) < TOLERANCE:
                break
            if time.monotonic() > deadline:
                return Ranks(scores, np.array(changes), settled=False)
        return Ranks(scores, np.array(changes))
