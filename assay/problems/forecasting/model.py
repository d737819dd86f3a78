"""The model that ships: a method, and the history that it last saw."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from assay.data.schema import named_as
from assay.problems.base import Model, Scored
from assay.problems.forecasting.intervals import LEVELS
from assay.problems.forecasting.layout import Layout
from assay.problems.forecasting.method import Combined, Method, Order, submit_all
from assay.problems.forecasting.panel import Panel, build_panel, missing_future
from assay.problems.forecasting.work import Origin, SeriesWork, Task
from assay.problems.series.newer import continued
from assay.problems.series.rows import Rows, labelled
from assay.search.capacity import default_count
from assay.search.workers import LocalWorkers

T = TypeVar("T")

PARALLEL_SECONDS = 15.0


@dataclass(eq=False)
class ForecastModel(Model):
    layout: Layout
    method: Method
    rows: Rows
    """The history, with any future values of the regressors."""
    forecast: pd.DataFrame | None = None
    """From the end of `rows`, if it has been made."""
    learned: dict[int, Any] = field(default_factory=dict)
    rowwise = False

    def __post_init__(self) -> None:
        # No column is always needed, since it forecasts with no data too.
        self.optional = [*self.layout.keys.columns, *self.layout.others]

    def score(self, raw: pd.DataFrame | None) -> Scored:
        """`raw` holds newer history, future regressors, or both."""
        if raw is None and self.forecast is not None:
            return Scored(self.forecast.copy())
        layout, rows = self.layout, self.rows
        if raw is not None:
            raw = named_as(raw, self.optional)
            # Future rows alone need not repeat what only the history has.
            valued = raw.filter([layout.keys.target.name]).notna().any(axis=None)
            needed = layout.others if valued else layout.known
            rows = continued(rows, raw, layout.keys, layout.calendar, layout.others, needed)
        panel = build_panel(rows, layout)
        for index in panel.alive if raw is not None else ():
            if panel.lacks_future(index):
                raise missing_future(panel, index, 0, layout.known[0].name)
        origins = [Origin(index, len(panel.series[index]), layout.horizon) for index in panel.alive]
        combined = self._combined(SeriesWork(panel, 0), Task(origins, origins))
        return Scored(forecast_table(panel, self.method, combined), _notices(panel))

    def _combined(self, work: SeriesWork, task: Task) -> Combined:
        order = Order(self.method, task, dict(self.learned))
        local = [member for member in self.method.members if not member.algorithm.pooled]
        slow = sum(member.cost(len(task.origins)) for member in local) > PARALLEL_SECONDS
        with contextlib.closing(LocalWorkers(default_count()) if slow else Here()) as workers:
            workers.share(work)
            submit_all([order], workers)
            for future in order.calls:
                future.result()
        return order.collect(set(order.calls), work)


class Here:
    """Runs each call at once: for a few series, starting workers would take longer."""

    count = 1

    def share(self, workload: object) -> None:
        self._workload = workload

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(self._workload, *args))
        return future

    def kill(self, future: Future[Any]) -> None:
        """It has ended already."""

    def close(self) -> None:
        """There is nothing to stop."""


def bounds(
    panel: Panel, origins: Sequence[Origin], method: Method, combined: Combined
) -> dict[str, Any]:
    """The forecasts and their intervals, by column name. What was never negative stays so."""
    negative = [panel.series[index].values[:seen].min() < 0 for index, seen, _ in origins]
    floor, columns = np.where(negative, -np.inf, 0)[:, None], {"forecast": combined.mean}
    for level, width in zip(LEVELS, method.half_widths(combined), strict=True):
        columns[f"lower_{level}"] = np.maximum(combined.mean - width, floor)
        columns[f"upper_{level}"] = combined.mean + width
    return columns


def steps_table(panel: Panel, origins: Sequence[Origin], columns: dict[str, Any]) -> pd.DataFrame:
    """A row for each step from each origin, from matrices with a row for each origin."""
    series, seen, horizons = np.array(origins).T
    rows, steps = np.nonzero(np.arange(panel.layout.horizon) < horizons[:, None])
    starts, shifts = np.array([(panel.series[i].start, panel.series[i].shift) for i in series]).T
    times = panel.layout.calendar.times((starts + seen)[rows] + steps, shifts[rows])
    cells = {name: matrix[rows, steps] for name, matrix in columns.items()}
    return labelled(panel.ids, series[rows], pd.DataFrame({"time": times, **cells}))


def forecast_table(panel: Panel, method: Method, combined: Combined) -> pd.DataFrame:
    origins = [
        Origin(index, len(panel.series[index]), panel.layout.horizon) for index in panel.alive
    ]
    return steps_table(panel, origins, bounds(panel, origins, method, combined))


def _notices(panel: Panel) -> Counter[str]:
    counts = {
        "were missing, and were filled from the past": sum(
            int((~s.observed).sum()) for s in panel.series
        ),
        "were missing, and were read as zeros": sum(series.zeros for series in panel.series),
        "belong to series that ended long before the rest, which are not forecast": sum(
            int(panel.series[index].observed.sum()) for index in np.flatnonzero(panel.skipped)
        ),
    }
    return +Counter(counts)
