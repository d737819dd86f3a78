"""After the search of a table: refit the winner on every row, and score it as it was before."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.exhibits import Exhibit, Note, Table
from assay.problems.base import Ingredient, Outcome
from assay.problems.tables.evaluation import Judged, evaluate
from assay.problems.tables.fitting import Lessons, TableWork
from assay.problems.tables.member import Member
from assay.problems.tables.model import TableModel
from assay.problems.tables.nested import nested_predictions
from assay.problems.tables.selection import Selection
from assay.search.budget import Budget
from assay.search.trials import Entry, Trial, ranked
from assay.search.waiting import finish
from assay.search.workers import Workers

if TYPE_CHECKING:
    from assay.problems.tables.job import TableJob

Refits = dict[Trial, list[Future[tuple[bytes, Sequence[Exhibit]]]]]
LEAST_REFIT_SECONDS = 1.0


def conclude(job: "TableJob", trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
    selection, rows, tested = job.select(trials), job.scored_rows, job.sample.tested.any()
    refits = _start_refits(job, selection, workers, budget)
    blended = len(selection.weights) > 1
    target = job.target.tuned(job.validated, selection.mix(job.out_of_fold), calibrate=blended)
    folds = {trial: _fold_members(job, trial) for trial in selection.weights}
    learned = np.unique(np.delete(job.learned_units, job.split.holdout))
    scored = TableModel(job.layout, target, _weighted(selection, folds), job.echoed, learned)
    predicted = None if tested else _held_out(job, scored, trials)
    final, readable, notes = _finish_refits(refits, folds, workers, budget)
    alone = None if blended or notes else job.algorithms[selection.name]
    model = TableModel(job.layout, target, _weighted(selection, final), job.echoed, alone=alone)
    if predicted is None:
        # Nothing learns from a test file, so the very model that ships can be scored on it.
        scored = TableModel(job.layout, target, model.members, job.echoed, learned)
        predicted = scored.predict(job.cells[rows])
    truth, winner = job.truth[rows], Judged(target, predicted)
    baseline = Judged(job.target, _baseline(job, trials))
    result = evaluate(winner, baseline, truth, job.row_units[rows], job.metric)
    return Outcome(
        best=selection.name,
        model=model,
        recipe=[Ingredient(t.algorithm, t.params, w) for t, w in selection.weights.items()],
        basis=_basis(job),
        metrics=result.metrics | _by_customer(job, winner),
        baseline=result.baseline,
        intervals=result.intervals,
        scored_model=scored,
        entries=[_blend_entry(job, selection)],
        outputs={"holdout.csv": _holdout_table(job, winner)},
        exhibits=[*target.exhibits(truth, predicted), *_members_table(selection), *readable],
        notes=[*result.notes, *target.notes(), *notes, *_filter_notes(trials, selection)],
    )


def _start_refits(
    job: "TableJob", selection: Selection, workers: Workers, budget: Budget
) -> Refits:
    refits: Refits = {trial: [] for trial in selection.weights}
    alone = len(selection.weights) == 1
    # The slowest go first so that workers end together; extra seeds are the first to be lost.
    queue = [(repeat, trial) for trial in refits for repeat in range(job.repeats(trial))]
    queue.sort(key=lambda task: (task[0], -job.refit_seconds(task[1])))
    for repeat, trial in queue:
        units = list(trial.results.values())[: len(job.split.folds)]
        lessons = Lessons.mean([unit.data.lessons for unit in units], job.growth)
        seconds = max(LEAST_REFIT_SECONDS, budget.remaining)
        args = job.algorithms[trial.algorithm], trial.params, lessons, repeat, alone and not repeat
        refits[trial].append(workers.submit(TableWork.refit, *args, seconds))
    return refits


def _finish_refits(
    refits: Refits, folds: dict[Trial, list[Member]], workers: Workers, budget: Budget
) -> tuple[dict[Trial, list[Member]], list[Exhibit], list[Note]]:
    """A member whose final fit did not end in time ships as its fold models."""
    ended = finish(
        [f for fits in refits.values() for f in fits], workers, budget, LEAST_REFIT_SECONDS
    )
    results = {t: [f.result() for f in fits if f in ended] for t, fits in refits.items()}
    members = {t: [pickle.loads(m) for m, _ in done] or folds[t] for t, done in results.items()}
    readable = [e for done in results.values() for _, exhibits in done for e in exhibits]
    late = ", ".join(dict.fromkeys(t.algorithm for t, done in results.items() if not done))
    text = f"The final fit of {late} did not finish, so it ships as it was validated."
    return members, readable, [Note(text)] if late else []


def _fold_members(job: "TableJob", trial: Trial) -> list[Member]:
    # In a time split the first fold is the latest, and the others lack the recent rows.
    return trial.models()[: len(job.split.folds) if job.sample.times is None else 1]


def _weighted(
    selection: Selection, members: dict[Trial, list[Member]]
) -> list[tuple[float, Member]]:
    return [(w / len(members[t]), m) for t, w in selection.weights.items() for m in members[t]]


def _held_out(job: "TableJob", scored: TableModel, trials: Sequence[Trial]) -> Floats:
    if job.split.nested:
        return nested_predictions(job.selector, job.split, ranked(trials, job.metric), job.truth)
    return scored.predict(job.cells[job.split.holdout])


def _baseline(job: "TableJob", trials: Sequence[Trial]) -> Floats:
    trial = next(trial for trial in trials if job.algorithms[trial.algorithm].baseline)
    if job.split.nested:
        # One constant for all: means that differ by fold would rank the rows worse than chance.
        predicted = job.out_of_fold(trial).astype(float)
        return np.broadcast_to(predicted.mean(axis=0), predicted.shape)
    members = _fold_members(job, trial)
    model = TableModel(job.layout, job.target, [(1 / len(members), m) for m in members], ())
    return np.repeat(model.predict(job.cells[:1]), len(job.split.holdout), axis=0)


def _basis(job: "TableJob") -> str:
    count = len(job.scored_rows)
    if job.split.nested:
        return f"all {count:,} rows by nested cross-validation"
    return f"{count:,} rows held out {job.split.how}"


def _by_customer(job: "TableJob", winner: Judged) -> dict[str, float]:
    """In a time split with ids, the metrics of new and of returning customers."""
    groups, rows = job.sample.groups, job.split.holdout
    if groups is None or job.sample.times is None:
        return {}
    known = np.isin(groups[rows], np.delete(groups, rows))
    return {
        f"{kind}_{name}": value
        for kind, part in (("new", ~known), ("returning", known))
        if part.any()
        for name, value in winner.metrics(job.truth[rows], part).items()
    }


def _blend_entry(job: "TableJob", selection: Selection) -> Entry:
    score = selection.blend_score
    if score is None:
        why = "it takes two algorithms" if job.selector.may_blend else "one model was asked for"
        return Entry("blend", "declined", reason=why)
    if selection.name != "blend" and job.metric.loss(score) < job.metric.loss(selection.score):
        return Entry("blend", "declined", reason="it is not clearly better than one model")
    return Entry("blend", "scored", score)


def _holdout_table(job: "TableJob", winner: Judged) -> pd.DataFrame:
    rows = job.scored_rows
    table = winner.target.frame(winner.predicted)
    table.insert(0, "actual", job.sample.labels.iloc[rows].to_numpy())
    table.insert(0, "row", job.sample.positions[rows] + 1)
    if not job.target.labels:
        table["absolute_error"] = (table.actual - table.prediction).abs()
        table["relative_error"] = table.absolute_error / table.actual.abs().replace(0, np.nan)
    return table.sort_values("row")


def _members_table(selection: Selection) -> list[Exhibit]:
    rows = [
        {
            "algorithm": trial.algorithm,
            "trial": trial.number,
            "weight": weight,
            "score": trial.score,
        }
        for trial, weight in sorted(selection.weights.items(), key=lambda pair: -pair[1])
    ]
    table = Table("Members of the blend", pd.DataFrame(rows), section="explanation")
    return [table] if len(rows) > 1 else []


def _filter_notes(trials: Sequence[Trial], selection: Selection) -> list[Note]:
    if any(trial.params.get("outlier_filter") for trial in selection.weights):
        return [Note("Dropping outliers from the training rows helped validation, so it stays.")]
    return []
