"""The group method of data handling."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import ClassifierMixin

from assay.arrays import Array, Floats, Ints
from assay.estimators.base import Estimator, Regressor, Standard

POWERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2)])
"""Of a unit's two inputs, in each of its terms."""
CHANCE_GAIN = 3
"""The best of many useless units saves about this many validation rows' worth of error."""
PENALTY = 1e-3


@dataclass(frozen=True, eq=False)
class Layer:
    """Its units, best first. Outputs stay in the target's range, or depth would blow them up."""

    pairs: Ints
    coef: Floats
    low: float
    high: float

    def __call__(self, inputs: Floats) -> Floats:
        a, b, c = inputs[:, self.pairs[0]], inputs[:, self.pairs[1]], self.coef.T
        sums = c[0] + a * (c[1] + c[3] * b + c[4] * a) + b * (c[2] + c[5] * b)
        return np.asarray(np.clip(sums, self.low, self.high))


class _Gmdh(Estimator):
    """Layers of quadratic units on pairs of inputs (Ivakhnenko, 1971).

    Units are fitted on two thirds of the rows and ranked on the rest. The best `survivors` join
    the original inputs to feed the next layer, until the error on those rows stops falling.
    """

    def __init__(self, survivors: int = 8, layers: int = 20, random_state: int = 0) -> None:
        self.survivors, self.layers, self.random_state = survivors, layers, random_state

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        target = target[:, 1:] if target.shape[1] == 2 else target
        self.inputs_, self.target_ = Standard(x), Standard(target)
        order = np.random.default_rng(self.random_state).permutation(len(x))
        x, target = self.inputs_(x)[order], self.target_(target)[order]
        self.networks_ = [self._grow(x, y) for y in target.T]

    def _grow(self, x: Floats, y: Floats) -> list[Layer]:
        layers: list[Layer] = []
        inputs, held, lowest = x, max(1, len(y) // 3), np.inf
        while len(layers) < self.layers:
            pairs = np.array(np.triu_indices(inputs.shape[1], int(inputs.shape[1] > 1)))
            gram, moments = _normal_equations(inputs[held:], y[held:], pairs)
            coef = np.linalg.solve(gram + PENALTY * np.eye(len(POWERS)), moments[..., None])[..., 0]
            gram, moments = _normal_equations(inputs[:held], y[:held], pairs)
            errors = np.einsum("ps,pst,pt->p", coef, gram, coef) - 2 * (coef * moments).sum(axis=1)
            kept = np.argsort(errors, kind="stable")[: self.survivors]
            layer = Layer(pairs[:, kept], coef[kept], y.min(), y.max())
            outputs = layer(inputs)
            error = float(np.mean((outputs[:held, 0] - y[:held]) ** 2))
            if error >= lowest * (1 - CHANCE_GAIN / (held + CHANCE_GAIN)):
                break
            layers.append(layer)
            inputs, lowest = np.hstack([outputs, x]), error
        return layers

    def _outputs(self, x: Floats) -> Floats:
        x, outputs = self.inputs_(x), []
        for layers in self.networks_:
            inputs = x
            for layer in layers:
                inputs = np.hstack([layer(inputs), x])
            outputs.append(inputs[:, 0])
        return self.target_.undo(np.column_stack(outputs))


class GmdhRegressor(Regressor, _Gmdh):
    """One network."""


class GmdhClassifier(ClassifierMixin, _Gmdh):
    """A network for each class's indicator, or one for two."""

    def decision_function(self, x: Floats) -> Floats:
        margins = 2 * self._answer(x) - 1
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, x: Floats) -> Array:
        margins = self.decision_function(x)
        chosen = (margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)
        return np.asarray(self.classes_[chosen])


def _normal_equations(x: Floats, y: Floats, pairs: Ints) -> tuple[Floats, Floats]:
    """Those of every pair at once: each entry is a cross moment of two columns."""
    squares, (a, b) = x * x, pairs
    raised = [np.ones_like(x), x, squares, squares * x, squares * squares]
    cross = np.zeros((5, 5, len(a)))
    for p in range(3):
        for q in range(p, 5 - p):
            product = raised[p].T @ raised[q]
            cross[p, q], cross[q, p] = product[a, b], product[b, a]
    summed = POWERS[:, None] + POWERS
    moments = [((raised[p].T * y) @ raised[q])[a, b] for p, q in POWERS]
    return cross[summed[..., 0], summed[..., 1]].transpose(2, 0, 1), np.transpose(moments)
