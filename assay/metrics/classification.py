"""Metrics of predicted classes. Classes are numbered from 0; of two, 1 is the positive one."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from assay.arrays import Array, Floats, Ints
from assay.metrics import ranking
from assay.metrics.regression import mean

SMALLEST_PROBABILITY = 1e-15


def confusion(actual: Ints, chosen: Ints, classes: int, weights: Floats) -> Floats:
    """For each row of weights, a matrix of actual by chosen class."""
    rows = np.arange(len(actual))
    cells = sparse.csr_array(
        (np.ones(len(rows)), (actual * classes + chosen, rows)), shape=(classes**2, len(rows))
    )
    return np.asarray(cells @ weights.T).T.reshape(-1, classes, classes)


def accuracy(matrix: Floats) -> Floats:
    return np.asarray(np.trace(matrix, axis1=1, axis2=2) / matrix.sum(axis=(1, 2)))


def _kappa(matrix: Floats, penalty: Array) -> Floats:
    by_chance = ((matrix.sum(axis=2) @ penalty) * matrix.sum(axis=1)).sum(axis=1)
    observed = (matrix * penalty).sum(axis=(1, 2)) * matrix.sum(axis=(1, 2))
    return np.asarray(1 - observed / by_chance)


def kappa(matrix: Floats) -> Floats:
    return _kappa(matrix, 1 - np.eye(matrix.shape[1]))


def weighted_kappa(matrix: Floats) -> Floats:
    ranks = np.arange(matrix.shape[1])
    return _kappa(matrix, (ranks[:, None] - ranks) ** 2)


def f1(matrix: Floats) -> Floats:
    """Of the positive class or, with more than two, the mean over the classes that occur."""
    each = 2 * np.diagonal(matrix, axis1=1, axis2=2) / (matrix.sum(axis=1) + matrix.sum(axis=2))
    return np.asarray(each[:, 1] if matrix.shape[1] == 2 else _mean_defined(each.T))


def log_loss(actual: Ints, shares: Floats, weights: Floats) -> Floats:
    given = shares[np.arange(len(actual)), actual]
    return mean(-np.log(np.maximum(given, SMALLEST_PROBABILITY)), weights)


def _per_class(
    metric: Callable[[Array, Array, Floats], Floats],
) -> Callable[[Ints, Floats, Floats], Floats]:
    def averaged(actual: Ints, shares: Floats, weights: Floats) -> Floats:
        classes = [1] if shares.shape[1] == 2 else range(shares.shape[1])
        return _mean_defined(
            np.array([metric(actual == k, shares[:, k], weights) for k in classes])
        )

    return averaged


def _mean_defined(values: Floats) -> Floats:
    return np.asarray(np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0))


auc = _per_class(ranking.auc)


def gini(actual: Ints, shares: Floats, weights: Floats) -> Floats:
    return 2 * auc(actual, shares, weights) - 1


def _gaps(actual: Ints, shares: Floats) -> Floats:
    return np.asarray(np.abs(shares - (actual[:, None] == np.arange(shares.shape[1]))))


def mae(actual: Ints, shares: Floats, weights: Floats) -> Floats:
    return mean(_gaps(actual, shares).mean(axis=1), weights)


def rmse(actual: Ints, shares: Floats, weights: Floats) -> Floats:
    return np.asarray(np.sqrt(mean((_gaps(actual, shares) ** 2).mean(axis=1), weights)))


OF_CHOICES: dict[str, Callable[[Floats], Floats]] = {
    "kappa": kappa,
    "weighted_kappa": weighted_kappa,
    "accuracy": accuracy,
    "f1": f1,
}
OF_PROBABILITIES: dict[str, Callable[[Ints, Floats, Floats], Floats]] = {
    "log_loss": log_loss,
    "auc": auc,
    "gini": gini,
    "lift": _per_class(ranking.lift),
    "mae": mae,
    "rmse": rmse,
}
