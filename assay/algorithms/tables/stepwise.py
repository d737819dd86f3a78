from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start
from assay.algorithms.tables._equations import (
    affine,
    by_column,
    coefficients,
    explanation,
    odds_ratios,
    only,
    r_squared,
)
from assay.algorithms.tables.base import Learner, Shape, Training, at_most
from assay.arrays import Floats, Ints
from assay.estimators.base import Standard
from assay.exhibits import Exhibit

MOST_COLUMNS = 100
MOST_FOR_BACKWARD = 30
MOST_SELECTED = 20
MOST_ROWS = 5000
FEW_ROWS = 1500
"""Times the model's outputs. Below it, one validation split is too noisy to choose by."""
LEAST_GAIN = 1e-4


@dataclass(frozen=True)
class Step:
    columns: Sequence[str]
    error: float


@dataclass(frozen=True, eq=False)
class Selected:
    """A model of some of the inputs, and the steps that led to them."""

    inputs: Sequence[int]
    model: Any
    steps: Sequence[Step]

    def predict(self, x: Floats) -> Any:
        return self.model.predict(x[:, self.inputs])

    def predict_proba(self, x: Floats) -> Any:
        return self.model.predict_proba(x[:, self.inputs])


@register
class Stepwise(Learner):
    """A linear or logistic model of columns chosen forward, backward or floating."""

    name = "stepwise"
    library = "mlxtend"
    requires = ("mlxtend.feature_selection",)
    encoding = "plain"
    interpretable = True

    def declines(self, shape: Shape) -> str | None:
        if shape.columns > MOST_COLUMNS:
            return f"each step refits once for each input, and there are over {MOST_COLUMNS}"
        return "it needs two inputs to choose from" if shape.columns < 2 else None

    def space(self, shape: Shape) -> Space:
        backward = ("backward",) if shape.columns <= MOST_FOR_BACKWARD else ()
        return {"direction": Choice(("forward", *backward)), "floating": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"direction": "forward", "floating": False})]

    def cost(self, shape: Shape, params: Params) -> float:
        rows, steps = min(shape.rows, MOST_ROWS), min(MOST_SELECTED, shape.columns / 2 + 1)
        fits = steps * (shape.columns - steps / 2) * _splits(rows, shape.outputs)
        each = 0.004 + rows * 2.5e-7 * shape.outputs if shape.classes else 0.002 + rows * 2e-7
        return fits * each * (1.5 if params["floating"] else 1)

    def build(self, params: Params, data: Training) -> Any:
        return make_pipeline(StandardScaler(), _model(data, tolerance=1e-5))

    def fit(self, params: Params, data: Training) -> Any:
        steps, groups = _select(params, at_most(data, MOST_ROWS)), by_column(data)
        inputs = [at for column in steps[-1].columns for at in groups[column]]
        return Selected(inputs, super().fit(params, only(data, inputs)), steps)

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        model, data = estimator.model, only(data, estimator.inputs)
        if data.classes:
            form = odds_ratios(data, affine(model.decision_function, data.x))
        else:
            fit = r_squared(data, model.predict(data.x))
            form = coefficients(data, affine(model.predict, data.x), fit)
        befores = [(), *(step.columns for step in estimator.steps)]
        rows = [
            (at, _others(step.columns, before), _others(before, step.columns), step.error)
            for at, (before, step) in enumerate(zip(befores, estimator.steps, strict=False), 1)
        ]
        error = "log_loss" if data.classes else "rmse"
        frame = pd.DataFrame(rows, columns=["step", "added", "removed", error])
        caption = "The error is on the rows that chose the columns, so it flatters them."
        return [explanation("Columns in order of selection", frame, "steps.csv", caption), form]


def _select(params: Params, data: Training) -> list[Step]:
    """The best set of columns of each size, up to the best of all. A column moves as a whole."""
    from mlxtend.feature_selection import SequentialFeatureSelector

    groups, forward = by_column(data), params["direction"] == "forward"
    unit = 1.0 if data.classes else float(data.y.std()) or 1.0
    selector = SequentialFeatureSelector(
        _model(data, tolerance=3e-3),
        k_features=(1, min(len(groups), MOST_SELECTED) if forward else len(groups)),
        forward=forward,
        floating=params["floating"],
        scoring=_log_likelihood if data.classes else _less_rmse,
        cv=_folds(data),
        feature_groups=list(groups.values()),
        tol=unit * (LEAST_GAIN if forward else -LEAST_GAIN),
    )
    weights = {} if data.weights is None else {"sample_weight": data.weights}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        selector.fit(Standard(data.x)(data.x), data.y, **weights)
    steps: list[Step] = []
    for size in sorted(selector.subsets_, reverse=not forward):
        subset = selector.subsets_[size]
        columns = dict.fromkeys(data.features[at].column for at in subset["feature_idx"])
        steps.append(Step(list(columns), -float(subset["avg_score"])))
    return steps[: 1 + int(np.argmin([step.error for step in steps]))]


def _model(data: Training, tolerance: float) -> Any:
    """Barely penalised, so that separable classes and collinear inputs still have a solution."""
    if not data.classes:
        return Ridge(1e-3)
    solver = "newton-cholesky" if data.classes * data.x.shape[1] < 300 else "lbfgs"
    return LogisticRegression(solver=solver, tol=tolerance, max_iter=300)


def _splits(rows: int, outputs: int) -> int:
    return 3 if rows * outputs < FEW_ROWS else 1


def _folds(data: Training) -> list[tuple[Ints, Ints]]:
    """Thirds of the rows. One row of each class always trains, so that every fit knows them all."""
    third = np.random.default_rng(data.seed).permutation(len(data.y)) % 3
    if data.classes:
        third[np.unique(data.y, return_index=True)[1]] = -1
    held = np.unique(third[third >= 0])[: _splits(len(data.y), max(1, data.classes - 1))]
    return [(np.flatnonzero(third != k), np.flatnonzero(third == k)) for k in held]


def _log_likelihood(model: Any, x: Floats, y: Ints) -> float:
    return float(np.log(model.predict_proba(x)[np.arange(len(y)), y] + 1e-12).mean())


def _less_rmse(model: Any, x: Floats, y: Floats) -> float:
    return -float(np.sqrt(np.mean((model.predict(x) - y) ** 2)))


def _others(these: Sequence[str], those: Sequence[str]) -> str:
    return ", ".join(name for name in these if name not in those)
