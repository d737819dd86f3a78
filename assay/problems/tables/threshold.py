"""Where to cut the probability of the positive class."""

from collections.abc import Callable

import numpy as np

from assay.arrays import Floats
from assay.problems.tables.target import Observed

LEAST_GAIN = 0.01
KERNEL = np.array([1, 2, 3, 4, 3, 2, 1]) / 16


def confusions(truth: Observed, scores: Floats, cuts: Floats) -> Floats:
    """The confusion matrix at each of the rising `cuts`."""
    place = np.searchsorted(cuts, scores, side="right")
    counts = np.array(
        [np.bincount(place, truth.weights * (truth.y == k), len(cuts) + 1) for k in (0, 1)]
    )
    below = np.cumsum(counts, axis=1)[:, :-1].T
    return np.stack([below, counts.sum(axis=1) - below], axis=2)


def best_threshold(truth: Observed, scores: Floats, metric: Callable[[Floats], Floats]) -> float:
    """One half, unless another cut is clearly better."""
    positive, shares = scores[truth.y == 1], np.linspace(0.01, 0.99, 50)
    if not len(positive):
        return 0.5
    cuts = np.unique([*np.quantile(scores, shares), *np.quantile(positive, shares), 0.5])
    with np.errstate(all="ignore"):
        values = np.nan_to_num(metric(confusions(truth, scores, cuts)))
    # The curve is jagged, and its highest point is mostly luck.
    best = int(np.argmax(np.convolve(np.pad(values, 3, "edge"), KERNEL, "valid")))
    gain = values[best] - values[np.searchsorted(cuts, 0.5)]
    return float(cuts[best]) if gain > LEAST_GAIN else 0.5
