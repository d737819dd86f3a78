"""What a forecasting algorithm sees, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from assay.algorithms.base import Algorithm, Params, Start
from assay.arrays import Array, Floats
from assay.estimators.seasonal import multiplies, regressor_effects, seasonal_pattern

Kind: TypeAlias = Literal["regular", "noise", "intermittent"]

FEWEST_VALUES = 6
MOST_VALUES = 1000
UNFITTABLE = Exception
"""statsforecast raises a bare `Exception` when no model can be fitted."""


@dataclass(frozen=True)
class Shape:
    series: int
    length: int
    """Of a typical series, where the backtests start."""
    horizon: int
    seasons: tuple[int, ...]
    fits: int = 1
    """The forecasts in one unit of work."""
    seconds_per_fit: float = 1.0
    """What one algorithm may spend on one forecast, for every series to be done in time."""
    noise: float = 0.0
    """The share of series that are white noise. The next two are shares as well."""
    stationary: float = 0.0
    intermittent: float = 0.0
    regressors: int = 0
    named: frozenset[str] = frozenset()
    """The algorithms that the user asked for by name."""

    @property
    def period(self) -> int:
        return self.seasons[0]

    def seconds(self, fixed: float, per_hundred: float) -> float:
        """The cost of a unit, from the milliseconds of one forecast and of 100 values in it."""
        return self.fits * (fixed + per_hundred * min(self.length, MOST_VALUES) / 100) / 1000


@dataclass(frozen=True)
class Trusted(Start):
    """A start that belongs to the fixed combination, on which short backtests fall back."""

    trust: float = 1.0


@dataclass(frozen=True, eq=False)
class Forecast:
    mean: Floats
    fitted: Floats
    """One-step forecasts of the latest values of the history. NaN where there is none."""
    growth: Floats
    """The standard error at each step, as a multiple of the first."""
    form: str = ""
    """The fitted model, in a few words."""


@dataclass(frozen=True, eq=False)
class History:
    """A series up to an origin, with no gaps."""

    values: Floats
    horizon: int
    seasons: tuple[int, ...] = (1,)
    """The main season comes first."""
    known: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """Regressors, with a row for each value and for each step of the horizon."""
    lagged: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """Other columns, with a row for each value."""
    dates: Array | None = None
    """Of each value and each step of the horizon."""
    attributes: tuple[float, ...] = ()

    @property
    def period(self) -> int:
        return self.seasons[0]

    @cached_property
    def effects(self) -> Floats:
        """What the regressors add to each value and each step."""
        if not self.known.size:
            return np.zeros(len(self.values) + self.horizon)
        return regressor_effects(self.values, self.known, self.period)

    @cached_property
    def net(self) -> Floats:
        """The values without the regressors' effects."""
        return self.values - self.effects[: len(self.values)]

    @cached_property
    def multiplicative(self) -> bool:
        return self.values.min() > 0 and multiplies(self.net, self.period)

    @cached_property
    def pattern(self) -> Floats:
        """The seasons' effect on each value and each step: in logs, if they multiply."""
        scaled = np.log(self.net) if self.multiplicative else self.net
        return seasonal_pattern(scaled, self.seasons, len(self.effects))

    @cached_property
    def adjusted(self) -> Floats:
        """The values without the effects of regressors and seasons."""
        past = self.pattern[: len(self.values)]
        return self.net / np.exp(past) if self.multiplicative else self.net - past

    def restored(self, forecast: Forecast, *, seasons: bool = True) -> Forecast:
        """A forecast of `adjusted`, or without `seasons` of `net`, as one of the values."""
        path = np.concatenate([forecast.fitted, forecast.mean])
        if seasons:
            pattern = self.pattern[-len(path) :]
            path = path * np.exp(pattern) if self.multiplicative else path + pattern
        path = path + self.effects[-len(path) :]
        removed = {"season": seasons and self.pattern.any(), "regressors": self.effects.any()}
        parts = " and ".join(name for name, present in removed.items() if present)
        form = f"{forecast.form}, adjusted for {parts}" if parts else forecast.form
        return Forecast(path[-self.horizon :], path[: -self.horizon], forecast.growth, form)


class Forecaster(Algorithm[Shape]):
    """Fits each series on its own, unless it is `pooled`."""

    problems = ("forecasting",)
    library = "statsforecast"
    interpretable = True
    fewest: ClassVar[int] = FEWEST_VALUES
    """The shortest history that it can forecast from."""
    suits: ClassVar[Kind | None] = None
    """The kind of series for which it is the first choice."""
    pooled: ClassVar[bool] = False
    """One model learns from all series."""

    def declines(self, shape: Shape) -> str | None:
        if shape.length < self.fewest:
            return f"it needs {self.fewest} values before the backtests, and has {shape.length}"
        return None

    def cost(self, shape: Shape, params: Params) -> float:
        return shape.seconds(0.5, 0.1)

    def forecast(self, history: History, params: Params) -> Forecast:
        raise NotImplementedError

    def learn(self, histories: Sequence[History], params: Params, seed: int) -> Any:
        """What a pooled algorithm takes from all series. It is passed to `forecasts`."""
        return None

    def forecasts(
        self, histories: Sequence[History], params: Params, learned: Any
    ) -> list[Forecast | None]:
        """None for a series that it cannot fit."""
        return [self._attempt(history, params) for history in histories]

    def _attempt(self, history: History, params: Params) -> Forecast | None:
        values = history.values
        if len(values) < self.fewest:
            return None
        if len(values) > 1 and not np.ptp(values):
            return flat(values[0], values, history.horizon, "constant")
        try:
            return self.forecast(history, params)
        except (NameError, AttributeError, ImportError):
            raise
        except UNFITTABLE:
            return None


class Adjusting(Forecaster):
    """Forecasts what is left without seasons and regressors, which are then put back."""

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        raise NotImplementedError

    def forecast(self, history: History, params: Params) -> Forecast:
        values = history.adjusted[-MOST_VALUES:]
        if np.ptp(values) <= 1e-10 * np.abs(values).max():
            return history.restored(flat(values[-1], values, history.horizon, "constant"))
        if params.get("log") and history.multiplicative:
            return history.restored(unlogged(self.extend(np.log(values), history.horizon, params)))
        # The libraries' optimisers have absolute tolerances and bounds.
        unit = np.abs(values).mean() / 1000
        found = self.extend(values / unit, history.horizon, params)
        return history.restored(replace(found, mean=found.mean * unit, fitted=found.fitted * unit))


def flat(level: float, fitted: Floats, horizon: int, form: str) -> Forecast:
    return Forecast(np.full(horizon, level), fitted, np.ones(horizon), form)


def unlogged(found: Forecast) -> Forecast:
    return Forecast(np.exp(found.mean), np.exp(found.fitted), found.growth, f"{found.form} of logs")


def accumulated(responses: Floats) -> Floats:
    """The growth of errors, when a shock leaves these shares of itself 1, 2, ... steps later."""
    return np.asarray(np.sqrt(np.cumsum(np.append(1, responses[:-1] ** 2))))
