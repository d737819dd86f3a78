"""After the search: forecast the holdout and the future with the chosen method, and score it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.exhibits import Note
from assay.metrics.forecasting import LOSSES, overall
from assay.problems.base import Outcome
from assay.problems.forecasting import figures, notes
from assay.problems.forecasting.intervals import LEVELS
from assay.problems.forecasting.method import (
    Combined,
    Method,
    Order,
    calibrated,
    stand_in,
    submit_all,
)
from assay.problems.forecasting.model import ForecastModel, bounds, forecast_table, steps_table
from assay.problems.forecasting.work import KINDS, MOST_RESIDUALS, SeriesWork, Task
from assay.problems.series import diagnostics
from assay.problems.series.diagnostics import Diagnosis
from assay.problems.series.evaluation import blocks, uncertainty
from assay.problems.series.rows import labelled
from assay.search.budget import Budget
from assay.search.trials import Entry, Ingredient, Trial
from assay.search.waiting import finish
from assay.search.workers import Workers

if TYPE_CHECKING:
    from assay.problems.forecasting.job import ForecastJob

LEAST_SECONDS = 3.0
TESTED_TOGETHER = 50


def conclude(
    job: "ForecastJob", trials: Sequence[Trial], workers: Workers, budget: Budget
) -> Outcome:
    panel, windows, holdout = job.panel, job.windows, job.holdout
    method, backtests = job.select(trials, workers.count, budget.remaining - job.finishing)
    errors = job.cases.actual - backtests.mean
    depth = len(errors) / len(np.unique(job.cases.series))
    judged = calibrated(method, errors, backtests.spread, backtests.kinds, depth)
    final, scoring = (
        future_order(job, method),
        Order(method, Task(holdout.origins, windows.lessons(0))),
    )
    # If time runs out, the members that matter least are lost before the tests are.
    urgent = 2 * (1 + sum(member.algorithm.pooled for member in method.members))
    submit_all([final, scoring], workers, slice(urgent))
    every = np.arange(len(panel.series))
    tests = {
        workers.submit(SeriesWork.diagnose, [windows.origin(index, 0) for index in rows]): rows
        for rows in np.array_split(every, -(-len(every) // TESTED_TOGETHER))
    }
    submit_all([final, scoring], workers, slice(urgent, None))
    calls: list[Any] = [*final.calls, *scoring.calls, *tests]
    budget.publishing += job.finishing
    done = finish(calls, workers, budget, LEAST_SECONDS)
    budget.publishing -= job.finishing
    future, held = final.collect(done, job.workload), scoring.collect(done, job.workload)
    tested = {
        i: found
        for call in done & set(tests)
        for i, found in zip(tests[call], call.result(), strict=True)
    }
    # The method is settled by now, so the holdout's errors may teach the intervals that ship.
    shipped = calibrated(
        method,
        np.vstack([errors, holdout.actual - held.mean]),
        np.vstack([backtests.spread, held.spread]),
        np.append(backtests.kinds, held.kinds),
        depth + 1,
    )
    forecast = forecast_table(panel, shipped, future)
    predicted = bounds(panel, holdout.origins, judged, held)
    naive = job.workload.forecast(job.baseline, {}, Task(holdout.origins), None).mean
    losses = {name: holdout.losses(name, held.mean) for name in LOSSES} | _coverage(
        holdout.actual, predicted
    )
    floor = {name: holdout.losses(name, naive) for name in LOSSES}
    groups = blocks(holdout.series, holdout.actual.shape[1])
    intervals, doubts = uncertainty(losses, floor, groups, job.metric.name)
    table = _series_table(job, tested, final, future, losses["mase"])
    metrics = {name: overall(name, loss) for name, loss in losses.items()}
    shares = future.shares.mean(axis=0) if future.shares.any() else method.weights[0]
    recipe = [
        Ingredient(member.algorithm.name, member.params, float(share / shares.sum()))
        for member, share in zip(method.members, shares, strict=True)
        if share
    ]
    names = {ingredient.algorithm for ingredient in recipe}
    best = "blend" if len(names) > 1 else names.pop()
    verdicts = [tested[i][0] if i in tested else Diagnosis() for i in every]
    scored = steps_table(panel, holdout.origins, {"actual": holdout.actual, **predicted})
    ahead = bounds(panel, final.task.origins, shipped, future)
    gallery = figures.Gallery(job, final, future, backtests, predicted, ahead, naive)
    return Outcome(
        best=best if future.shares.any() else table["model"].mode()[0],
        model=ForecastModel(panel.layout, shipped, job.rows, forecast, final.learned),
        recipe=recipe,
        basis=_basis(job),
        metrics=metrics | _residual_metrics(table),
        baseline={name: overall(name, loss) for name, loss in floor.items()},
        intervals=intervals,
        scored_model=ForecastModel(panel.layout, judged, job.rows),
        entries=[_blend_entry(job, best, backtests)],
        outputs={
            "forecast.csv": forecast,
            "diagnostics.csv": table,
            "holdout.csv": scored.dropna(subset="actual"),
        },
        exhibits=gallery.exhibits(verdicts, table),
        notes=[
            *doubts,
            *notes.outcome_notes(job, verdicts, table, metrics),
            *_late(final, scoring),
            *_unusable(final, future),
        ],
    )


def future_order(job: "ForecastJob", method: Method) -> Order:
    windows, seasons = job.windows, job.panel.layout.seasons
    origins = [windows.origin(index, -1) for index in job.panel.alive]
    kept = min(int(windows.lengths.max()), max(MOST_RESIDUALS, 3 * seasons[0]))
    return Order(
        method, Task(origins, windows.lessons(-1), min(kept, max(40, 2_000_000 // len(origins))))
    )


def _coverage(actual: Floats, predicted: dict[str, Floats]) -> dict[str, Floats]:
    slack = 1e-9 * np.abs(actual)
    inside = {
        f"coverage_{level}": (predicted[f"lower_{level}"] - slack <= actual)
        & (actual <= predicted[f"upper_{level}"] + slack)
        for level in LEVELS
    }
    shares = inside | {"mape_left_out": actual == 0}
    return {name: np.where(np.isnan(actual), np.nan, hits) for name, hits in shares.items()}


def _series_table(
    job: "ForecastJob",
    tested: dict[int, tuple[Diagnosis, int]],
    final: Order,
    future: Combined,
    mase: Floats,
) -> pd.DataFrame:
    """`diagnostics.csv`: the tests, then what was done with each series."""
    panel, every = job.panel, np.arange(len(job.panel.series))
    period = panel.layout.seasons[0]
    found = [tested.get(index, (None, 0)) for index in every.tolist()]
    table = diagnostics.table([diagnosis for diagnosis, _ in found], period)
    names = np.array([member.algorithm.name for member in final.method.members])
    models = []
    for origin, shares in zip(final.task.origins, future.shares, strict=True):
        used = set(names[shares > 0].tolist()) or {stand_in(panel, origin).name}
        models.append("blend" if len(used) > 1 else used.pop())
    residual = [diagnostics.ljung_box(errors, period).overall_p for errors in future.residuals]
    table = table.assign(
        status=np.where(panel.ended, "ended", "active"),
        kind=pd.Series(np.array(KINDS)[future.kinds], panel.alive),
        model=pd.Series(models, panel.alive),
        gaps_filled=[int((~series.observed).sum()) for series in panel.series],
        gaps_as_zero=[series.zeros for series in panel.series],
        outliers=[outliers for _, outliers in found],
        holdout_mase=pd.DataFrame(mase, job.holdout.series).mean(axis=1),
        residual_ljung_box_p=pd.Series(residual, panel.alive),
    )
    return labelled(panel.ids, every, table)


def _residual_metrics(table: pd.DataFrame) -> dict[str, float]:
    p = table["residual_ljung_box_p"].dropna()
    return {"residual_ljung_box_p": p.median(), "white_residuals": (p > diagnostics.LEVEL).mean()}


def _basis(job: "ForecastJob") -> str:
    widths, count = [origin.horizon for origin in job.holdout.origins], len(job.panel.series)
    span = f"{min(widths)} to {max(widths)}" if min(widths) < max(widths) else str(widths[0])
    steps = "the last step" if span == "1" else f"the last {span} steps"
    some = f"{len(widths):,} of the " if len(widths) < count else ""
    return f"{steps} of {some}{count:,} series, held out" if count > 1 else f"{steps}, held out"


def _blend_entry(job: "ForecastJob", best: str, backtests: Combined) -> Entry:
    if best == "blend":
        return Entry("blend", "scored", job.judge(backtests.mean))
    why = (
        f"nothing earned a place beside {best}"
        if job.selector.may_blend
        else "one model was asked for"
    )
    return Entry("blend", "declined", reason=why)


def _unusable(final: Order, future: Combined) -> list[Note]:
    text = (
        "The models that won the backtests failed or ran away over this horizon, so the forecast "
        "is a naive one, which the scores do not describe. A shorter --horizon may mend that."
    )
    return [] if final.late or future.shares.any() else [Note(text, warning=True)]


def _late(*orders: Order) -> list[Note]:
    text = (
        "Time ran out during the final fits, so some series were forecast or scored by fewer or "
        "simpler models: diagnostics.csv names them. A larger --budget would mend that."
    )
    return [Note(text, warning=True)] if any(order.late for order in orders) else []
