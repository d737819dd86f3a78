"""How much each forecast counts in the combination.

A few backtests cannot rank good models, and an average of good models beats nearly any one of
them (Petropoulos and Svetunkov, 2020). So weights start from a fixed combination, and leave it
only as far as the evidence reaches.
"""

import numpy as np
from scipy import special

from assay.arrays import Floats

TOLERANCE = 0.12
"""A model that is surely worse than the best by this share keeps 1/e of its weight."""
SMALLEST_WEIGHT = 0.05
CONFIDENCE = 0.95
LEAST_GAIN = 0.02


def weigh(losses: Floats, trust: Floats) -> Floats:
    """`losses` has a row for each model and a column for each backtest."""
    means = losses.mean(axis=1)
    best = losses[means.argmin()]
    sure = np.maximum(means - means.min() - _standard_error(losses - best, means), 0)
    gaps = sure / max(means.min(), 1e-6 * means.max(), 1e-300)
    weights = trust * np.exp(-gaps / TOLERANCE)
    # The lightest go first, so that many near copies of one model do not all fall together.
    for lightest in np.argsort(weights)[:-1]:
        if weights[lightest] < SMALLEST_WEIGHT * weights.sum():
            weights[lightest] = 0
    return np.asarray(weights / weights.sum())


def clearly_beats(losses: Floats, other: Floats, *, pooled: bool = False) -> bool:
    """By a margin and, unless the backtests are `pooled` over many series, by a t test."""
    gain = (other - losses).mean()
    error = _standard_error((other - losses)[None], other.mean(keepdims=True))[0]
    bar = 0 if pooled else special.stdtrit(max(1, len(losses) - 1), CONFIDENCE)
    return bool(gain > bar * error and gain > LEAST_GAIN * other.mean())


def _standard_error(differences: Floats, sizes: Floats) -> Floats:
    """Of each row's mean. A few backtests may agree by luck, so one imagined is added."""
    count = differences.shape[1]
    variance = (count * differences.var(axis=1) + (0.3 * sizes) ** 2) / count
    return np.asarray(np.sqrt(variance / count))
