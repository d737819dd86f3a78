from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start
from assay.algorithms.tables._equations import explanation
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.estimators.naive_bayes import MixedNaiveBayes
from assay.exhibits import Exhibit


@register
class NaiveBayes(Learner):
    """Independent inputs, numeric and categorical; a missing one drops out of the product."""

    name = "naive_bayes"
    problems = CLASSIFICATION
    library = "assay"
    encoding = "native"
    interpretable = True
    calibrated = True

    def space(self, shape: Shape) -> Space:
        return {"alpha": Real(0.1, 30, log=True), "smoothing": Real(1e-4, 1, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"alpha": 1.0, "smoothing": 0.01})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.01 + shape.rows * shape.columns * (3e-8 + 3e-9 * shape.classes)

    def build(self, params: Params, data: Training) -> Any:
        return MixedNaiveBayes(data.categorical, params["alpha"], params["smoothing"])

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        rows = [("(prior)", *np.exp(estimator.log_prior_))]
        means = estimator.centre_ + estimator.spread_ * estimator.means_
        spreads = estimator.spread_ * np.sqrt(estimator.variances_)
        for at, feature in enumerate(f for f in data.features if not f.levels):
            rows.append((f"{feature.name}: mean", *means[:, at]))
            rows.append((f"{feature.name}: standard deviation", *spreads[:, at]))
        for at, table in zip(data.categorical, estimator.tables_, strict=True):
            name, levels = data.features[at].name, data.features[at].levels
            shares = zip(levels, np.exp(table[:-1]), strict=False)
            rows += [(f"{name} = {level}", *share) for level, share in shares]
        frame = pd.DataFrame(rows, columns=["term", *(f"given_{label}" for label in data.labels)])
        caption = (
            "Each class's normal curve for a number, and its share of each level of a category. "
            "Their product with the prior is then calibrated on validation rows."
        )
        return [explanation("The inputs in each class", frame, "likelihoods.csv", caption)]
