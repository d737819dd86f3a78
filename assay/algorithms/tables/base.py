"""What a classification or regression algorithm is given, and what it must supply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from assay.algorithms.base import Algorithm, Params, Start
from assay.arrays import Array, Floats
from assay.config import Config
from assay.data.cells import Feature
from assay.data.encoding import Encoding
from assay.data.schema import Column
from assay.exhibits import Exhibit

CLASSIFICATION = ("classification",)
REGRESSION = ("regression",)
BOTH = CLASSIFICATION + REGRESSION
MANY_CLASSES = 10
HUGE = 160_000
"""Above so many training rows, a default budget has time for only a few trials."""
LARGE = 5000
"""Training rows from which sharper models beat smoother ones."""
MOST_FOR_TREES = 400
"""Among thousands of numbers, a tree spends its time and its splits on noise."""


@dataclass(frozen=True)
class Shape:
    rows: int
    """Training rows in a fold."""
    numbers: int
    """Numeric inputs, counting the parts of dates and texts."""
    categories: int
    width: int
    """Inputs once categories are one-hot."""
    classes: int
    """Zero for regression."""
    lowest: float = 0.0
    """The smallest target."""
    skewed: bool = False
    """The target is never negative and has a long right tail."""

    @property
    def columns(self) -> int:
        return self.numbers + self.categories

    @property
    def outputs(self) -> int:
        """How many functions a model has to learn."""
        return self.classes if self.classes > 2 else 1


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats
    y: Array
    """The target in the user's units, or classes numbered from 0. Of two, 1 is the positive."""
    weights: Floats | None = None


@dataclass(frozen=True, eq=False)
class Training(Rows):
    features: Sequence[Feature] = ()
    """What each column of `x` is."""
    labels: Sequence[str] = ()
    """The classes in these rows, as typed; none for regression."""
    valid: Rows | None = None
    """For early stopping. A final fit has none, and gets `rounds` instead."""
    rounds: int | None = None
    deadline: float = np.inf
    """The `time.monotonic()` at which an anytime algorithm stops."""
    seed: int = 0
    config: Config | None = None
    logged: bool = False
    """`y` is a logarithm, and what ships is `log_scale * exp(prediction) - log_shift`."""
    log_shift: float = 0.0
    log_scale: float = 1.0

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def categorical(self) -> list[int]:
        """The columns of `x` that hold category codes."""
        return [at for at, feature in enumerate(self.features) if feature.levels]


class Learner(Algorithm[Shape]):
    """Most only `build` a scikit-learn estimator.

    Any setting may hold the keys `encoding`, which overrides the attribute, and `target: "log"`.
    """

    problems: ClassVar[tuple[str, ...]] = BOTH
    encoding: ClassVar[Encoding] = "scaled"
    calibrated: ClassVar[bool] = False
    """Its scores are poor probabilities, so they are calibrated on validation rows."""
    random: ClassVar[bool] = False
    """Fits with different seeds differ enough to be worth averaging."""
    slow: ClassVar[bool] = False
    """It is slow to predict, so it has to gain more than others to stay in a blend."""
    most_rows: ClassVar[int | None] = None
    """Of a larger table it is given a sample."""
    most_numbers: ClassVar[int | None] = None
    """Of a wider table it is given the numeric inputs that say most of the target."""

    def check(self, config: Config, inputs: Sequence[Column]) -> None:
        """Raise `UsageError` if its own settings do not suit these columns."""

    def fills_gaps(self, params: Params) -> bool:
        return params.get("encoding", self.encoding) not in ("native", "engineered")

    def narrowed(self, shape: Shape) -> Shape:
        dropped = max(0, shape.numbers - (self.most_numbers or shape.numbers))
        return replace(shape, numbers=shape.numbers - dropped, width=shape.width - dropped)

    def build(self, params: Params, data: Training) -> Any:
        raise NotImplementedError

    def fit(self, params: Params, data: Training) -> Any:
        """A fitted object with `predict`, or for classes `predict_proba` or `decision_function`.

        If it stopped early, its `rounds_` says after how many rounds.
        """
        estimator = self.build(params, data)
        if data.weights is None:
            return estimator.fit(data.x, data.y)
        step, last = estimator.steps[-1] if isinstance(estimator, Pipeline) else (None, estimator)
        if has_fit_parameter(last, "sample_weight"):
            key = f"{step}__sample_weight" if step else "sample_weight"
            return estimator.fit(data.x, data.y, **{key: data.weights})
        rows = _resample(data)
        return estimator.fit(data.x[rows], data.y[rows])

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        """The fitted model in the user's names and units. Asked for when it ships alone."""
        return []

    def details(self, estimator: Any, x: Floats) -> pd.DataFrame | None:
        """Further columns for each prediction, when it ships alone."""
        return None


def later(starts: Sequence[Start]) -> list[Start]:
    """Behind the first starts of the other families."""
    return [replace(start, priority=start.priority + 12) for start in starts]


def boosting(shape: Shape, *starts: Start) -> Sequence[Start]:
    """A booster's work grows with the classes, so with many the other families go first."""
    return later(starts) if shape.classes > MANY_CLASSES else starts


def at_most(data: Training, count: int | None) -> Training:
    """A seeded sample of about `count` rows, every class among them."""
    if count is None or len(data.y) <= count:
        return data
    order = np.random.default_rng(data.seed).permutation(len(data.y))
    firsts = np.unique(data.y if data.labels else [], return_index=True)[1]
    rows = np.union1d(order[:count], firsts)
    weights = None if data.weights is None else data.weights[rows]
    return replace(data, x=data.x[rows], y=data.y[rows], weights=weights)


def _resample(data: Training) -> Array:
    """Rows repeated in proportion to their weights, every class among them."""
    assert data.weights is not None
    count = len(data.y)
    marks = (np.arange(count) + 0.5) / count * data.weights.sum()
    rows = np.searchsorted(np.cumsum(data.weights), marks)
    classes, firsts = np.unique(data.y if data.labels else [], return_index=True)
    return np.concatenate([rows, firsts[~np.isin(classes, data.y[rows])]])
