from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.tables._conditions import all_of, in_codes, outputs
from assay.algorithms.tables._equations import explanation
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.algorithms.tables.cart import SMOOTHING
from assay.estimators.lookup import LookupClassifier, LookupRegressor
from assay.exhibits import Exhibit

MOST_ROWS = 200_000


@register
class Lookup(Learner):
    """The mean target in each cell of a few binned inputs; sparse cells merge."""

    name = "lookup_table"
    library = "assay"
    encoding = "native"
    interpretable = True
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        return {
            "bins": Whole(2, 20, log=True),
            "inputs": Whole(1, 6),
            "fewest": Whole(2, 100, log=True),
            "smoothing": SMOOTHING,
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        fewest = int(np.clip(shape.rows // 50, 2, 20))
        return [Start(params={"bins": 5, "inputs": 4, "fewest": fewest, "smoothing": 3.0})]

    def cost(self, shape: Shape, params: Params) -> float:
        per_try = 1e-4 + min(shape.rows, MOST_ROWS) * (5e-8 + 2e-8 * shape.classes)
        return 0.005 + shape.columns * (1 + int(params["inputs"])) * per_try

    def build(self, params: Params, data: Training) -> Any:
        settings = (params[key] for key in ("bins", "inputs", "fewest", "smoothing"))
        return (LookupClassifier if data.classes else LookupRegressor)(data.categorical, *settings)

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        bins, codes = estimator.bins_, np.arange(estimator.bins_.missing + 1)
        paths: list[list[str]] = [[]]
        cells, rows, means = [all_of([])], [estimator.weight_], [estimator.mean_]
        for level in estimator.levels_:
            paths = [
                [*paths[coarser], in_codes(data, bins, level.column, codes == code)]
                for coarser, code in zip(*np.divmod(level.keys, len(codes)), strict=True)
            ]
            cells[:0], rows[:0], means[:0] = map(all_of, paths), level.weights, level.means
        frame = pd.DataFrame({"if": cells, "rows": np.round(rows, 1), **outputs(data, means)})
        caption = (
            "A row gets the figures of the first cell that it matches. The coarser cells further "
            "down serve rows whose own cell had too few, and each mean leans a little on them."
        )
        return [explanation("The lookup table", frame, "lookup_table.csv", caption)]
