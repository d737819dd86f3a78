"""Nonlinear regression: a sum of one parametric curve for each input."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from assay.arrays import Floats
from assay.estimators.base import Estimator, Regressor, ridge, with_ones

FAMILIES = ("exponential", "power", "hyperbolic", "logistic")
MOST_CURVED = 20
SAMPLE = 2000
PENALTY = 1e-6
"""Keeps collinear inputs solvable."""
STEP = 1e-6


@dataclass(frozen=True)
class Curve:
    """Beyond the range from `low` to `high` it stays level, since these curves explode."""

    low: float
    high: float
    family: str = "line"
    shape: tuple[float, ...] = ()

    @property
    def span(self) -> float:
        return self.high - self.low or 1.0

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return {
            "exponential": [(-20.0, 6.0)],
            "power": [(-2.0 if self.low > 1e-3 * self.high else 0.05, 4.0)],
            "hyperbolic": [(-6.0, 2.0)],
            "logistic": [(0.0, 1.0), (-4.5, -1.0)],
        }.get(self.family, [])

    def __call__(self, values: Floats) -> Floats:
        values = np.clip(values, self.low, self.high)
        along = (values - self.low) / self.span
        match self.family, self.shape:
            case "exponential", (rate,):
                return np.exp(rate * along)
            case "power", (power,):
                return (values / self.high) ** power
            case "hyperbolic", (log_gap,):
                return np.asarray(1 / (1 + along / np.exp(log_gap)))
            case "logistic", (middle, log_width):
                return np.asarray(expit((along - middle) / np.exp(log_width)))
        return along

    def formula(self, name: str) -> str:
        """The same function in the input's own units; for a line, just the input."""

        def less(origin: float) -> str:
            return f"({name} {'−' if origin > 0 else '+'} {abs(origin):.10g})" if origin else name

        match self.family, self.shape:
            case "exponential", (rate,):
                return f"exp({rate / self.span:.6g} × {less(self.low)})"
            case "power", (power,):
                return f"({name} / {self.high:.10g}) ^ {power:.6g}"
            case "hyperbolic", (log_gap,):
                return f"1 / (1 + {less(self.low)} / {np.exp(log_gap) * self.span:.6g})"
            case "logistic", (middle, log_width):
                centred, width = less(self.low + middle * self.span), np.exp(log_width) * self.span
                return f"1 / (1 + exp(−{centred} / {width:.6g}))"
        return name


class CurveRegressor(Regressor, Estimator):
    """Each input gets the curve that fits its partial residuals best, or a line.

    A curve must pay `penalty` times the BIC for its parameters. All are then fitted together by
    variable projection (Golub and Pereyra, 1973), with Kaufman's Jacobian.
    """

    def __init__(self, families: Sequence[str] = FAMILIES, penalty: float = 1.0) -> None:
        self.families, self.penalty = families, penalty

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        centre, spread = target.mean(), target.std() or 1.0
        y = (target[:, 0] - centre) / spread
        self.curves_ = [Curve(float(values.min()), float(values.max())) for values in x.T]
        sample = np.random.default_rng(0).permutation(len(y))[:SAMPLE]
        for _ in range(2):
            self._choose(x[sample], y[sample])
            self._refine(x[sample], y[sample])
        if len(y) > SAMPLE:
            self._refine(x, y)
        self.coef_ = spread * ridge(self._design(x), y, PENALTY)
        self.coef_[0] += centre

    def _outputs(self, x: Floats) -> Floats:
        return (self._design(x) @ self.coef_)[:, None]

    def _design(self, x: Floats) -> Floats:
        return with_ones(np.column_stack([c(v) for c, v in zip(self.curves_, x.T, strict=True)]))

    def _choose(self, x: Floats, y: Floats) -> None:
        """One pass of backfitting over a grid of curves."""
        design = self._design(x)
        coef = ridge(design, y, PENALTY)
        residual = y - design @ coef
        for at in np.argsort(-np.abs(coef[1:]) * design[:, 1:].std(axis=0), kind="stable"):
            full = sum(bool(curve.shape) for curve in self.curves_) >= MOST_CURVED
            if len(np.unique(x[:, at])) < 4 or (full and not self.curves_[at].shape):
                continue
            options = list(self._options(self.curves_[at]))
            partial = residual + coef[at + 1] * design[:, at + 1]
            partial -= partial.mean()
            values = np.array([curve(x[:, at]) for curve in options])
            values -= values.mean(axis=1, keepdims=True)
            slopes = values @ partial / ((values**2).sum(axis=1) + PENALTY)
            left = partial - slopes[:, None] * values
            prices = self.penalty * np.log(len(y)) * np.array([len(c.shape) for c in options])
            best = np.argmin(len(y) * np.log((left**2).mean(axis=1) + 1e-12) + prices)
            self.curves_[at], residual = options[best], left[best]

    def _options(self, current: Curve) -> Iterator[Curve]:
        yield current
        yield Curve(current.low, current.high)
        for family in self.families:
            if family != "power" or current.low >= 0:
                curve = replace(current, family=family)
                points = 24 if len(curve.bounds) == 1 else 8
                grids = [np.linspace(low, high, points).tolist() for low, high in curve.bounds]
                yield from (replace(curve, shape=shape) for shape in itertools.product(*grids))

    def _refine(self, x: Floats, y: Floats) -> None:
        owners = [(at, k) for at, c in enumerate(self.curves_) for k in range(len(c.shape))]
        if not owners:
            return

        def adopt(point: Floats) -> Floats:
            values = iter(point.tolist())
            self.curves_ = [
                replace(curve, shape=tuple(itertools.islice(values, len(curve.shape))))
                for curve in self.curves_
            ]
            return self._design(x)

        def residuals(point: Floats) -> Floats:
            design = adopt(point)
            return design @ ridge(design, y, PENALTY) - y

        def jacobian(point: Floats) -> Floats:
            design, slopes = adopt(point), np.empty((len(y), len(owners)))
            coef = ridge(design, y, PENALTY)
            for place, (at, k) in enumerate(owners):
                curve = self.curves_[at]
                shape = tuple(value + STEP * (j == k) for j, value in enumerate(curve.shape))
                moved = replace(curve, shape=shape)(x[:, at]) - design[:, at + 1]
                slopes[:, place] = coef[at + 1] * moved / STEP
            return slopes - design @ ridge(design, slopes, PENALTY)

        start = [value for curve in self.curves_ for value in curve.shape]
        bounds = np.transpose([pair for curve in self.curves_ for pair in curve.bounds])
        adopt(least_squares(residuals, start, jacobian, bounds, ftol=1e-4, max_nfev=20).x)
