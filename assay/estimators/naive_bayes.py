"""Naive Bayes on numbers and categories together."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from assay.arrays import Array, Floats


class MixedNaiveBayes(ClassifierMixin, BaseEstimator):
    """Normal numbers and multinomial categories (John and Langley, 1995), NaN being missing.

    scikit-learn's naive Bayes estimators take one kind of input each, and no missing values.
    """

    def __init__(
        self, categorical: Sequence[int] = (), alpha: float = 1, smoothing: float = 0.01
    ) -> None:
        self.categorical, self.alpha, self.smoothing = categorical, alpha, smoothing

    def fit(self, x: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        member = (y == np.arange(len(self.classes_))[:, None]) * weights
        self.log_prior_ = np.log(member.sum(axis=1) / weights.sum())
        numbers = np.delete(x, self.categorical, axis=1)
        known = ~np.isnan(numbers)
        total = np.maximum(known.sum(axis=0), 1)
        self.centre_ = np.nansum(numbers, axis=0) / total
        self.spread_ = np.sqrt(np.nansum((numbers - self.centre_) ** 2, axis=0) / total) + 1e-12
        z = np.nan_to_num((numbers - self.centre_) / self.spread_)
        counts = np.maximum(member @ known, 1e-12)
        self.means_ = member @ z / counts
        self.variances_ = np.maximum(member @ z**2 / counts - self.means_**2, 0) + self.smoothing
        self.tables_ = [self._table(x[:, at], y, weights) for at in self.categorical]
        return self

    def predict_proba(self, x: Floats) -> Floats:
        z = (np.delete(x, self.categorical, axis=1) - self.centre_) / self.spread_
        known, z = ~np.isnan(z), np.nan_to_num(z)
        constant = self.means_**2 / self.variances_ + np.log(self.variances_)
        squares = z**2 @ (1 / self.variances_).T - 2 * z @ (self.means_ / self.variances_).T
        logs = self.log_prior_ - (squares + known @ constant.T) / 2
        for at, table in zip(self.categorical, self.tables_, strict=True):
            logs += table[np.fmin(x[:, at], len(table) - 1).astype(int)]
        return np.asarray(softmax(logs, axis=1))

    def predict(self, x: Floats) -> Any:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]

    def _table(self, codes: Floats, y: Array, weights: Floats) -> Floats:
        """Log-likelihoods by level and class, and a last row of zeros for missing values."""
        known = ~np.isnan(codes)
        counts = np.full(
            (int(codes[known].max(initial=0)) + 1, len(self.classes_)), self.alpha, float
        )
        np.add.at(counts, (codes[known].astype(int), y[known]), weights[known])
        return np.vstack([np.log(counts / counts.sum(axis=0)), np.zeros(len(self.classes_))])
