from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.estimators.kernel_machine import KernelMachine

MOST_ROWS = 8000
"""In a fold. Its matrix has a cell for each pair of rows."""
MOST_INPUTS = 600


@register
class Kernel(Learner):
    """Kernel ridge regression on a distance that it learns from the target."""

    name = "kernel_ridge"
    library = "assay"
    calibrated = True

    def declines(self, shape: Shape) -> str | None:
        if shape.rows > MOST_ROWS or shape.width > MOST_INPUTS:
            return f"it takes at most {MOST_ROWS:,} training rows and {MOST_INPUTS} inputs"
        return None

    def space(self, shape: Shape) -> Space:
        return {
            "bandwidth": Real(0.3, 20, log=True),
            "ridge": Real(1e-3, 3, log=True),
            "power": Real(0.8, 1.8),
            "diagonal": Choice((False, True)),
            "rounds": Whole(0, 3),
            "encoding": Choice(("scaled", "normal")),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {
            "bandwidth": 1.5,
            "ridge": 0.03,
            "power": 1.3,
            "diagonal": True,
            "rounds": 1,
            "encoding": "normal",
        }
        rotated = {"diagonal": False, "encoding": "scaled", "bandwidth": 2.0}
        logged = [Start(14, {**rotated, "target": "log", "ridge": 0.1})] if shape.skewed else []
        return [
            Start(7.5, first),
            Start(10.5, {"rounds": 0, "power": 1.0, "ridge": 0.01, "encoding": "scaled"}),
            Start(14, {**rotated, "power": 1.6, "ridge": 0.1}),
            Start(27, {**rotated, "power": 1.0, "ridge": 0.01, "rounds": 2}),
            *logged,
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        def solve(rows: int) -> float:
            return rows**2 * (5e-9 + 5e-11 * shape.width + 4e-12 * rows)

        learning = 2 + 0.1 * shape.outputs * shape.width / 20
        return float(
            0.005 + solve(shape.rows) + params["rounds"] * learning * solve(min(shape.rows, 1500))
        )

    def fit(self, params: Params, data: Training) -> Any:
        keys = "bandwidth", "ridge", "power", "diagonal", "rounds"
        machine = KernelMachine(data.classes, **{key: params[key] for key in keys})
        rows = np.random.default_rng(data.seed).permutation(len(data.y))[: 2 * MOST_ROWS]
        weights = None if data.weights is None else data.weights[rows]
        return machine.fit(data.x[rows], data.y[rows], weights)
