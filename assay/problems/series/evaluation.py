"""How sure the holdout's figures are."""

from collections.abc import Mapping

import numpy as np

from assay.arrays import Floats, Ints
from assay.exhibits import Note
from assay.metrics.bootstrap import Bootstrap
from assay.metrics.forecasting import averaged, overall

ENOUGH_SERIES = 10
FEWEST_BLOCKS = 4
BOOTSTRAP_POINTS = 6000


def blocks(series: Ints, steps: int) -> Ints:
    """What is resampled together, for a row of steps of each series.

    That is a series or, with few of them, a run of steps, since neighbouring errors are alike.
    """
    length = (
        steps if len(set(series.tolist())) >= ENOUGH_SERIES else max(1, round(steps ** (1 / 3)))
    )
    return np.asarray(series[:, None] * steps + np.arange(steps) // length)


def uncertainty(
    losses: Mapping[str, Floats], baseline: Mapping[str, Floats], groups: Ints, metric: str
) -> tuple[dict[str, tuple[float, float]], list[Note]]:
    """The 95% interval of each metric, and what to say if the baseline is not clearly beaten."""
    counted = ~np.isnan(losses[metric])
    if len(np.unique(groups[counted])) < FEWEST_BLOCKS:
        return {}, [Note("The holdout is too short to say how sure these figures are.", True)]
    bootstrap = Bootstrap.of(groups[counted], BOOTSTRAP_POINTS)

    def resampled(name: str, loss: Floats) -> Floats:
        return averaged(name, loss[counted][bootstrap.rows], bootstrap.counts)

    intervals = {
        name: interval
        for name, loss in losses.items()
        if (interval := bootstrap.interval(overall(name, loss), resampled(name, loss)))
        # A few steps that were all covered do not make a coverage certain.
        and interval[0] < interval[1]
    }
    gain = overall(metric, baseline[metric]) - overall(metric, losses[metric])
    gains = resampled(metric, baseline[metric]) - resampled(metric, losses[metric])
    lead = bootstrap.interval(gain, gains)
    if lead and lead[0] > 0:
        return intervals, []
    verdict = "did worse than" if lead and lead[1] < 0 else "cannot be told from"
    return intervals, [Note(f"On the holdout the model {verdict} the baseline.", warning=True)]
