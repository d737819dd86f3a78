from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import LATE, Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import HUGE, LARGE, Learner, Shape, Training
from assay.estimators.network import EMBEDDING, FREQUENCIES, Network, batch_size

MOST_EMBEDDED = 100


@register
class Mlp(Learner):
    """A back-propagation network with periodic embeddings of the numbers."""

    name = "mlp"
    library = "assay"
    anytime = True
    random = True

    def space(self, shape: Shape) -> Space:
        return {
            "width": Choice((64, 128, 256)),
            "depth": Whole(1, 3),
            "rate": Real(1e-3, 2e-2, log=True),
            "decay": Real(1e-3, 1, log=True),
            "dropout": Real(0, 0.4),
            "frequency": Choice((0.0, 0.1, 0.3, 1.0, 3.0)),
            "encoding": Choice(("scaled", "normal")),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        epochs = int(np.clip(600_000 / shape.rows, 4, 60))
        # High frequencies fit sharp effects, which takes many rows to tell from noise.
        large = shape.rows >= LARGE
        first = {
            "width": 128,
            "depth": 3 if large else 2,
            "rate": 0.012,
            "decay": 0.1,
            "dropout": 0.1,
            "frequency": 1.0 if large else 0.3,
            "encoding": "normal" if large else "scaled",
            "epochs": epochs if large else epochs // 2,
        }
        narrow = {"width": 64, "depth": 2, "rate": 0.015, "encoding": "scaled"}
        narrow["epochs"] = round(0.7 * epochs)
        gentle = {"rate": 6e-3, "decay": 0.05, "frequency": 0.1, "encoding": "scaled"}
        logged = [Start(LATE if large else 27, {"target": "log"})] if shape.skewed else []
        # A huge table has time for two or three trials, and two families blend best.
        return [
            Start(2.5 if shape.rows > HUGE else 7 if large else 4, first),
            Start(LATE if large else 12, narrow | {"frequency": 0.0}),
            Start(14, narrow | {"frequency": 0.1, "decay": 0.5, "dropout": 0.25}),
            Start(LATE if large else 25, gentle | {"epochs": epochs}),
            *logged,
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        embedded = shape.numbers if params["frequency"] and shape.numbers <= MOST_EMBEDDED else 0
        inputs, width = shape.width + EMBEDDING * embedded, params["width"]
        weights = width * (inputs + width * (params["depth"] - 1) + shape.outputs)
        per_row = 8e-11 * weights + 6e-9 * (width * params["depth"] + embedded * FREQUENCIES)
        per_step = 1e-4 + 2e-9 * weights
        return float(params["epochs"] * shape.rows * (per_row + per_step / batch_size(shape.rows)))

    def fit(self, params: Params, data: Training) -> Any:
        numbers = [at for at, feature in enumerate(data.features) if feature.kind == "number"]
        embedded = numbers if params["frequency"] and len(numbers) <= MOST_EMBEDDED else []
        keys = "width", "depth", "rate", "decay", "dropout", "frequency", "epochs"
        network = Network(
            data.classes, embedded, **{key: params[key] for key in keys}, seed=data.seed
        )
        valid = (data.valid.x, data.valid.y, data.valid.weights) if data.valid else None
        return network.fit(data.x, data.y, data.weights, valid, data.rounds, data.deadline)
