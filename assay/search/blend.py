"""Weights for a blend, from stored predictions."""

from collections.abc import Callable, Sequence

import numpy as np

from assay.arrays import Floats

ROUNDS = 30
MOST_CONTENDERS = 6
MOST_OF_A_FAMILY = 2
STANDARD_ERRORS = 3


def lean_weights(predictions: Floats, loss: Callable[[Floats], Floats], prices: Floats) -> Floats:
    """`greedy_weights` without the members that add time to every prediction and no accuracy.

    A member stays if the others, weighed anew, raise the loss by more than its price, a share.
    """
    weights = greedy_weights(predictions, loss)
    while len(members := np.flatnonzero(weights)) > 1:
        others = (1 - np.eye(len(members))) * weights[members] / (1 - weights[members, None])
        now, without = loss(weights @ predictions).sum(), loss(others @ predictions[members])
        idlest = members[np.argmin((without.sum(axis=1) - now) / prices[members])]
        rest, leaner = members[members != idlest], np.zeros_like(weights)
        leaner[rest] = greedy_weights(predictions[rest], loss)
        if loss(leaner @ predictions).sum() > now * (1 + prices[idlest]):
            break
        weights = leaner
    return weights


def greedy_weights(predictions: Floats, loss: Callable[[Floats], Floats]) -> Floats:
    """Ensemble selection (Caruana et al., 2004): a weight for each row of `predictions`.

    `loss` gives each cell's part of its row's loss.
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
    return best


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
