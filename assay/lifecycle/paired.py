"""The paired test of two models on the same cases."""

import math

import numpy as np
from scipy.special import stdtr

from assay.metrics.bootstrap import Bootstrap
from assay.problems.base import Duel
from assay.results import Contest
from assay.search.trials import Metric

MOST_ROWS = 5000
ROUNDING = 1e-9


def paired_test(duel: Duel, metric: Metric) -> Contest | None:
    """A t test whose standard error comes from resampling whole groups; None if they are too few.

    Counting the resamples that show no gain would reject far too often when groups are few.
    """
    cases, groups = len(duel.groups), len(np.unique(duel.groups))
    if groups < 2:
        return None
    champion, challenger = duel.champion(np.arange(cases)), duel.challenger(np.arange(cases))
    bootstrap = Bootstrap.of(duel.groups, MOST_ROWS)
    resamples = (np.repeat(bootstrap.rows, counts.astype(int)) for counts in bootstrap.counts[1:])
    gains = np.array([duel.champion(rows) - duel.challenger(rows) for rows in resamples])
    gain, usable = champion - challenger, gains[np.isfinite(gains)]
    if not math.isfinite(gain) or len(usable) < len(gains) / 2:
        return None
    error = usable.std(ddof=1) * bootstrap.narrowing * math.sqrt(groups / (groups - 1))
    if abs(gain) <= ROUNDING * abs(champion):
        p_value = 0.5
    else:
        p_value = float(stdtr(groups - 1, -gain / error) if error else gain < 0)
    return Contest(cases, groups, metric.loss(champion), metric.loss(challenger), p_value)
