"""A small network trained by Levenberg-Marquardt."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, log_expit, softmax
from sklearn.base import is_classifier

from assay.arrays import Floats
from assay.estimators.base import Classifier, Estimator, Regressor, Standard, with_ones

MOST_DAMPING = 1e10
LEAST_GAIN = 1e-4


class _Marquardt(Estimator):
    """One tanh layer, trained by damped Gauss-Newton steps (Hagan and Menhaj, 1994).

    Classes get logistic outputs and cross-entropy. SciPy's version factorises the whole Jacobian
    at each step; the normal equations are many times quicker to form.
    """

    def __init__(
        self, hidden: int = 8, decay: float = 0.3, iterations: int = 40, random_state: int = 0
    ) -> None:
        self.hidden, self.decay, self.iterations = hidden, decay, iterations
        self.random_state = random_state

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self.inputs_, self.target_ = Standard(x), Standard(target)
        if not is_classifier(self):
            target = self.target_(target)
        elif target.shape[1] == 2:
            target = target[:, 1:]
        x, random = with_ones(self.inputs_(x)), np.random.default_rng(self.random_state)
        first = random.normal(0, 0.7 / x.shape[1] ** 0.5, self.hidden * x.shape[1])
        flat = np.append(first, random.normal(0, 0.1, target.shape[1] * (self.hidden + 1)))
        loss, damping, identity = self._loss(flat, x, target), 0.01 * len(x), np.eye(len(flat))
        for _ in range(self.iterations):
            gradient, curvature = self._derivatives(flat, x, target)
            while damping < MOST_DAMPING:
                moved = flat - cho_solve(cho_factor(curvature + damping * identity), gradient)
                if (lower := self._loss(moved, x, target)) < loss:
                    break
                damping *= 4
            else:
                break
            settled = loss - lower < LEAST_GAIN * loss and damping < 1
            flat, loss, damping = moved, lower, max(damping / 4, 1e-7)
            if settled:
                break
        self.weights_ = flat

    def _outputs(self, x: Floats) -> Floats:
        sums = self._forward(self.weights_, with_ones(self.inputs_(x)))[2]
        if not is_classifier(self):
            return self.target_.undo(sums)
        sums = np.hstack([-sums, sums]) if len(self.classes_) == 2 else sums
        return np.asarray(softmax(log_expit(sums), axis=1))

    def _forward(self, flat: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The output weights, the hidden layer, and the outputs' sums."""
        first, second = np.split(flat, [self.hidden * x.shape[1]])
        hidden = with_ones(np.tanh(x @ first.reshape(self.hidden, -1).T))
        second = second.reshape(-1, self.hidden + 1)
        return second, hidden, hidden @ second.T

    def _loss(self, flat: Floats, x: Floats, target: Floats) -> float:
        sums = self._forward(flat, x)[2]
        if is_classifier(self):
            losses = np.logaddexp(0, sums) - target * sums
        else:
            losses = (sums - target) ** 2 / 2
        return float(losses.sum() + self.decay * flat @ flat / 2)

    def _derivatives(self, flat: Floats, x: Floats, target: Floats) -> tuple[Floats, Floats]:
        second, hidden, sums = self._forward(flat, x)
        outputs = expit(sums) if is_classifier(self) else sums
        roots = np.sqrt(outputs * (1 - outputs)) if is_classifier(self) else np.ones_like(sums)
        slopes = ((1 - hidden[:, 1:, None] ** 2) * x[:, None]).reshape(len(x), -1)
        # Outputs' Jacobians differ by a factor for each hidden unit, and only in their own weights.
        common, shared = np.hstack([slopes, hidden]), slopes.shape[1]
        gradient, curvature = self.decay * flat, self.decay * np.eye(len(flat))
        for k, own in enumerate(np.arange(shared, len(flat)).reshape(second.shape)):
            places = np.append(np.arange(shared), own)
            factors = np.append(np.repeat(second[k, 1:], x.shape[1]), np.ones(len(own)))
            weighted = common * roots[:, k, None]
            gradient[places] += (outputs[:, k] - target[:, k]) @ common * factors
            curvature[np.ix_(places, places)] += weighted.T @ weighted * np.outer(factors, factors)
        return gradient, curvature


class MarquardtClassifier(Classifier, _Marquardt):
    """A logistic output for each class, or one for two."""


class MarquardtRegressor(Regressor, _Marquardt):
    """A linear output."""
