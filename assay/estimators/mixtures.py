"""Gaussian mixtures whose size the data chooses."""

from collections.abc import Sequence

import numpy as np
from sklearn.mixture import GaussianMixture

from assay.arrays import Floats

PATIENCE = 3


def mixture_by_bic(
    x: Floats, counts: Sequence[int], covariance: str, floor: float, seed: int
) -> GaussianMixture:
    """The best by BIC (Schwarz, 1978) of rising `counts`, tried until it stops falling.

    `floor` is added to each variance, or a component would collapse on to repeated values.
    """
    models, criteria = [], []
    for count in counts:
        model = GaussianMixture(
            count, covariance_type=covariance, reg_covar=floor, max_iter=50, random_state=seed
        )
        models.append(model.fit(x))
        criteria.append(model.bic(x))
        if len(criteria) - np.argmin(criteria) > PATIENCE:
            break
    return models[np.argmin(criteria)]
