"""A combination of algorithms, and its forecasts from any origins."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assay.algorithms.base import Params
from assay.algorithms.series.base import Forecaster
from assay.algorithms.series.simple import Naive, SeasonalNaive
from assay.arrays import Floats, Ints
from assay.metrics.forecasting import naive_error
from assay.problems.forecasting.intervals import LEVELS, Calibration
from assay.problems.forecasting.panel import Panel
from assay.problems.forecasting.work import Batch, Origin, SeriesWork, Task
from assay.search.workers import Workers

CHUNK_SECONDS = 0.5
LARGEST_CHUNK = 200


@dataclass(frozen=True, eq=False)
class Member:
    algorithm: Forecaster
    params: Params
    seconds: float = 0.0
    """What one forecast took; if it is pooled, what learning took."""

    def cost(self, origins: int) -> float:
        return self.seconds + 2e-3 * origins if self.algorithm.pooled else self.seconds * origins


@dataclass(frozen=True, eq=False)
class Combined:
    """A row for each origin."""

    mean: Floats
    spread: Floats
    residuals: Floats
    kinds: Ints
    shares: Floats
    """The weight that each member had. None has any where a naive forecast stood in."""

    @classmethod
    def of(cls, batches: Sequence[Batch], weights: Floats, kinds: Ints, spare: Batch) -> "Combined":
        """`weights` has a row for each kind. Where a member failed, the others share its weight."""
        made = np.column_stack([np.isfinite(batch.mean[:, 0]) for batch in batches])
        shares = weights[kinds] * made
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
        parts = list(zip([*shares.T, ~shares.any(axis=1)], [*batches, spare], strict=True))
        mean = _mixed([(share, batch.mean) for share, batch in parts])
        spread = _mixed([(share, batch.spread) for share, batch in parts])
        dissent = _mixed([(share, (batch.mean - mean) ** 2) for share, batch in parts])
        residuals = _mixed([(share, batch.residuals) for share, batch in parts])
        return cls(mean, np.sqrt(spread**2 + dissent), residuals, kinds, shares)


@dataclass(frozen=True, eq=False)
class Method:
    members: Sequence[Member]
    weights: Floats
    """A row for each kind of series, and a column for each member."""
    calibrations: Sequence[Calibration] = ()
    """For each kind."""

    def half_widths(self, combined: Combined) -> Floats:
        widths = np.empty((len(LEVELS), *combined.mean.shape))
        for kind, calibration in enumerate(self.calibrations):
            rows = combined.kinds == kind
            widths[:, rows] = calibration.half_widths(combined.spread[rows])
        return widths


@dataclass(eq=False)
class Order:
    """A method's forecasts, while workers make them."""

    method: Method
    task: Task
    learned: dict[int, Any] = field(default_factory=dict)
    """By member, what the pooled ones took from the task's lessons."""
    calls: dict[Future[tuple[Batch, Any]], tuple[int, list[int]]] = field(default_factory=dict)
    batches: list[Batch] = field(default_factory=list)
    late: bool = False
    """Whether some forecasts were not made in time."""

    def submit(self, place: int, workers: Workers) -> None:
        """Queue the work of one member, in chunks."""
        member, count = self.method.members[place], len(self.task.origins)
        size = min(LARGEST_CHUNK, max(1, int(CHUNK_SECONDS / max(member.seconds, 1e-4))))
        pooled = member.algorithm.pooled
        for rows in np.array_split(np.arange(count), 1 if pooled else -(-count // size)):
            origins = [self.task.origins[row] for row in rows]
            task = Task(origins, self.task.lessons if pooled else (), self.task.residuals)
            args = member.algorithm, member.params, task, self.learned.get(place)
            self.calls[workers.submit(SeriesWork.refit, *args)] = place, rows.tolist()

    def collect(self, done: set[Future[Any]], work: SeriesWork) -> Combined:
        """Every origin gets a forecast: if no member made one, a naive one."""
        task, horizon = self.task, work.panel.layout.horizon
        *self.batches, spare = (
            Batch.empty(len(task.origins), horizon, task.residuals)
            for _ in range(len(self.method.members) + 1)
        )
        self.late = not done.issuperset(self.calls)
        for future in done.intersection(self.calls):
            (place, rows), (part, learned) = self.calls[future], future.result()
            self.batches[place].put(rows, part)
            if learned is not None:
                self.learned[place] = learned
        kinds = np.max([np.maximum(batch.kinds, 0) for batch in self.batches], axis=0)
        weights = self.method.weights
        bare = np.flatnonzero(~Combined.of(self.batches, weights, kinds, spare).shares.any(axis=1))
        for row in bare.tolist():
            algorithm = stand_in(work.panel, task.origins[row])
            rest = Task([task.origins[row]], (), task.residuals)
            spare.put([row], work.forecast(algorithm, {"drift": False}, rest, None))
        return Combined.of(self.batches, weights, kinds, spare)


def stand_in(panel: Panel, origin: Origin) -> Forecaster:
    """Last season's value, unless the last value has been much the nearer, as in steep growth."""
    values, period = panel.series[origin.series].values[: origin.seen], panel.layout.seasons[0]
    seasonal = 1 < period <= origin.seen
    if seasonal and naive_error(values, period) <= 2 * naive_error(values, 1):
        return SeasonalNaive()
    return Naive()


def submit_all(orders: Sequence[Order], workers: Workers, ranks: slice = slice(None)) -> None:
    """Pooled members first, since they cannot be split; then the most weight for the time."""
    queue = [
        (
            not member.algorithm.pooled,
            -order.method.weights[:, place].max() / max(member.seconds, 1e-6),
            at,
            place,
        )
        for at, order in enumerate(orders)
        for place, member in enumerate(order.method.members)
    ]
    for *_, at, place in sorted(queue)[ranks]:
        orders[at].submit(place, workers)


def calibrated(
    method: Method, errors: Floats, spread: Floats, kinds: Ints, windows: float
) -> Method:
    """With intervals that fit these errors. A kind that has none takes those of all."""
    groups = [kinds == kind for kind in range(len(method.weights))]
    groups = [rows if rows.any() else ~rows for rows in groups]
    calibrations = [Calibration.of(errors[rows], spread[rows], windows) for rows in groups]
    return Method(method.members, method.weights, calibrations)


def _mixed(parts: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The weighted mean, cell by cell, of the arrays that have a value there."""
    total, weight = np.zeros(parts[0][1].shape), np.zeros(parts[0][1].shape)
    for share, values in parts:
        present = np.isfinite(values) * share[:, None]
        total += np.where(present > 0, values, 0) * present
        weight += present
    return np.asarray(total / np.where(weight > 0, weight, np.nan))
