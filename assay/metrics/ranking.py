"""Metrics of how well scores order the rows."""

import numpy as np

from assay.arrays import Array, Floats


def by_score(scores: Array, *weights: Floats) -> list[Floats]:
    """Each matrix of weights summed over tied scores, from the highest score down."""
    order = np.argsort(-scores)
    starts = np.flatnonzero(np.diff(scores[order], prepend=np.inf))
    tied = len(starts) < len(order)
    return [np.add.reduceat(w[:, order], starts, axis=1) if tied else w[:, order] for w in weights]


def auc(positive: Array, scores: Array, weights: Floats) -> Floats:
    hits, misses = by_score(scores, weights * positive, weights * ~positive)
    above = np.cumsum(hits, axis=1) - hits / 2
    return np.asarray((above * misses).sum(axis=1) / (hits.sum(axis=1) * misses.sum(axis=1)))


def lift(response: Array, scores: Array, weights: Floats) -> Floats:
    """The mean response in the top-scored tenth over the overall one. Ties count pro rata."""
    size, gain = by_score(scores, weights, weights * response)
    tenth = size.sum(axis=1, keepdims=True) / 10
    inside = np.clip(tenth - (np.cumsum(size, axis=1) - size), 0, size)
    top = (gain * inside / np.where(size > 0, size, 1)).sum(axis=1)
    total = gain.sum(axis=1)
    return np.where(total > 0, 10 * top / total, np.nan)


def gains(response: Array, scores: Array, weights: Floats, shares: Array) -> Floats:
    """The share of all response that each top share of rows holds. `weights` is one row."""
    size, gain = (np.cumsum([0, *w[0]]) for w in by_score(scores, weights, weights * response))
    return np.asarray(np.interp(shares, size / size[-1], gain / gain[-1]))
