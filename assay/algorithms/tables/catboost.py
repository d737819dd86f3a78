import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import MOST_FOR_TREES, Learner, Shape, Training, boosting
from assay.arrays import Floats
from assay.errors import Declined

MOST_ROUNDS = 2000
MOST_CLASSES = 30


@dataclass(frozen=True)
class Oblivious:
    model: Any
    rounds_: int

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.model.predict(_columns(x)))

    def predict_proba(self, x: Floats) -> Floats:
        return np.asarray(self.model.predict(_columns(x), "Probability"))


@dataclass(frozen=True)
class _Deadline:
    at: float

    def after_iteration(self, info: Any) -> bool:
        return time.monotonic() < self.at


def _columns(x: Floats) -> Floats:
    """CatBoost copies any other layout value by value."""
    return np.asfortranarray(x, np.float32)


@register
class CatBoost(Learner):
    """Gradient-boosted symmetric trees, with early stopping."""

    name = "catboost"
    library = "CatBoost"
    requires = ("catboost",)
    # Its own category statistics take several times as long as one-hot and our target means.
    encoding = "plain"
    anytime = True
    random = True
    most_numbers = MOST_FOR_TREES

    def declines(self, shape: Shape) -> str | None:
        return (
            f"it is too slow beyond {MOST_CLASSES} classes"
            if shape.classes > MOST_CLASSES
            else None
        )

    def space(self, shape: Shape) -> Space:
        return {
            "learning_rate": Real(0.03, 0.2, log=True),
            "depth": Whole(3, 8),
            "l2_leaf_reg": Real(0.5, 20, log=True),
            "random_strength": Real(0.1, 5, log=True),
            "rsm": Real(0.2, 1),
            "encoding": Choice(("plain", "engineered")),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {
            "learning_rate": 0.06 if shape.rows < 2000 and shape.outputs == 1 else 0.12,
            "depth": 5 if shape.rows < 2000 else 6,
            "l2_leaf_reg": 3.0,
            "random_strength": 2.0,
            "rsm": 0.3,
            "encoding": "engineered",
        }
        shallow = {"encoding": "plain", "rsm": 0.7, "depth": 4, "learning_rate": 0.15}
        return boosting(shape, Start(8, first), Start(21, shallow))

    def cost(self, shape: Shape, params: Params) -> float:
        columns = self.narrowed(shape).columns + (30 if params["encoding"] == "engineered" else 0)
        cells = shape.rows * params["depth"] * 6e-10 + 2 ** params["depth"] * 4e-7
        per_tree = 2e-4 + shape.outputs * (shape.rows * 4e-8 + params["rsm"] * columns * cells)
        return float(0.05 + per_tree * 110 / params["learning_rate"])

    def fit(self, params: Params, data: Training) -> Any:
        import catboost

        if not np.ptp(data.y) or not (np.fmax.reduce(data.x) > np.fmin.reduce(data.x)).any():
            raise Declined("a fold's target or inputs are constant")
        rate, valid = params["learning_rate"], data.valid
        loss = "MultiClass" if data.classes > 2 else "Logloss" if data.classes else "RMSE"
        model = catboost.CatBoost(
            {key: params[key] for key in ("depth", "l2_leaf_reg", "random_strength", "rsm")}
            | {
                "learning_rate": rate,
                "iterations": MOST_ROUNDS if valid else data.rounds or round(10 / rate),
                "loss_function": loss,
                "border_count": 254 if len(data.y) > 10_000 else 64,
                "leaf_estimation_iterations": 1,
                "boosting_type": "Plain",
                "thread_count": 1,
                "random_seed": data.seed,
                "allow_writing_files": False,
                "logging_level": "Silent",
            }
        )
        model.fit(
            catboost.Pool(_columns(data.x), data.y, weight=data.weights, thread_count=1),
            eval_set=valid
            and catboost.Pool(_columns(valid.x), valid.y, weight=valid.weights, thread_count=1),
            early_stopping_rounds=round(5 / rate) if valid else None,
            callbacks=[_Deadline(data.deadline)] if np.isfinite(data.deadline) else None,
        )
        return Oblivious(model, model.tree_count_)
