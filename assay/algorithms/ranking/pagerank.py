import contextlib
import time
from collections.abc import Sequence

import numpy as np
from scipy.sparse.linalg import LinearOperator, bicgstab

from assay.algorithms import register
from assay.algorithms.base import Start
from assay.algorithms.ranking.base import Ranker, Ranks, Walk
from assay.arrays import Floats

TOLERANCE = 1e-9
"""On the errors of all nodes added up, however many the nodes are."""
MOST_SOLVER_STEPS = 30


@register
class PageRank(Ranker):
    """The share of time that a random walk along the edges spends at each node."""

    name = "pagerank"
    anytime = True

    def starts(self, shape: None) -> Sequence[Start]:
        return [Start(1)]

    def rank(self, walk: Walk, deadline: float = np.inf) -> Ranks:
        """Power iteration (Page et al., 1999), from a start that is nearly right."""
        (scores, changes), damping = _solved(walk, deadline), walk.damping
        # Each step shrinks the error by the damping. That bounds the steps, and the error left.
        for _ in range(int(np.log(TOLERANCE / 2) / np.log(damping)) + 1):
            last, scores = scores, walk.step(scores)
            changes.append(float(np.abs(scores - last).sum()))
            if changes[-1] * damping / (1 - damping) < TOLERANCE:
                break
            if time.monotonic() > deadline:
                return Ranks(scores, np.array(changes), settled=False)
        return Ranks(scores, np.array(changes))


def _solved(walk: Walk, deadline: float) -> tuple[Floats, list[float]]:
    """BiCGSTAB needs a third of the steps, but bounds no error and may break down."""
    scores, changes = walk.landing, list[float]()

    def note(found: Floats) -> None:
        nonlocal scores
        if 0 < (total := (found := np.maximum(found, 0)).sum()) < np.inf:
            last, scores = scores, found / total
            changes.append(float(np.abs(scores - last).sum()))
        if time.monotonic() > deadline:
            raise TimeoutError

    system = LinearOperator((len(scores),) * 2, lambda x: x - walk.followed(x), dtype=float)
    with contextlib.suppress(TimeoutError), np.errstate(all="ignore"):
        note(bicgstab(system, scores, rtol=TOLERANCE, maxiter=MOST_SOLVER_STEPS, callback=note)[0])
    return scores, changes
