"""The champion's method on today's history: against the challenger, and to forecast anew."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from assay.arrays import Floats, Ints
from assay.metrics.forecasting import overall
from assay.problems.base import Duel, Model
from assay.problems.forecasting.concluding import LEAST_SECONDS, future_order
from assay.problems.forecasting.method import Method, Order, submit_all
from assay.problems.forecasting.model import ForecastModel, forecast_table
from assay.problems.forecasting.windows import Cases
from assay.problems.forecasting.work import Origin, Task
from assay.search.budget import Budget
from assay.search.waiting import finish
from assay.search.workers import Workers

if TYPE_CHECKING:
    from assay.problems.forecasting.job import ForecastJob

MOST_SERIES = 200
ORIGINS = 12
"""With fewer series than this, the holdout is cut into short windows, each with its own origin."""


def duel(job: "ForecastJob", champion: Model, challenger: Model) -> Duel | None:
    if not isinstance(champion, ForecastModel) or not isinstance(challenger, ForecastModel):
        return None
    cases, methods = _cases(job), (champion.method, challenger.method)
    # Once for a member that both methods have.
    shared = {_key(m.algorithm.name, m.params): m for method in methods for m in method.members}
    weights = np.zeros((2, len(methods[0].weights), len(shared)))
    for side, method in enumerate(methods):
        places = [list(shared).index(_key(m.algorithm.name, m.params)) for m in method.members]
        weights[side][:, places] = method.weights
    union = Method(list(shared.values()), weights.mean(axis=0))
    order = Order(union, Task(cases.origins, job.windows.lessons(0)))
    submit_all([order], job.workers)
    done = finish(order.calls, job.workers, Budget(None))
    name, losses = job.metric.name, []
    for own in weights:
        order.method = replace(union, weights=own)
        losses.append(cases.losses(name, order.collect(done, job.workload).mean))

    def loss(matrix: Floats, rows: Ints) -> float:
        return overall(name, matrix[rows])

    return Duel(
        np.arange(len(cases.origins)),
        lambda rows: loss(losses[0], rows),
        lambda rows: loss(losses[1], rows),
    )


def refresh(job: "ForecastJob", champion: Model, workers: Workers, budget: Budget) -> Model | None:
    """A forecast from stale history is of no use, so this may outlast the budget."""
    if not isinstance(champion, ForecastModel):
        return None
    order = future_order(job, champion.method)
    submit_all([order], workers)
    needed = LEAST_SECONDS + 3 * job.seconds(champion.method.members, workers.count)
    future = order.collect(finish(order.calls, workers, budget, needed), job.workload)
    forecast = forecast_table(job.panel, champion.method, future)
    return ForecastModel(job.panel.layout, champion.method, job.rows, forecast, order.learned)


def _key(name: str, params: object) -> str:
    return f"{name} {params}"


def _cases(job: "ForecastJob") -> Cases:
    whole = [job.windows.origin(index, 0) for index in job.windows.judged[:MOST_SERIES]]
    pieces = -(-ORIGINS // len(whole))
    origins = [
        Origin(series, seen + int(steps[0]), len(steps))
        for series, seen, width in whole
        for steps in np.array_split(np.arange(width), min(width, pieces))
    ]
    return Cases.at(job.panel, origins)
