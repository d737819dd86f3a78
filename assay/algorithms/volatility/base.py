"""What every model of variance shares: a constant mean, and a fit by the `arch` package."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from assay.algorithms.base import Algorithm, Params
from assay.arrays import Floats

FEWEST_RETURNS = 30
LEAST_VARIANCE = 1e-24
SIMULATIONS = 2000


@dataclass(frozen=True)
class Shape:
    length: int
    """Of a typical series, before the holdout."""
    clustered: bool = True


@dataclass(frozen=True, eq=False)
class Fit:
    mean: float
    variance: Floats
    """Of each return, forecast from those before it."""
    ahead: Floats
    """Of each step after the returns that were learned from."""
    coefficients: Mapping[str, float]

    @classmethod
    def constant(cls, returns: Floats, seen: int, horizon: int) -> "Fit":
        variance = max(float(returns[:seen].var()), LEAST_VARIANCE)
        paths = np.full(len(returns), variance), np.full(horizon, variance)
        return cls(float(returns[:seen].mean()), *paths, {})


class VarianceModel(Algorithm[Shape]):
    problems = ("volatility",)
    library = "arch"
    requires: ClassVar[tuple[str, ...]] = ("arch",)
    interpretable = True
    analytic: ClassVar[bool] = True
    """Whether its forecasts beyond one step have a formula. If not, they are simulated."""
    reverts: ClassVar[bool] = True
    """Whether its forecasts return to a long-run level."""

    def process(self, params: Params) -> Any:
        raise NotImplementedError

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.02 + 1e-5 * shape.length

    def fit(self, returns: Floats, seen: int, horizon: int, params: Params) -> Fit | None:
        """Learn from the first `seen` returns. None if they are too few, or no fit is found."""
        from arch.univariate import ConstantMean, Normal, StudentsT

        if seen < FEWEST_RETURNS or returns[:seen].var() <= LEAST_VARIANCE:
            return None
        # The optimiser expects a variance near 1, where the recursion then starts.
        unit, process = float(returns[:seen].std()), self.process(params)
        errors = StudentsT() if params.get("errors") == "t" else Normal()
        model = ConstantMean(
            returns[:seen] / unit, volatility=process, distribution=errors, rescale=False
        )
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            found = model.fit(disp="off", show_warning=False, backcast=1.0)
            mean, own = found.params.iloc[0], found.params.to_numpy()[1 : 1 + process.num_params]
            shocks, variance = returns / unit - mean, np.zeros(len(returns))
            bounds = np.tile([1e-8, 1e8], (len(returns), 1))
            process.compute_variance(own, shocks, variance, process.backcast_transform(1.0), bounds)
            ahead = self._ahead(found, horizon) if horizon else np.empty(0)
        if found.convergence_flag or not np.isfinite(np.append(variance, ahead)).all():
            return None
        coefficients = self.in_units(found.params.to_dict() | {"mu": mean * unit}, unit)
        return Fit(mean * unit, variance * unit**2, ahead * unit**2, coefficients)

    def in_units(self, coefficients: dict[str, float], unit: float) -> dict[str, float]:
        """The coefficients for the returns as given, from those for returns divided by `unit`."""
        return {k: v * unit**2 if k == "omega" else v for k, v in coefficients.items()}

    def _ahead(self, found: Any, horizon: int) -> Floats:
        draw = np.random.default_rng(0).standard_normal
        method = "analytic" if self.analytic else "simulation"
        ahead = found.forecast(horizon=horizon, method=method, simulations=SIMULATIONS, rng=draw)
        return np.asarray(ahead.variance.iloc[-1])
