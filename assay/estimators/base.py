"""scikit-learn's conventions, once. An estimator supplies `_learn` and `_outputs`."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from assay.arrays import Array, Floats


class Estimator(BaseEstimator):
    takes_gaps: ClassVar[bool] = False
    """NaN is a missing value, not an error."""

    def fit(self, x: Floats, y: Array) -> Self:
        return self._fit(x, y, None)

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        """`target` has an indicator column for each class, or one column of numbers."""
        raise NotImplementedError

    def _outputs(self, x: Floats) -> Floats:
        """Rows by the columns of the target."""
        raise NotImplementedError

    def _fit(self, x: Floats, y: Array, weights: Floats | None) -> Self:
        x, y = validate_data(self, x, y, dtype=float, ensure_all_finite=self._finite())
        weights = _check_sample_weight(weights, x, ensure_non_negative=True)
        if is_classifier(self):
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
            target = np.eye(len(self.classes_))[y]
        else:
            target = y.astype(float)[:, None]
        counted = slice(None) if weights.all() else weights > 0
        self._learn(x[counted], target[counted], weights[counted])
        return self

    def _answer(self, x: Floats) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, x, dtype=float, ensure_all_finite=self._finite(), reset=False)
        return self._outputs(x)

    def _finite(self) -> bool | str:
        return "allow-nan" if self.takes_gaps else True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_gaps
        return tags


class Counting(Estimator):
    """Learns by counting rows, so a row of weight two is two rows, and gaps do no harm."""

    takes_gaps = True

    def fit(self, x: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        return self._fit(x, y, sample_weight)


class Classifier(ClassifierMixin):
    """For an `Estimator` whose outputs are probabilities."""

    def predict_proba(self, x: Floats) -> Floats:
        return np.asarray(self._answer(x))

    def predict(self, x: Floats) -> Array:
        likeliest = self.predict_proba(x).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class Regressor(RegressorMixin):
    def predict(self, x: Floats) -> Floats:
        return np.asarray(self._answer(x)[:, 0])


class Standard:
    """Columns less their mean, over their standard deviation."""

    def __init__(self, values: Floats) -> None:
        self.centre: Floats = values.mean(axis=0)
        self.spread: Floats = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)

    def __call__(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread

    def undo(self, values: Floats) -> Floats:
        return values * self.spread + self.centre


def ridge(design: Floats, target: Floats, penalty: Floats | float) -> Floats:
    """Penalised least squares without scikit-learn's checks, for use inside loops."""
    gram = design.T @ design
    gram[np.diag_indices_from(gram)] += penalty
    return np.asarray(cho_solve(cho_factor(gram), design.T @ target))


def with_ones(x: Floats) -> Floats:
    return np.column_stack([np.ones(len(x)), x])


def smoothed(sums: Floats, weight: Floats | float, prior: Floats, strength: float) -> Floats:
    """A mean as if `strength` more rows had the `prior`: the m-estimate (Cestnik, 1990)."""
    return np.asarray((sums + strength * prior) / (weight + strength))
