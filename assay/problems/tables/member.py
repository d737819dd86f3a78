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
        return self.corrected(self.outputs(x))

    def outputs(self, x: Floats) -> Floats:
        """The estimator's numbers or class shares, or its logits if they are to be calibrated."""
        if self.seen is None:
            return np.asarray(self.estimator.predict(x), float).ravel()
        if len(self.seen) == 1:
            return np.ones((len(x), 1))
        if hasattr(self.estimator, "predict_proba"):
            shares = np.asarray(self.estimator.predict_proba(x))
            return logits_of(shares, VOTE_FLOOR) if self.calibration else shares
        margins = np.asarray(self.estimator.decision_function(x), float)
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins

    def corrected(self, outputs: Floats) -> Floats:
        if self.log_shift is not None:
            unlogged: Floats = np.exp(np.minimum(outputs, self.log_ceiling))
            return self.scale * unlogged - self.log_shift
        if self.seen is None:
            return outputs
        shares = np.zeros((len(outputs), self.classes))
        shares[:, self.seen] = self.calibration(outputs) if self.calibration else outputs
        shares = np.maximum(shares, FLOOR)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))
