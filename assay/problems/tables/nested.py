"""Nested cross-validation, for tables too small to spare a holdout."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.selection import Selector
from assay.problems.tables.target import Answers
from assay.search.trials import Trial


def nested_answers(table: Prepared, selector: Selector, trials: Sequence[Trial]) -> Answers:
    """For each fold, the answers of a winner that was chosen, fitted and tuned without it.

    The fit that leaves out folds a and b serves a's inner search and b's, which halves the cost.
    """
    folds = table.split.folds
    unit_of = {pair: len(folds) + at for at, pair in enumerate(table.split.pairs)}

    def inner(trial: Trial, outer: int, fold: int) -> Floats:
        both = trial.results[unit_of[min(outer, fold), max(outer, fold)]].data.predicted
        size = len(folds[fold].valid)
        return np.asarray(both[:size] if fold < outer else both[-size:])

    parts = []
    for outer in range(len(folds)):
        others = [fold for fold in range(len(folds)) if fold != outer]
        truth = table.truth[np.concatenate([folds[fold].valid for fold in others])]
        inside = {t: np.concatenate([inner(t, outer, fold) for fold in others]) for t in trials}
        chosen = selector.select(inside, truth)
        target = table.target.tuned(truth, chosen.mix(inside), blended=chosen.blended)
        parts.append(
            target.answer(chosen.mix({t: t.results[outer].data.predicted for t in trials}))
        )
    return Answers(
        np.concatenate([part.predicted for part in parts]),
        np.concatenate([part.decided for part in parts]),
    )
