"""After the search of a table: refit the winner on every row, and score it as it was before."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from assay.arrays import Array
from assay.exhibits import Exhibit, Note
from assay.problems.base import Outcome
from assay.problems.tables.evaluation import evaluate
from assay.problems.tables.explanation import explain
from assay.problems.tables.member import Member
from assay.problems.tables.model import TableModel
from assay.problems.tables.nested import nested_answers
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.refitting import Refits
from assay.problems.tables.selection import Selection, Selector
from assay.problems.tables.target import Answers
from assay.search.budget import Budget
from assay.search.trials import Entry, Ingredient, Trial, ranked
from assay.search.workers import Workers

EXPLAINING_SHARE = 0.02


def explaining_seconds(budget: float | None) -> float:
    return EXPLAINING_SHARE * budget if budget else math.inf


class Conclusion:
    def __init__(
        self, table: Prepared, selector: Selector, winner: Selection, trials: Sequence[Trial]
    ) -> None:
        self._table, self._selector, self._winner = table, selector, winner
        self._trials = ranked(trials, table.metric)
        mixed = winner.mix({trial: table.out_of_fold(trial) for trial in winner.weights})
        self._target = table.target.tuned(table.validated, mixed, blended=winner.blended)

    def reach(
        self, workers: Workers, budget: Budget, exhibits: Sequence[Exhibit]
    ) -> tuple[Outcome, Answers]:
        """The outcome, and the answers that its metrics were measured on."""
        table, winner, rows = self._table, self._winner, self._table.scored_rows
        refits = Refits(table, winner.weights)
        refits.start(workers, budget)
        # In a time split the first fold is the latest, and the others lack the recent rows.
        usable = len(table.split.folds) if table.sample.times is None else 1
        folds = {trial: trial.models()[:usable] for trial in winner.weights}
        learned = np.unique(
            np.delete(table.fingerprints(table.layout.columns), table.split.holdout)
        )
        scored, answers = self._model(folds, learned), None
        if table.split.nested:
            answers = nested_answers(table, self._selector, self._trials)
        elif not table.sample.tested.any():
            answers = self._target.answer(scored.predict(table.cells[rows]))
        explanation = self._explanation(folds, budget)
        refitted = refits.collect(workers, budget)
        final = {trial: members or folds[trial] for trial, members in refitted.members.items()}
        if answers is None:
            # Nothing learns from a test file, so the very model that ships can be scored on it.
            scored = self._model(final, learned)
            answers = self._target.answer(scored.predict(table.cells[rows]))
        figures = evaluate(table, answers, self._baseline())
        outcome = Outcome(
            best=winner.name,
            model=self._model(final),
            recipe=[Ingredient(t.algorithm, t.params, w) for t, w in winner.weights.items()],
            basis=self._basis(),
            metrics=figures.metrics,
            baseline=figures.baseline,
            intervals=figures.intervals,
            scored_model=scored,
            entries=[self._blend_entry()],
            outputs={"holdout.csv": self._holdout_table(answers)},
            exhibits=[
                *exhibits,
                *self._target.exhibits(table.truth[rows], answers),
                *refitted.readable,
                *explanation,
            ],
            notes=[*figures.notes, *self._target.notes(), *self._notes(refitted.members)],
        )
        return outcome, answers

    def _model(
        self, members: Mapping[Trial, Sequence[Member]], learned: Array | None = None
    ) -> TableModel:
        table, weights = self._table, self._winner.weights
        weighted = [(w / len(members[t]), m) for t, w in weights.items() for m in members[t]]
        alone = table.learners[self._winner.name] if len(weighted) == 1 else None
        return TableModel(table.layout, self._target, weighted, table.echoed, learned, alone)

    def _explanation(
        self, folds: Mapping[Trial, Sequence[Member]], budget: Budget
    ) -> list[Exhibit]:
        """One fold's models stand for the winner: all five would take five times as long."""
        split = self._table.split
        if not budget.remaining:
            return []
        unseen = [fold.valid for fold in split.folds] if split.nested else [split.holdout]
        models = [self._model({t: [m[at]] for t, m in folds.items()}) for at in range(len(unseen))]
        seconds = min(budget.remaining / 2, explaining_seconds(budget.seconds))
        return explain(self._table, list(zip(models, unseen, strict=True)), seconds)

    def _baseline(self) -> Answers:
        """One constant for all: means that differ by fold would rank the rows worse than chance."""
        table = self._table
        trial = next(t for t in self._trials if table.learners[t.algorithm].baseline)
        constant = table.out_of_fold(trial).mean(axis=0, dtype=float)
        predicted = np.broadcast_to(constant, (len(table.scored_rows), *constant.shape))
        return table.target.answer(predicted)

    def _basis(self) -> str:
        count, split = len(self._table.scored_rows), self._table.split
        if split.nested:
            return f"all {count:,} rows by nested cross-validation"
        return (
            f"{count:,} held-out rows"
            if split.how == "by row"
            else f"{count:,} rows held out {split.how}"
        )

    def _blend_entry(self) -> Entry:
        winner, loss = self._winner, self._table.metric.loss
        if winner.blend_score is None:
            why = (
                "it takes two algorithms" if self._selector.may_blend else "one model was asked for"
            )
            return Entry("blend", "declined", reason=why)
        if not winner.blended and loss(winner.blend_score) < loss(winner.score):
            return Entry("blend", "declined", reason="it is not clearly better than one model")
        return Entry("blend", "scored", winner.blend_score)

    def _holdout_table(self, answers: Answers) -> pd.DataFrame:
        sample, rows = self._table.sample, self._table.scored_rows
        frame = self._target.frame(answers)
        frame.insert(0, "actual", sample.labels.iloc[rows].to_numpy())
        frame.insert(0, "row", sample.positions[rows] + 1)
        if not self._target.labels:
            frame["absolute_error"] = (frame.actual - frame.prediction).abs()
            frame["relative_error"] = frame.absolute_error / frame.actual.abs().replace(0, np.nan)
        return frame.sort_values("row")

    def _notes(self, refitted: Mapping[Trial, Sequence[Member]]) -> list[Note]:
        texts = []
        if late := ", ".join({t.algorithm: None for t, members in refitted.items() if not members}):
            texts.append(
                f"The final fit of {late} did not finish, so it ships as it was validated."
            )
        if any(trial.params.get("outlier_filter") for trial in refitted):
            texts.append("Dropping outliers from the training rows helped validation, so it stays.")
        return list(map(Note, texts))
