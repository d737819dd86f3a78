"""Optuna: the next setting to try for one algorithm."""

import warnings
from collections.abc import Sequence

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState, create_trial

from assay.algorithms.base import Choice, Params, Real, Space, Whole
from assay.search.trials import Metric, Trial

RANDOM_TRIALS = 4
DRAWS = 5


def distribution(values: Real | Whole | Choice) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values.options)
    if isinstance(values, Whole):
        return IntDistribution(values.low, values.high, log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def within(space: Space, params: Params) -> bool:
    return all(
        params[key] in values.options
        if isinstance(values, Choice)
        else values.low <= params[key] <= values.high
        for key, values in space.items()
    )


class Tuner:
    """A study of one algorithm's space. What it suggests follows from its trials and the seed."""

    def __init__(self, space: Space, defaults: Params, metric: Metric) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._space, self._defaults, self._metric = space, defaults, metric
        self._distributions = {key: distribution(values) for key, values in space.items()}
        self._study = optuna.create_study()

    def tell(self, trial: Trial) -> None:
        if not within(self._space, trial.params):
            return
        told = create_trial(
            state=TrialState.PRUNED if trial.score is None else TrialState.COMPLETE,
            value=None if trial.score is None else self._metric.loss(trial.score),
            params={key: trial.params[key] for key in self._space},
            distributions=self._distributions,
        )
        self._study.add_trial(told)

    def ask(self, seed: int, tried: Sequence[Params]) -> Params | None:
        """A setting that is not among `tried`, or None if the space seems used up."""
        samplers = [optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)]
        for sampler in [*samplers, *[optuna.samplers.RandomSampler(seed)] * DRAWS]:
            self._study.sampler = sampler
            with warnings.catch_warnings(action="ignore"):
                asked = self._study.ask(self._distributions)
            # Its result arrives through `tell`; samplers ignore a failed trial.
            self._study.tell(asked, state=TrialState.FAIL)
            if (params := {**self._defaults, **asked.params}) not in tried:
                return params
        return None
