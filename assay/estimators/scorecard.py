"""A credit scorecard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import isotonic_regression, linprog, minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from assay.arrays import Array, Floats, Ints
from assay.estimators.coarse_classes import CoarseClasses, Terms, Trend, coarse_classes

USUAL_SLOPE = 0.5
"""The penalty draws slopes to here: independent inputs deserve 1, and useless ones 0."""
MOST_PROGRAM_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Characteristic:
    bins: CoarseClasses
    evidence: Floats
    """Each bin's weight of evidence: the log of its odds of being good over everyone's."""
    information: float


class Scorecard(ClassifierMixin, BaseEstimator):
    """Whole points for each bin of each input (Siddiqi, 2006). The second class is the bad one.

    The bins' weights of evidence are combined by logistic regression, or by the linear program
    that minimises the distances of cases on the wrong side of a cut-off (Mangasarian, 1965). No
    coefficient is negative, so points always follow the evidence. The probabilities come from
    the rounded points: the card is the whole model.
    """

    def __init__(
        self,
        terms: Sequence[Terms] | None = None,
        method: str = "logistic",
        penalty: float = 6.0,
        smallest_share: float = 0.02,
        bin_cost: float = 0.2,
        smoothing: float = 10.0,
        base_score: float = 600,
        base_odds: float = 50,
        points_to_double_odds: float = 20,
    ) -> None:
        self.terms, self.method, self.penalty = terms, method, penalty
        self.smallest_share, self.bin_cost, self.smoothing = smallest_share, bin_cost, smoothing
        self.base_score, self.base_odds = base_score, base_odds
        self.points_to_double_odds = points_to_double_odds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.classifier_tags.multi_class = True, False
        return tags

    def fit(self, x: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        x, y = validate_data(self, x, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, x, ensure_non_negative=True)
        if not weights.all():
            x, y, weights = x[weights > 0], y[weights > 0], weights[weights > 0]
        self.classes_, bad = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            count = f"{len(self.classes_)} class(es)"
            raise ValueError(f"Only binary classification is supported, and there are {count}.")
        terms = self.terms or [Terms()] * x.shape[1]
        self.characteristics_ = [
            self._characteristic(column, bad, weights, own)
            for column, own in zip(x.T, terms, strict=True)
        ]
        columns = zip(self.characteristics_, x.T, strict=True)
        evidence = np.array([own.evidence[own.bins(column)] for own, column in columns]).T
        if self.method == "logistic":
            intercept, slopes = _logistic(evidence, 1 - bad, weights, self.penalty)
        else:
            # A linear program gives a direction, not odds. A logistic curve along it gives those.
            slopes = _separating(evidence, 1 - bad, weights, self.penalty)
            intercept, scale = _logistic((evidence @ slopes)[:, None], 1 - bad, weights, 0.1)
            slopes = scale * slopes
        self.factor_ = self.points_to_double_odds / np.log(2)
        self.offset_ = self.base_score - self.factor_ * np.log(self.base_odds)
        self.base_points_ = round(self.offset_ + self.factor_ * intercept)
        self.points_ = [
            np.rint(self.factor_ * slope * own.evidence).astype(int)
            for slope, own in zip(slopes, self.characteristics_, strict=True)
        ]
        return self

    def places(self, x: Floats) -> Ints:
        """Characteristics by rows: the bin of each value."""
        check_is_fitted(self)
        x = validate_data(self, x, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return np.array([own.bins(c) for own, c in zip(self.characteristics_, x.T, strict=True)])

    def scores(self, x: Floats) -> Ints:
        earned = [points[at] for at, points in zip(self.places(x), self.points_, strict=True)]
        return np.asarray(self.base_points_ + np.sum(earned, axis=0))

    def bad_chance(self, scores: Array) -> Floats:
        return np.asarray(expit((self.offset_ - scores) / self.factor_))

    def predict_proba(self, x: Floats) -> Floats:
        bad = self.bad_chance(self.scores(x))
        return np.column_stack([1 - bad, bad])

    def predict(self, x: Floats) -> Any:
        chosen = self.predict_proba(x).argmax(axis=1)
        return self.classes_[chosen]

    def _characteristic(
        self, x: Floats, bad: Ints, weights: Floats, terms: Terms
    ) -> Characteristic:
        total, overall = weights.sum(), np.average(bad, weights=weights)
        smallest = max(self.smallest_share * total, min(10, total / 10))
        bins = coarse_classes(x, bad.astype(float), weights, terms, smallest, self.bin_cost)
        found = bins(x)
        totals, bads = (np.bincount(found, own, len(bins)) for own in (weights, bad * weights))
        # A few imagined cases at the overall rate: an empty bin is neutral, and none is certain.
        rates = (bads + self.smoothing * overall) / (totals + self.smoothing)
        if terms.trend and bins.ranges:
            ranges = slice(bins.ranges)
            rates[ranges] = _monotone(rates[ranges], totals[ranges] + 1e-9, terms.trend)
        evidence = np.log(overall / (1 - overall)) - np.log(rates / (1 - rates))
        gaps = ((totals - bads) / (1 - overall) - bads / overall) / total
        return Characteristic(bins, np.round(evidence, 12), float(gaps @ evidence))


def _monotone(rates: Floats, weights: Floats, trend: Trend) -> Floats:
    """Fixed bins, and smoothing, can break the trend. Neighbours that do share a rate."""
    ways = {"rising": [True], "falling": [False], "either": [True, False]}[trend]
    fits = [isotonic_regression(rates, weights=weights, increasing=way).x for way in ways]
    return np.asarray(min(fits, key=lambda fit: weights @ (fit - rates) ** 2))


def _logistic(x: Floats, good: Ints, weights: Floats, penalty: float) -> tuple[float, Floats]:
    """scikit-learn's logistic regression cannot keep its coefficients from being negative."""
    total = weights.sum()

    def loss(point: Floats) -> tuple[float, Floats]:
        logits, slopes = point[0] + x @ point[1:], point[1:] - USUAL_SLOPE
        errors = weights * (expit(logits) - good)
        value = weights @ (np.logaddexp(0, logits) - good * logits) + penalty * slopes @ slopes / 2
        return value / total, np.r_[errors.sum(), errors @ x + penalty * slopes] / total

    start = np.r_[np.log(weights @ good / (weights @ (1 - good))), np.full(x.shape[1], USUAL_SLOPE)]
    bounds = [(None, None), *[(0, None)] * x.shape[1]]
    found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12}).x
    return float(found[0]), found[1:]


