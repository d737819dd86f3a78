"""What the stages of a run make, and how it goes into the result and its folder."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from assay.errors import UsageError
from assay.lifecycle import folder as files
from assay.lifecycle.exhibits import drift_exhibits
from assay.lifecycle.identity import fingerprint, question_of
from assay.lifecycle.profile import Profile, row_marks
from assay.problems.base import Job, Outcome
from assay.problems.question import Question
from assay.results import Result
from assay.search.trials import Entry, Trial, best_first


class Work:
    """A question on its way to an answer. A run and a reproduction both go through it."""

    job: Job
    profile: Profile
    trials: Sequence[Trial] = ()
    outcome: Outcome

    def __init__(self, question: Question, result: Result) -> None:
        self.problem, self.config = question.problem, question.config
        self.dataset, self.result = question.dataset, result
        self.marks = row_marks(self.dataset)
        metric = self.problem.metric(self.config)
        result.problem, result.metric = self.problem.name, metric.name
        result.target = next(iter(self._columns_named(self.config.target)), None)
        result.higher_is_better = metric.higher_is_better
        result.rows, result.data_digest = len(self.dataset.frame), self.dataset.digest
        result.columns = [column.name for column in self.dataset.columns]
        result.question = question_of(self.config)
        result.fingerprint = fingerprint(self.config, self.dataset)
        result.notes += question.notes

    def prepare(self) -> None:
        self.job = job = self.problem.prepare(self.config, self.dataset)
        self.result.excluded_columns = dict(job.excluded)
        self.result.holdout_digest = job.holdout_digest
        self.result.notes += job.notes
        moving = self._columns_named(self.config.time, *self.config.id)
        self.profile = Profile.of(self.dataset, job.excluded, moving)

    def searched(self, trials: Sequence[Trial], leaderboard: Sequence[Entry]) -> None:
        self.trials, self.result.leaderboard = trials, list(leaderboard)

    def concluded(self, outcome: Outcome) -> None:
        self.outcome, result, metric = outcome, self.result, self.job.metric
        result.best, result.basis = outcome.best, outcome.basis
        result.metrics, result.baseline = _finite(outcome.metrics), _finite(outcome.baseline)
        result.intervals = dict(outcome.intervals)
        shown = dict.fromkeys([metric.name, *self.problem.headline])
        result.headline = [name for name in shown if name in result.metrics]
        result.leaderboard = best_first([*result.leaderboard, *outcome.entries], metric)
        result.recipe = list(outcome.recipe)
        result.inputs = [column.name for column in outcome.model.columns]
        result.notes += outcome.notes

    def write(self, folder: Path) -> None:
        """Everything but the report."""
        outcome = self.outcome
        files.write_config(folder, self.config)
        files.write_models(folder, outcome.model, outcome.scored_model)
        files.write_profile(folder, self.profile, self.marks)
        files.write_tables(
            folder, outcome.outputs, [*outcome.exhibits, *drift_exhibits(self.result)]
        )
        files.write_trials(folder, self.trials)
        self.result.status = "succeeded"
        self.result.write(folder)

    def _columns_named(self, *typed: str | None) -> list[str]:
        """A wrong name is left for the problem to explain."""
        columns = []
        for name in filter(None, typed):
            with contextlib.suppress(UsageError):
                columns.append(self.dataset.column(name, "").name)
        return columns


def _finite(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}
