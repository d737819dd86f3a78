"""What workers do: one algorithm's forecasts for a list of origins."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from assay.algorithms.base import Params
from assay.algorithms.series.base import Forecast, Forecaster, History, Kind
from assay.arrays import Floats, Ints
from assay.problems.forecasting.panel import Panel
from assay.problems.series.diagnostics import Diagnosis, diagnose, ljung_box
from assay.search.trials import UnitResult

KINDS: tuple[Kind, ...] = ("regular", "noise", "intermittent")
INTERMITTENT = 0.25
"""The share of zeros from which demand is intermittent (Syntetos and Boylan, 2005)."""
MOST_RESIDUALS = 200
CACHED_VALUES = 3_000_000
WILDEST = 4.0
"""How many times its own range a series may be forecast to move, in a third of its length."""


class Origin(NamedTuple):
    series: int
    seen: int
    """The values before it."""
    horizon: int


@dataclass(frozen=True, eq=False)
class Batch:
    """Forecasts with a row for each origin. A row that could not be made is NaN."""

    mean: Floats
    spread: Floats
    """The standard errors that the fit suggests. Backtests correct them."""
    residuals: Floats
    """The latest one-step errors, with the last one in the last column."""
    kinds: Ints
    """Places in `KINDS`, or -1."""
    forms: list[str]

    @classmethod
    def empty(cls, rows: int, horizon: int, residuals: int = 0) -> "Batch":
        blanks = [np.full((rows, width), np.nan) for width in (horizon, horizon)]
        errors = np.full((rows, residuals), np.nan, np.float32)
        return cls(blanks[0], blanks[1], errors, np.full(rows, -1), [""] * rows)

    def put(self, rows: Sequence[int], part: "Batch") -> None:
        self.mean[rows], self.spread[rows], self.kinds[rows] = part.mean, part.spread, part.kinds
        self.residuals[rows] = part.residuals
        for row, form in zip(rows, part.forms, strict=True):
            self.forms[row] = form

    def record(self, row: int, history: History, found: Forecast | None) -> None:
        if found is None or not _plausible(found.mean, history.values):
            return
        values, steps = history.values, slice(history.horizon)
        errors = values[len(values) - len(found.fitted) :] - found.fitted
        self.mean[row, steps] = np.maximum(found.mean, 0) if values.min() >= 0 else found.mean
        self.spread[row, steps] = (
            _deviation(errors, history) * found.growth * _widening(found, history)
        )
        if kept := min(len(errors), self.residuals.shape[1]):
            self.residuals[row, -kept:] = errors[-kept:] / (np.abs(values).max() or 1)
        self.forms[row] = found.form


@dataclass(frozen=True)
class Task:
    origins: Sequence[Origin]
    lessons: Sequence[Origin] = ()
    """The histories that a pooled algorithm learns from."""
    residuals: int = 0


class SeriesWork:
    def __init__(self, panel: Panel, seed: int) -> None:
        self.panel, self.seed = panel, seed
        self._histories: dict[Origin, History] = {}
        self._kinds: dict[Origin, int] = {}
        self._cached = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return SeriesWork, (self.panel, self.seed)

    def run(
        self, algorithm: Forecaster, params: Params, unit: Task, seconds: float | None
    ) -> UnitResult:
        """The score needs every unit, so it is the job's to give."""
        learned = self.learn(algorithm, params, unit.lessons)
        return UnitResult(0.0, self.forecast(algorithm, params, unit, learned))

    def refit(
        self, algorithm: Forecaster, params: Params, task: Task, learned: Any
    ) -> tuple[Batch, Any]:
        """Forecasts with the kind of each series, and what was learned unless it was given."""
        fresh = self.learn(algorithm, params, task.lessons) if learned is None else None
        batch = self.forecast(algorithm, params, task, fresh or learned)
        batch.kinds[:] = [self.kind(origin) for origin in task.origins]
        return batch, fresh

    def learn(self, algorithm: Forecaster, params: Params, lessons: Sequence[Origin]) -> Any:
        return (
            algorithm.learn(list(map(self.history, lessons)), params, self.seed)
            if lessons
            else None
        )

    def forecast(self, algorithm: Forecaster, params: Params, task: Task, learned: Any) -> Batch:
        panel = self.panel
        batch = Batch.empty(len(task.origins), panel.layout.horizon, task.residuals)
        histories = [
            panel.history(*origin, filtered=False) if algorithm.baseline else self.history(origin)
            for origin in task.origins
        ]
        # The libraries warn of every hard fit. What matters is caught by `record`.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            for row, found in enumerate(algorithm.forecasts(histories, params, learned)):
                batch.record(row, histories[row], found)
        return batch

    def history(self, origin: Origin) -> History:
        """Kept, since every algorithm asks for the same seasons and outliers."""
        if origin not in self._histories:
            if self._cached > CACHED_VALUES:
                self._histories, self._cached = {}, 0
            self._histories[origin] = history = self.panel.history(*origin)
            self._cached += 100 + len(history.values) + history.known.size // 4
        return self._histories[origin]

    def kind(self, origin: Origin) -> int:
        if origin not in self._kinds:
            self._kinds[origin] = KINDS.index(_kind(self.history(origin)))
        return self._kinds[origin]

    def diagnose(self, origins: Sequence[Origin]) -> list[tuple[Diagnosis, int]]:
        """The tests of each history, and how many outliers were filtered from it."""
        found = []
        for origin in origins:
            history = self.history(origin)
            given = self.panel.series[origin.series].values[: origin.seen][-len(history.values) :]
            found.append(
                (diagnose(history.values, history.period), int(np.sum(given != history.values)))
            )
        return found


def _kind(history: History) -> Kind:
    values = history.values
    if values.min() >= 0 and np.mean(values == 0) >= INTERMITTENT:
        # A shop that shuts at weekends has many zeros, but they are its season.
        if np.var(history.adjusted) >= 0.6 * np.var(values):
            return "intermittent"
        return "regular"
    white = not history.effects.any() and ljung_box(values, history.period).white
    return "noise" if white else "regular"


def _plausible(mean: Floats, values: Floats) -> bool:
    reach = WILDEST * np.ptp(values) * max(1, 3 * len(mean) / len(values)) + 1e-9 * abs(values[-1])
    return bool(values.min() - reach <= mean.min() and mean.max() <= values.max() + reach)


def _widening(found: Forecast, history: History) -> Floats:
    """For what a fit's own errors leave out: that it was estimated, and that the level moves."""
    values, steps = history.values, np.arange(1, history.horizon + 1)
    doubt = 1 + 2 * steps / len(values)
    if values.min() > 0:
        doubt *= np.maximum(found.mean / values[-max(12, history.period) :].mean(), 0.3)
    return np.sqrt(doubt)


def _deviation(errors: Floats, history: History) -> float:
    """The size of one-step errors of late. With none to go by, a share of the values'."""
    errors = errors[np.isfinite(errors)]
    if len(errors) < 2:
        return float(0.3 * np.abs(history.values).mean())
    weights = 0.5 ** (np.arange(len(errors))[::-1] / max(12, 2 * history.period, history.horizon))
    return float(np.sqrt(weights @ errors**2 / weights.sum()))
