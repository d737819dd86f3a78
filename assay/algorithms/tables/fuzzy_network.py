from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.algorithms.tables.mlp import Mlp
from assay.arrays import Floats
from assay.estimators.layers import Memberships

MOST_ROWS = 100_000
MOST_NUMBERS = 300


@dataclass(frozen=True, eq=False)
class Fuzzified:
    memberships: Memberships
    network: Any

    @property
    def rounds_(self) -> int:
        return int(self.network.rounds_)

    def predict(self, x: Floats) -> Any:
        return self.network.predict(self.memberships.transform(x))

    def predict_proba(self, x: Floats) -> Any:
        return self.network.predict_proba(self.memberships.transform(x))


@register
class FuzzyNetwork(Learner):
    """A back-propagation network whose inputs are degrees of membership in fuzzy sets."""

    name = "fuzzy_network"
    library = "assay"
    anytime = True
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        if shape.numbers > MOST_NUMBERS:
            return f"each number becomes several inputs, and there are over {MOST_NUMBERS}"
        return None if shape.numbers else "it needs a numeric input to make fuzzy"

    def space(self, shape: Shape) -> Space:
        return {
            "sets": Whole(3, 9),
            "width": Choice((32, 64, 128)),
            "rate": Real(1e-3, 3e-2, log=True),
            "decay": Real(1e-3, 1, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        epochs = int(np.clip(400_000 / shape.rows, 4, 60))
        first = {"sets": 5, "width": 64, "rate": 1e-2, "decay": 0.05, "epochs": epochs}
        return [Start(params=first)]

    def cost(self, shape: Shape, params: Params) -> float:
        width = shape.width + shape.numbers * (params["sets"] - 1)
        fuzzy = replace(shape, rows=min(shape.rows, MOST_ROWS), width=width)
        return 0.01 + Mlp().cost(fuzzy, _plain(params))

    def fit(self, params: Params, data: Training) -> Any:
        crisp = [at for at, feature in enumerate(data.features) if feature.kind != "number"]
        sets = Memberships(params["sets"], crisp).fit(data.x)
        valid = data.valid and replace(data.valid, x=sets.transform(data.valid.x))
        fuzzy = replace(data, x=sets.transform(data.x), features=(), valid=valid)
        return Fuzzified(sets, Mlp().fit(_plain(params), fuzzy))


def _plain(params: Params) -> Params:
    """The `mlp` settings of a network with one hidden layer and no embeddings."""
    return {**params, "depth": 1, "dropout": 0.1, "frequency": 0.0}
