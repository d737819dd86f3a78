import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import LARGE, MOST_FOR_TREES, Learner, Shape, Training, boosting
from assay.arrays import Floats
from assay.estimators.packed_trees import PackedTrees

MOST_ROUNDS = 2500
ROWS_TO_PACK = 2500
"""On fewer, packing the trees takes longer than it saves."""
PASSED_ON = (
    "learning_rate",
    "num_leaves",
    "min_data_in_leaf",
    "feature_fraction",
    "bagging_fraction",
    "lambda_l2",
    "extra_trees",
)


@dataclass(frozen=True)
class Boosted:
    text: str
    """LightGBM's own format. Each way of scoring reads it when it is first needed."""
    rounds_: int
    centre: float
    spread: float

    def predict(self, x: Floats) -> Floats:
        return self.centre + self.spread * self._scores(x)[:, 0]

    def predict_proba(self, x: Floats) -> Floats:
        scores = self._scores(x)
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores), scores])
        return np.asarray(softmax(scores, axis=1))

    def _scores(self, x: Floats) -> Floats:
        if len(x) >= ROWS_TO_PACK:
            return self._packed.scores(x)
        # On a busy machine, waiting for a second thread takes longer than these few rows do.
        scores = self._booster.predict(x, raw_score=True, num_threads=1)
        return np.asarray(scores).reshape(len(x), -1)

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    @cached_property
    def _packed(self) -> PackedTrees:
        return PackedTrees(self.text)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@register
class LightGbm(Learner):
    """Gradient-boosted trees grown leaf by leaf, with early stopping."""

    name = "lightgbm"
    library = "LightGBM"
    requires = ("lightgbm",)
    encoding = "native"
    anytime = True
    random = True
    most_numbers = MOST_FOR_TREES

    def space(self, shape: Shape) -> Space:
        return {
            "learning_rate": Real(0.02, 0.15, log=True),
            "num_leaves": Whole(3, max(32, min(255, shape.rows // 40)), log=True),
            "min_data_in_leaf": Whole(2, 100, log=True),
            "feature_fraction": Real(0.15, 1),
            "bagging_fraction": Real(0.6, 1),
            "lambda_l2": Real(0.01, 30, log=True),
            "extra_trees": Choice((False, True)),
            "encoding": Choice(("native", "engineered")),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        large = shape.rows * self.narrowed(shape).columns * shape.outputs > 1.5e6
        first = {
            "learning_rate": 0.12 if large else 0.05,
            "num_leaves": int(np.clip(shape.rows**0.5 / 4, 6, 127)),
            "min_data_in_leaf": int(np.clip(shape.rows // 100, 2, 20)),
            "feature_fraction": 0.6 if shape.columns < 30 else 0.3,
            "bagging_fraction": 0.85,
            "lambda_l2": 1.0,
            "extra_trees": False,
            "encoding": "native",
        }
        engineered = {"encoding": "engineered", "feature_fraction": 0.3}
        randomised = engineered | {"extra_trees": True, "min_data_in_leaf": 3}
        randomised |= {"feature_fraction": 0.5, "learning_rate": 0.12 if large else 0.07}
        # Random thresholds are smoother, which counts for more the fewer rows there are.
        second, third = (randomised, engineered) if shape.rows < LARGE else (engineered, randomised)
        sparse = {"feature_fraction": 0.25, "min_data_in_leaf": 2, "lambda_l2": 0.02}
        logged = [Start(15, {"target": "log"})] if shape.skewed else []
        return boosting(
            shape,
            Start(2, first),
            Start(3, second),
            Start(11, sparse | {"bagging_fraction": 0.95}),
            Start(13, {"num_leaves": 4, "learning_rate": 0.1, "feature_fraction": 0.3}),
            Start(18, third),
            *logged,
        )

    def cost(self, shape: Shape, params: Params) -> float:
        columns = self.narrowed(shape).columns + (30 if params["encoding"] == "engineered" else 0)
        used = params["feature_fraction"] * columns
        per_tree = shape.rows * (2e-8 + 1.5e-9 * used) + params["num_leaves"] * (5e-6 + 1e-6 * used)
        # On a large table it is stopped by its deadline, and is still the best bet.
        return float(min(15.0, 0.02 + shape.outputs * per_tree * 50 / params["learning_rate"]))

    def fit(self, params: Params, data: Training) -> Any:
        import lightgbm

        centre, spread = (0.0, 1.0) if data.classes else (data.y.mean(), data.y.std() or 1.0)
        settings = {key: params[key] for key in PASSED_ON}
        settings |= _objective(data) | {
            "bagging_freq": 1,
            "min_sum_hessian_in_leaf": 1e-2,
            "max_delta_step": 3 if data.classes else 0,
            "min_data_per_group": 20,
            "max_cat_to_onehot": 8,
            "cat_smooth": 20,
            "force_col_wise": True,
            "num_threads": 1,
            "seed": data.seed,
            "verbosity": -1,
        }
        train = lightgbm.Dataset(
            data.x,
            (data.y - centre) / spread,
            weight=data.weights,
            categorical_feature=data.categorical,
            params=settings,
        )
        booster = lightgbm.Booster(settings, train)
        if valid := data.valid:
            booster.add_valid(
                train.create_valid(valid.x, (valid.y - centre) / spread, valid.weights), ""
            )
        limit = MOST_ROUNDS if valid else data.rounds or round(4 / params["learning_rate"])
        best, lowest = 0, np.inf
        for done in range(1, limit + 1):
            exhausted = booster.update()
            loss = booster.eval_valid()[0][2] if valid else -done
            if loss < lowest:
                best, lowest = done, loss
            patience = 1.5 / params["learning_rate"] + best / 10
            if (
                done - best > patience
                or time.monotonic() > data.deadline
                or (exhausted and done > 50)
            ):
                break
        return Boosted(
            booster.model_to_string(num_iteration=best), best, float(centre), float(spread)
        )


def _objective(data: Training) -> dict[str, Any]:
    if data.classes > 2:
        return {"objective": "multiclass", "num_class": data.classes}
    if data.classes:
        return {"objective": "binary"}
    absolute = data.config is not None and data.config.metric in ("mae", "mape")
    return {"objective": "huber", "alpha": 0.2, "metric": "l1"} if absolute else {"objective": "l2"}
