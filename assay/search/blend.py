"""Weights for a blend, from stored predictions."""

from collections.abc import Callable, Sequence

import numpy as np

from assay.arrays import Floats

ROUNDS = 30
MOST_CONTENDERS = 6
MOST_OF_A_FAMILY = 2
STANDARD_ERRORS = 3


def greedy_weights(predictions: Floats, loss: Callable[[Floats], Floats], least: Floats) -> Floats:
    """Ensemble selection (Caruana et al., 2004): a weight for each row of `predictions`.

    `loss` gives each cell's part of its row's loss.
    Members with less than their `least` weight are dropped: they cost time in every prediction.
    """
    counts = np.zeros(len(predictions))
    total = np.zeros_like(predictions[0])
    best_loss, best = np.inf, counts
    for size in range(1, ROUNDS + 1):
        losses = loss((total + predictions) / size).sum(axis=1)
        pick = int(np.argmin(losses))
        counts = counts + (np.arange(len(counts)) == pick)
        total = total + predictions[pick]
        if losses[pick] < best_loss or size == 1:
            best_loss, best = losses[pick], counts / size
    kept = np.where(best >= np.minimum(least, best.max()), best, 0)
    return np.asarray(kept / kept.sum())


def contender_weights(losses: Floats, families: Sequence[str]) -> Floats:
    """Equal weights for the best rows of `losses` that the cases cannot tell from the very best."""
    order = np.argsort(losses.mean(axis=1), kind="stable")
    gaps = losses[order] - losses[order[0]]
    noise = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    chosen: list[int] = []
    for at in order[gaps.mean(axis=1) <= STANDARD_ERRORS * noise]:
        kin = sum(families[other] == families[at] for other in chosen)
        if kin < MOST_OF_A_FAMILY and len(chosen) < MOST_CONTENDERS:
            chosen.append(at)
    return np.bincount(chosen, minlength=len(losses)) / len(chosen)
