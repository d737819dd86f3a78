"""One fitted estimator, with the encoder before it and the corrections after it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.arrays import Floats, Ints
from assay.data.encoding import Encoder
from assay.problems.tables.calibration import Calibration, logits_of

FLOOR = 1e-7
"""No class is impossible, not even one that a model never saw."""
VOTE_FLOOR = 1e-3
"""Added before calibrating: forests and neighbours give exact zeros."""


@dataclass(frozen=True, eq=False)
class Member:
    encoder: Encoder
    view: tuple[Any, ...]
    """Members with the same view have identical encoders, so new rows are encoded once."""
    estimator: Any
    classes: int = 0
    seen: Ints | None = None
    """The classes that the estimator learned."""
    calibration: Calibration | None = None
    log_shift: float | None = None
    """If set, the estimator predicts log(y + log_shift)."""
    log_ceiling: float = np.inf
    scale: float = 1.0
    """Corrects the bias of coming back from logarithms."""

    def predict(self, x: Floats) -> Floats:
        if self.seen is None:
            return self._number(x)
        shares = np.zeros((len(x), self.classes))
        if len(self.seen) == 1:
            shares[:, self.seen] = 1
        elif self.calibration:
            shares[:, self.seen] = self.calibration(self.logits(x))
        else:
            shares[:, self.seen] = self.estimator.predict_proba(x)
        shares = np.maximum(shares, FLOOR)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def logits(self, x: Floats) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            return logits_of(self.estimator.predict_proba(x), VOTE_FLOOR)
        margins = np.asarray(self.estimator.decision_function(x), float)
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins

    def _number(self, x: Floats) -> Floats:
        predicted = np.asarray(self.estimator.predict(x), float).ravel()
        if self.log_shift is None:
            return predicted
        unlogged: Floats = np.exp(np.minimum(predicted, self.log_ceiling))
        return self.scale * unlogged - self.log_shift
