"""An adaptive neuro-fuzzy inference system."""

import itertools

import numpy as np
from scipy.special import softmax
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from assay.arrays import Floats
from assay.estimators.base import Classifier, Estimator, Regressor, Standard, ridge, with_ones
from assay.estimators.layers import peaks

FIRST_STEP = 0.1
NARROWEST = 0.05


class _Anfis(Estimator):
    """First-order Sugeno rules on a grid of Gaussian sets, with hybrid learning (Jang, 1993).

    Each epoch solves the consequents by least squares and moves the sets down the gradient. The
    grid is over the `premises` inputs that a small tree finds most useful; consequents use all
    inputs, and `penalty` draws them towards one another.
    """

    shapes_: Floats

    def __init__(
        self, premises: int = 3, sets: int = 2, penalty: float = 1.0, epochs: int = 20
    ) -> None:
        self.premises, self.sets, self.penalty, self.epochs = premises, sets, penalty, epochs

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self.inputs_ = Standard(x)
        x, centre = self.inputs_(x), target.mean(axis=0)
        wanted = (target - centre)[:, -1:] if target.shape[1] == 2 else target - centre
        self._lay_grid(x, wanted)
        error, self.consequents_, gradient = self._epoch(x, wanted)
        step = FIRST_STEP
        for _ in range(self.epochs):
            before = self.shapes_
            self.shapes_ = before - step * gradient / (np.linalg.norm(gradient) + 1e-300)
            self.shapes_[1] = np.maximum(self.shapes_[1], np.log(NARROWEST))
            if (tried := self._epoch(x, wanted))[0] < error:
                (error, self.consequents_, gradient), step = tried, step * 1.3
            else:
                self.shapes_, step = before, step / 2
        if not is_classifier(self):
            self.consequents_[:, 0] += centre
        elif len(self.classes_) > 1:
            self._fit_odds(x, target)

    def _outputs(self, x: Floats) -> Floats:
        x = self.inputs_(x)
        sums = np.einsum("nr,rno->no", self._firing(x)[0], with_ones(x) @ self.consequents_)
        if not is_classifier(self):
            return np.asarray(sums)
        sums = np.hstack([0 * sums, sums]) if len(self.classes_) == 2 else sums
        return np.asarray(softmax(sums, axis=1))

    def _lay_grid(self, x: Floats, target: Floats) -> None:
        """`columns_` and `shapes_` (centres, log widths) are by set; `rules_` is rules by sets."""
        tree = DecisionTreeRegressor(max_depth=5, random_state=0).fit(x, target)
        chosen = np.argsort(-tree.feature_importances_, kind="stable")[: self.premises]
        centres = [peaks(x[:, at], self.sets, 0.15) for at in chosen]
        sizes = [len(each) for each in centres]
        widths = [max(float(np.ptp(each)) / len(each), NARROWEST) for each in centres]
        self.columns_ = np.repeat(chosen, sizes)
        self.shapes_ = np.array([np.concatenate(centres), np.log(np.repeat(widths, sizes))])
        grid = itertools.product(*(np.flatnonzero(self.columns_ == at) for at in chosen))
        self.rules_ = np.eye(sum(sizes))[np.array(list(grid))].sum(axis=1)

    def _firing(self, x: Floats) -> tuple[Floats, Floats]:
        """The rules' normalised strengths, and each row's distance from each set, in widths."""
        distances = (x[:, self.columns_] - self.shapes_[0]) / np.exp(self.shapes_[1])
        return softmax(-(distances**2) @ self.rules_.T / 2, axis=1), distances

    def _design(self, x: Floats, firing: Floats) -> Floats:
        """Inputs for what all rules share, then for what each adds."""
        return (with_ones(firing)[:, :, None] * with_ones(x)[:, None]).reshape(len(x), -1)

    def _by_rule(self, coef: Floats) -> Floats:
        blocks = coef.reshape(len(self.rules_) + 1, -1, coef.shape[1])
        return np.asarray(blocks[0] + blocks[1:])

    def _epoch(self, x: Floats, target: Floats) -> tuple[float, Floats, Floats]:
        """The penalised error, the best consequents, and the gradient for the sets."""
        firing, distances = self._firing(x)
        design = self._design(x, firing)
        coef = ridge(design, target, self.penalty)
        consequents, outputs = self._by_rule(coef), design @ coef
        errors = outputs - target
        pulls = firing * np.einsum("rno,no->nr", with_ones(x) @ consequents - outputs, errors)
        slopes = pulls @ self.rules_ * distances
        gradient = [slopes.sum(axis=0) / np.exp(self.shapes_[1]), (slopes * distances).sum(axis=0)]
        error = (errors**2).sum() + self.penalty * (coef**2).sum()
        return float(error), consequents, np.array(gradient)

    def _fit_odds(self, x: Floats, target: Floats) -> None:
        """Least squares gives no probabilities, so the last consequents are log-odds."""
        model = LogisticRegression(C=1 / self.penalty, max_iter=200, tol=1e-3)
        model.fit(self._design(x, self._firing(x)[0]), target.argmax(axis=1))
        self.consequents_ = self._by_rule(model.coef_.T)
        self.consequents_[:, 0] += model.intercept_


class AnfisClassifier(Classifier, _Anfis):
    """Rules that give log-odds."""


class AnfisRegressor(Regressor, _Anfis):
    """Rules that give the target."""
