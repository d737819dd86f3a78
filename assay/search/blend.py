"""Greedy ensemble selection on stored predictions (Caruana et al., 2004)."""

from collections.abc import Callable

import numpy as np

from assay.arrays import Floats

ROUNDS = 30
SMALLEST_WEIGHT = 0.04


def greedy_weights(predictions: Floats, loss: Callable[[Floats], Floats]) -> Floats:
    """A weight for each row of `predictions`. `loss` gives a value for each row of its argument.

    Members with next to no weight are dropped: they cost time in every prediction.
    """
    counts = np.zeros(len(predictions))
    total = np.zeros_like(predictions[0])
    best_loss, best = np.inf, counts
    for size in range(1, ROUNDS + 1):
        losses = loss((total + predictions) / size)
        pick = int(np.argmin(losses))
        counts = counts + (np.arange(len(counts)) == pick)
        total = total + predictions[pick]
        if losses[pick] < best_loss or size == 1:
            best_loss, best = losses[pick], counts / size
    kept = np.where(best >= min(SMALLEST_WEIGHT, best.max()), best, 0)
    return np.asarray(kept / kept.sum())
