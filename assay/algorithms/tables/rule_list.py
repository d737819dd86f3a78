from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.tables._conditions import in_ranges, outputs
from assay.algorithms.tables._equations import explanation, filled_gaps
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.algorithms.tables.cart import SMOOTHING, first_smoothing
from assay.estimators.rule_list import RuleList
from assay.exhibits import Exhibit

MOST_ROWS = 50_000


@register
class Rules(Learner):
    """An ordered list of IF-THEN rules, each with its support, confidence and lift."""

    name = "rule_list"
    problems = CLASSIFICATION
    library = "assay"
    encoding = "plain"
    interpretable = True
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        return {
            "rules": Whole(3, 60, log=True),
            "conditions": Whole(1, 5),
            "fewest": Whole(2, max(3, min(shape.rows, MOST_ROWS) // 10), log=True),
            "smoothing": SMOOTHING,
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        fewest = max(2, min(shape.rows, MOST_ROWS) // 50)
        first = {"rules": 30, "conditions": 3, "fewest": fewest}
        return [Start(params={**first, **first_smoothing(shape)})]

    def cost(self, shape: Shape, params: Params) -> float:
        tree = 2e-3 + min(shape.rows, MOST_ROWS) * shape.width * int(params["conditions"]) * 1.5e-8
        return 0.01 + int(params["rules"]) * tree / 2

    def build(self, params: Params, data: Training) -> Any:
        return RuleList(
            params["rules"], params["conditions"], params["fewest"], params["smoothing"]
        )

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        rules = estimator.rules_
        counts = np.array([rule.counts for rule in rules])
        then, confidence = counts.argmax(axis=1), counts.max(axis=1) / counts.sum(axis=1)
        columns = {
            "if": [in_ranges(data, rule.ranges) for rule in rules],
            "then": [data.labels[k] for k in then],
            "rows": counts.sum(axis=1).round(1),
            "support": counts.max(axis=1) / counts.sum(),
            "confidence": confidence,
            "lift": confidence * counts.sum() / counts.sum(axis=0)[then],
        }
        frame = pd.DataFrame(columns | outputs(data, [rule.shares for rule in rules]))
        caption = (
            "A row gets the probabilities of the first rule that it matches, and its predicted "
            "class follows from those. `then` is the commonest class among the rule's training "
            "rows; support, confidence and lift count only rows that no earlier rule took."
        )
        return [explanation("The rules", frame, "rule_list.csv", caption, filled_gaps(data))]
