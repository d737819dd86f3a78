"""A density estimator describes the scaled numbers as a sum of Gaussians."""

from abc import ABC, abstractmethod

import numpy as np

from assay.algorithms.base import Algorithm, Params
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.gaussians import Gaussians, Mixture

FLOOR = 1e-6
"""Added to each variance: rows that lie exactly on a line would have infinite density."""


class DensityEstimator(Algorithm[Shape], ABC):
    problems = ("density",)

    @abstractmethod
    def fit(self, x: Floats, params: Params, shape: Shape, seed: int) -> Mixture:
        """`x` has no gaps, and its rows are in random order."""


def floored(covariance: Floats) -> Floats:
    covariance = np.atleast_2d(covariance)
    return covariance + FLOOR * np.eye(len(covariance))


def single(mean: Floats, covariance: Floats) -> Mixture:
    return [Gaussians(np.ones(1), mean[None], floored(covariance))]