def _separating(x: Floats, good: Ints, weights: Floats, penalty: float) -> Floats:
    """Solved as its dual, which has a constraint for each input instead of one for each row."""
    # Equal rows are merged, so that a tie between solutions does not turn on the rows' order.
    cases, tie = np.unique(np.column_stack([good, x]), axis=0, return_inverse=True)
    good, x, weights = cases[:, 0], cases[:, 1:], np.bincount(tie, weights).astype(float)
    sides = [np.flatnonzero(good == side) for side in (0, 1)]
    sides = [rows[:: 1 + 2 * len(rows) // MOST_PROGRAM_ROWS] for rows in sides]
    # Both classes weigh the same, or calling every case good could be the best separation.
    limits = np.concatenate([weights[rows] / weights[rows].sum() for rows in sides])
    rows = np.concatenate(sides)
    signs = 2.0 * good[rows] - 1
    solved = linprog(
        -np.ones(len(rows)),
        A_ub=x[rows].T * signs,
        b_ub=np.full(x.shape[1], penalty / 2),
        A_eq=signs[None],
        b_eq=[0],
        bounds=np.column_stack([0 * limits, limits * weights.sum() / 2]),
        options={"presolve": False},
    )
    return np.asarray(np.maximum(-solved.ineqlin.marginals, 0))
