from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import LATE, Choice, Params, Real, Space, Start
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.algorithms.tables.scorecard.card import Card
from assay.algorithms.tables.scorecard.terms import check_terms, is_plain, terms_for
from assay.arrays import Floats
from assay.config import Config
from assay.config.scorecard import ScorecardSettings
from assay.data.schema import Column
from assay.errors import Declined
from assay.estimators.scorecard import Scorecard
from assay.exhibits import Exhibit


@register
class CreditScorecard(Learner):
    """A table of points for the bins of each input, which add up to a credit score."""

    name = "scorecard"
    problems = CLASSIFICATION
    library = "assay"
    encoding = "native"
    interpretable = True

    def check(self, config: Config, inputs: Sequence[Column]) -> None:
        check_terms(config, inputs)

    def declines(self, shape: Shape) -> str | None:
        return None if shape.classes == 2 else "it needs two classes"

    def space(self, shape: Shape) -> Space:
        return {
            "method": Choice(("logistic", "linear_program")),
            "penalty": Real(0.3, 60, log=True),
            "smallest_share": Real(0.005, 0.1, log=True),
            "bin_cost": Real(0.03, 3, log=True),
            "smoothing": Real(1, 100, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        defaults = Scorecard().get_params()
        first = {name: defaults[name] for name in self.space(shape)}
        return [Start(LATE, first), Start(LATE, {"method": "linear_program"})]

    def cost(self, shape: Shape, params: Params) -> float:
        program = 0 if params["method"] == "logistic" else 2e-6 * min(shape.rows, 10_000)
        return 0.01 + shape.columns * (2e-3 + 2.5e-7 * shape.rows + program)

    def fit(self, params: Params, data: Training) -> Any:
        settings = data.config or ScorecardSettings()
        used = [at for at, feature in enumerate(data.features) if is_plain(feature)]
        if not used:
            raise Declined("it needs numbers, dates or categories")
        features = [data.features[at] for at in used]
        scorecard = Scorecard(
            [terms_for(feature, settings) for feature in features],
            settings.scorecard_fit or params["method"],
            params["penalty"],
            params["smallest_share"],
            params["bin_cost"],
            params["smoothing"],
            settings.base_score,
            settings.base_odds,
            settings.points_to_double_odds,
        )
        weights = None if data.weights is None else data.weights / np.mean(data.weights)
        scorecard.fit(data.x[:, used], data.y, weights)
        return Card(scorecard, used, features, settings.reason_codes)

    def readable(self, estimator: Card, data: Training) -> Sequence[Exhibit]:
        return estimator.exhibits(data)

    def details(self, estimator: Card, x: Floats) -> pd.DataFrame:
        return estimator.details(x)
