from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.tables.base import HUGE, LARGE, Learner, Shape, Training, later
from assay.estimators.gaussian_process import MOST_EXACT_ROWS, OVERLAP, SAMPLE, GaussianProcess

MOST_ROWS = 80_000
MOST_INPUTS = 1000
MOST_RAMPS = 400


@register
class Process(Learner):
    """A Gaussian process that learns which inputs matter, with local experts on large tables."""

    name = "gaussian_process"
    library = "assay"
    calibrated = True
    slow = True
    most_rows = MOST_ROWS
    most_numbers = 200

    def declines(self, shape: Shape) -> str | None:
        too_wide = self.narrowed(shape).width > MOST_INPUTS
        return f"it takes at most {MOST_INPUTS:,} inputs" if too_wide else None

    def space(self, shape: Shape) -> Space:
        return {
            "ramps": Whole(1, 16, log=True),
            "units": Choice((0, 8, 16, 32)),
            "steps": Whole(20, 500, log=True),
            "local": Choice((False, True)),
            "encoding": Choice(("scaled", "normal")),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        local = shape.rows > 1200
        first = {
            "ramps": 6,
            "units": 0,
            "steps": int(np.clip(3 * shape.rows**0.5, 50, 400)),
            "local": local,
            "encoding": "scaled",
            "batch": 160 if local else 200,
        }
        other = {"units": 32, "ramps": 12} if local else {"local": True, "ramps": 12}
        smooth = [
            Start(17, {"local": False, "ramps": 1, "steps": 20}),
            Start(23, {"local": False, "ramps": 1, "units": 8}),
        ]
        logged = [Start(9, {"target": "log"})] if shape.skewed else []
        starts = [
            Start(2.5, first),
            Start(6, {"encoding": "normal", "units": 16, "ramps": 12 if local else 6}),
            Start(12, other),
            *(smooth if shape.rows < LARGE else []),
            *logged,
        ]
        # Of a very large table it sees too little to be among the first.
        return later(starts) if shape.rows > HUGE else starts

    def cost(self, shape: Shape, params: Params) -> float:
        shape, rows = self.narrowed(shape), min(shape.rows, MOST_ROWS)
        width = shape.width + min(MOST_RAMPS, params["ramps"] * shape.numbers) + params["units"]
        searched = min(rows, SAMPLE) * params["local"]
        step = params["batch"] ** 2 * 4e-8 + width * (3e-6 + 6e-10 * searched)
        solved = rows if rows <= MOST_EXACT_ROWS else OVERLAP * rows
        per_row = 1.2e-5 + 6e-8 * width + (2e-5 + 2e-6 * shape.classes) * bool(shape.classes)
        return float(params["steps"] * step + solved * per_row)

    def fit(self, params: Params, data: Training) -> Any:
        numbers = sum(feature.kind == "number" for feature in data.features)
        settings = {key: params[key] for key in ("units", "steps", "batch", "local")}
        ramps = min(params["ramps"], MOST_RAMPS // max(1, numbers))
        process = GaussianProcess(data.classes, ramps, **settings, seed=data.seed)
        return process.fit(data.x, data.y, data.weights)
