"""Nested cross-validation, for tables too small to spare a holdout."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats
from assay.problems.tables.selection import Selector
from assay.problems.tables.splitting import Split
from assay.problems.tables.target import Observed
from assay.search.trials import Trial


def nested_predictions(
    selector: Selector, split: Split, trials: Sequence[Trial], truth: Observed
) -> Floats:
    """For each fold, the predictions of a winner chosen and fitted without it.

    The fit that leaves out folds a and b serves a's inner search and b's, which halves the cost.
    """
    unit_of = {pair: len(split.folds) + at for at, pair in enumerate(split.pairs)}

    def inner(trial: Trial, outer: int, fold: int) -> Floats:
        both = trial.results[unit_of[min(outer, fold), max(outer, fold)]].data.predicted
        size = len(split.folds[fold].valid)
        return np.asarray(both[:size] if fold < outer else both[-size:])

    parts = []
    for outer in range(len(split.folds)):
        others = [fold for fold in range(len(split.folds)) if fold != outer]
        rows = np.concatenate([split.folds[fold].valid for fold in others])
        predictions = {t: np.concatenate([inner(t, outer, f) for f in others]) for t in trials}
        chosen = selector.select(predictions, truth[rows])
        parts.append(chosen.mix({t: t.results[outer].data.predicted for t in trials}.__getitem__))
    return np.concatenate(parts)
