"""Naive Bayes on numbers and categories together."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from assay.arrays import Floats
from assay.estimators.base import Classifier, Counting


class MixedNaiveBayes(Classifier, Counting):
    """Normal numbers and multinomial categories (John and Langley, 1995), NaN being missing.

    scikit-learn's naive Bayes estimators take one kind of input each, and no missing values.
    """

    def __init__(
        self, categorical: Sequence[int] = (), alpha: float = 1, smoothing: float = 0.01
    ) -> None:
        self.categorical, self.alpha, self.smoothing = categorical, alpha, smoothing

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        member = target.T * weights
        self.log_prior_ = np.log(np.maximum(member.sum(axis=1) / weights.sum(), 1e-300))
        numbers = np.delete(x, self.categorical, axis=1)
        known = ~np.isnan(numbers)
        total = np.maximum(weights @ known, 1e-12)
        self.centre_ = weights @ np.nan_to_num(numbers) / total
        centred = np.nan_to_num(numbers - self.centre_)
        self.spread_ = np.sqrt(weights @ centred**2 / total) + 1e-12
        z = centred / self.spread_
        counts = np.maximum(member @ known, 1e-12)
        self.means_ = member @ z / counts
        self.variances_ = np.maximum(member @ z**2 / counts - self.means_**2, 0) + self.smoothing
        self.tables_ = [self._table(x[:, at], member.T) for at in self.categorical]

    def _outputs(self, x: Floats) -> Floats:
        z = (np.delete(x, self.categorical, axis=1) - self.centre_) / self.spread_
        known, z = ~np.isnan(z), np.nan_to_num(z)
        constant = self.means_**2 / self.variances_ + np.log(self.variances_)
        squares = z**2 @ (1 / self.variances_).T - 2 * z @ (self.means_ / self.variances_).T
        logs = self.log_prior_ - (squares + known @ constant.T) / 2
        for at, table in zip(self.categorical, self.tables_, strict=True):
            logs += table[np.fmin(x[:, at], len(table) - 1).astype(int)]
        return np.asarray(softmax(logs, axis=1))

    def _table(self, codes: Floats, member: Floats) -> Floats:
        """Log-likelihoods by level and class, and a last row of zeros for missing values."""
        known = ~np.isnan(codes)
        levels = codes[known].astype(int)
        counts = self.alpha + np.column_stack([np.bincount(levels, w, 1) for w in member[known].T])
        return np.vstack([np.log(counts / counts.sum(axis=0)), np.zeros(member.shape[1])])
