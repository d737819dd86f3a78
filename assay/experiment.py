"""The stages of a run, as plain code. `tasks/` makes each a Prefect task."""

import json
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from assay.config import Config
from assay.config.loading import dump_config
from assay.data.writing import write_table
from assay.errors import AssayError, DataError
from assay.exhibits import Note, Table
from assay.models import MODEL_FOLDER, SCORED_MODEL_FILE, save_model
from assay.problems.base import Job, Outcome
from assay.problems.question import Question, experiment_name, pose
from assay.report.html import write_report
from assay.results import RESULT_FILE, Part, Result, earlier_result, staged
from assay.search.engine import Findings, Search
from assay.search.journal import Journal
from assay.search.trials import Entry, Trial, best_first
from assay.session import Session
from assay.tracking.pyfunc import save_pyfunc
from assay.tracking.registry import champion_version, crown, register
from assay.tracking.runs import Run
from assay.tracking.store import Store
from assay.validation import reject_failures, validate
from assay.versions import versions

PUBLISHING_SECONDS = 2.0


class Experiment:
    """One run. Each stage keeps what it makes for the next, and fills in the result."""

    question: Question
    job: Job
    findings: Findings
    outcome: Outcome
    unchanged = False
    """Set by `load` when a scheduled run finds the data and config of the last one."""

    def __init__(self, config: Config, session: Session) -> None:
        self.config, self.session = config, session
        name = experiment_name(config)
        self.run = Run(Store.open(session.workspace), name, config)
        self.result = Result(name=name, mlflow_run_id=self.run.id, versions=versions())
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{self.run.id[:6]}"
        self._own_folder = session.workspace.root / "results" / name / stamp
        self.folder = config.out or self._own_folder
        self._journal: Path | None = None
        session.budget.publishing = PUBLISHING_SECONDS
        if session.workspace.tracking_uri != session.workspace.own_tracking_uri:
            session.progress.say(f"Logging to MLflow at {self.run.store.address}")

    def load(self) -> None:
        self.question = question = pose(self.config)
        self.config, result = question.config, self.result
        metric = question.problem.metric(self.config)
        result.problem, result.metric = question.problem.name, metric.name
        result.higher_is_better = metric.higher_is_better
        result.rows, result.data_digest = len(question.dataset.frame), question.dataset.digest
        result.notes += question.notes

    def validate(self) -> None:
        dataset = self.question.dataset
        checks = self.question.problem.checks(self.config, dataset)
        self.result.validation = validate(dataset, checks, self.config.expectations)
        reject_failures(self.result.validation)

    def prepare(self) -> None:
        self.job = job = self.question.problem.prepare(self.config, self.question.dataset)
        self.result.excluded_columns = dict(job.excluded)
        self.result.holdout_digest = job.holdout_digest
        self.result.notes += job.notes

    def search(self) -> None:
        session, budget = self.session, self.session.budget
        if not budget.remaining and not budget.interrupted:
            self._warn("Start-up used the whole budget, so only the cheapest model was tried.")
        self._journal = session.workspace.folder("searches", self.run.id)
        search = Search(
            self.job, self.config, session.workers, budget, Journal(self._journal), self._on_trial
        )
        self.findings = search.run()
        self.result.leaderboard = self.findings.leaderboard
        if budget.interrupted:
            self._warn("The search was interrupted. This is the best that it had found.")
        if not any(entry.status == "scored" for entry in self.findings.leaderboard):
            reasons = "; ".join(f"{e.algorithm}: {e.reason}" for e in self.findings.leaderboard)
            raise AssayError(f"No algorithm gave a result. {reasons}")

    def evaluate(self) -> None:
        session, result = self.session, self.result
        self.outcome = outcome = self.job.conclude(
            self.findings.trials, session.workers, session.budget
        )
        result.best, result.basis = outcome.best, outcome.basis
        result.metrics, result.baseline = _finite(outcome.metrics), _finite(outcome.baseline)
        result.intervals = dict(outcome.intervals)
        shown = dict.fromkeys([self.job.metric.name, *self.question.problem.headline])
        result.headline = [name for name in shown if name in result.metrics]
        result.leaderboard = best_first([*result.leaderboard, *outcome.entries], self.job.metric)
        result.recipe = [Part(i.algorithm, dict(i.params), i.weight) for i in outcome.recipe]
        result.notes += outcome.notes

    def publish(self) -> None:
        result, outcome, store = self.result, self.outcome, self.run.store
        with staged(self.folder) as folder:
            self._write_outputs(folder)
            self.run.log_folder(folder)
            result.model_version = register(self.run, result.name)
            if champion_version(store, result.name) is None:
                crown(store, result.name, result.model_version)
                result.promoted = True
            result.status, result.seconds = "succeeded", self.session.budget.elapsed
            write_report(
                folder, result, self.question.dataset, self.findings.trials, outcome.exhibits
            )
            result.write(folder)
            self.run.log_file(folder / "report.html")
            self.run.log_file(folder / RESULT_FILE)

    def fail(self, error: BaseException) -> None:
        """Record why the run ended. Earlier results in `--out` stay as they are."""
        result = self.result
        result.status = "rejected" if isinstance(error, DataError) else "failed"
        result.error, result.seconds = (
            str(error) or type(error).__name__,
            self.session.budget.elapsed,
        )
        earlier = earlier_result(self.folder)
        if earlier and earlier.status == "succeeded":
            self.folder = self._own_folder
        with staged(self.folder) as folder:
            (folder / "config.yaml").write_text(dump_config(self.config), encoding="utf-8")
            result.write(folder)
            self.run.log_folder(folder)

    def close(self) -> None:
        self.run.close(self.result, self.config)
        if self._journal:
            shutil.rmtree(self._journal)

    def _write_outputs(self, folder: Path) -> None:
        outcome = self.outcome
        (folder / "config.yaml").write_text(dump_config(self.config), encoding="utf-8")
        save_pyfunc(outcome.model, folder / MODEL_FOLDER)
        if outcome.scored_model:
            save_model(outcome.scored_model, folder / SCORED_MODEL_FILE)
        shown = {e.file: e.frame for e in outcome.exhibits if isinstance(e, Table) and e.file}
        trials = {"trials.csv": _trials_table(self.findings.trials)}
        for name, frame in (shown | dict(outcome.outputs) | trials).items():
            write_table([frame], folder / name)

    def _on_trial(self, trial: Trial, leaderboard: Sequence[Entry]) -> None:
        self.run.log_trial(trial, self.job.metric.name)
        self.session.progress.trial(trial, leaderboard, self.job.metric.name)

    def _warn(self, text: str) -> None:
        self.result.notes.append(Note(text, warning=True))


def _finite(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}


def _trials_table(trials: Sequence[Trial]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "trial": trial.number,
            "algorithm": trial.algorithm,
            "status": trial.status,
            "score": trial.score,
            "seconds": round(trial.seconds, 3),
            "finished": round(trial.finished, 3),
            "reason": trial.reason,
            "params": json.dumps(dict(trial.params)),
        }
        for trial in trials
    )
