"""The stages of a run, as plain code. `tasks/` makes each a Prefect task."""

import contextlib
import math
import shlex
from collections.abc import Iterator, Sequence

from assay.config import Config
from assay.errors import AssayError, DataError
from assay.exhibits import Note
from assay.lifecycle.champion import Champion
from assay.lifecycle.costs import PublishingCost, contest_seconds
from assay.lifecycle.drift import drift_notes, drift_since, schema_verdicts
from assay.lifecycle.exhibits import contest_exhibits, drift_exhibits
from assay.lifecycle.folder import write_config
from assay.lifecycle.identity import changed_settings, hashed
from assay.lifecycle.late import UNLOGGED
from assay.lifecycle.succession import succeed
from assay.lifecycle.work import Work
from assay.models import Stored
from assay.problems.base import Job
from assay.problems.question import experiment_name, pose
from assay.report.html import write_report
from assay.results import RESULT_FILE, Result, Verdict, default_folder, earlier_result, staged
from assay.search.engine import Search
from assay.search.journal import Claim
from assay.search.trials import Entry, Trial
from assay.session import Session
from assay.tracking.history import forget_skipped, last_successes
from assay.tracking.registry import Registered
from assay.tracking.runs import Run
from assay.tracking.store import Store, TrackingError
from assay.validation import reject_failures, validate
from assay.versions import versions

STOPPING_SECONDS = 0.5
MOST_KEPT_BACK = 0.5
"""The share of the budget that publishing may claim. Beyond it, a search would find nothing."""


class Experiment:
    """One run. Each stage keeps what it makes for the next, and fills in the result."""

    work: Work
    unchanged = False
    """Set by `load` when a scheduled run finds the data and config of the last one."""

    def __init__(self, config: Config, session: Session) -> None:
        self.config, self.session = config, session
        name, workspace = experiment_name(config), session.workspace
        self.result = Result(name=name, scheduled=session.scheduled, versions=versions())
        self.run = Run(Store.open(workspace), self.result, config.tags)
        self.result.mlflow_run_id = self.run.id
        self._own_folder = default_folder(workspace.root, self.result)
        self.folder = config.out or self._own_folder
        self._model = Registered(self.run.store, name)
        self._champion: Stored | None = None
        self._claim: Claim | None = None
        self._trials: list[Trial] = []
        self._described = self._resumable = self._offline = False
        if workspace.tracking_uri != workspace.own_tracking_uri:
            session.progress.say(f"Logging to MLflow at {self.run.store.address}")

    def load(self) -> None:
        self.work = Work(pose(self.config), self.result)
        self.config = self.work.config
        with self._surviving_an_outage():
            self._describe()
            if champion := Champion.of(self._model):
                self._champion, self.result.champion_version = champion.stored, champion.version
            if self.session.scheduled and self._champion:
                self._skip_if_unchanged()

    def validate(self) -> None:
        config, dataset, result = self.config, self.work.dataset, self.result
        checks = self.work.problem.checks(config, dataset)
        result.validation = validate(dataset, checks, config.expectations) + self._schema()
        reject_failures(result.validation)
        if champion := self._champion:
            result.drift = drift_since(champion, dataset, self.work.marks, config.drift_threshold)
            result.notes += drift_notes(result.drift, f"version {result.champion_version}")

    def prepare(self) -> None:
        self.work.prepare()

    def search(self) -> None:
        session, budget, result = self.session, self.session.budget, self.result
        memory = self.run.store.folder("cache", "publishing") / hashed(result.name, result.problem)
        self._cost = PublishingCost(memory, result.rows or 0, self._contest_seconds())
        self._keep_time_back()
        if not budget.remaining and not budget.interrupted:
            self._warn("Start-up used the whole budget, so only the cheapest model was tried.")
        key = hashed(result.fingerprint, result.versions)
        self._claim = claim = Claim(session.workspace.folder("searches"), key)
        job, workers = self.work.job, session.workers
        findings = Search(job, self.config, workers, budget, claim.journal, self._on_trial).run()
        self.work.searched(findings.trials, findings.leaderboard)
        if findings.resumed:
            result.notes.append(Note(f"Resumed {findings.resumed:,} trials of a run that died."))
        if budget.interrupted:
            self._warn("The search was interrupted. This is the best that it had found.")
        if not any(entry.status == "scored" for entry in findings.leaderboard):
            reasons = "; ".join(f"{e.algorithm}: {e.reason}" for e in findings.leaderboard)
            raise AssayError(f"No algorithm gave a result. {reasons}")

    def evaluate(self) -> None:
        work, session = self.work, self.session
        began = session.budget.elapsed
        work.concluded(work.job.conclude(work.trials, session.workers, session.budget))
        self.result.evaluation_seconds = session.budget.elapsed - began

    def publish(self) -> None:
        """The model is stored before it is registered, and the report then tells how that went."""
        work, result, budget = self.work, self.result, self.session.budget
        began, rival = budget.elapsed, None
        with staged(self.folder) as folder:
            work.write(folder)
            early = set(folder.iterdir()) - {folder / RESULT_FILE}
            with self._surviving_an_outage():
                self.run.upload(*early, folder / RESULT_FILE)
                met = succeed(work, self.run, self.session)
                rival = met.stored.result if met and met.stored else None
            if result.promotion:
                result.notes.append(Note(result.promotion))
            history = [*contest_exhibits(result, rival), *drift_exhibits(result)]
            result.seconds = budget.elapsed
            write_report(
                folder, result, work.dataset, work.trials, [*work.outcome.exhibits, *history]
            )
            result.seconds = budget.elapsed
            result.write(folder)
            if not self._offline:
                with self._surviving_an_outage():
                    self.run.upload(*set(folder.iterdir()) - early)
            result.write(folder)
        if not self._offline:
            self._cost.remember(budget.elapsed - began + STOPPING_SECONDS)

    def fail(self, error: BaseException) -> None:
        """Record why the run ended. Earlier results in `--out` stay as they are."""
        result = self.result
        result.status = "rejected" if isinstance(error, DataError) else "failed"
        result.error = str(error) or type(error).__name__
        result.seconds = self.session.budget.elapsed
        # After a signal or a full disk, the trials are as good as they were.
        self._resumable = not isinstance(error, Exception) or result.best is not None
        earlier = earlier_result(self.folder)
        if earlier and earlier.status == "succeeded":
            self.folder = self._own_folder
        with staged(self.folder) as folder:
            write_config(folder, self.config)
            result.write(folder)
            with contextlib.suppress(TrackingError):
                self.run.upload(*folder.iterdir())

    def close(self) -> None:
        if self._claim:
            self._claim.release(keep=self._resumable)
        budget = self.session.budget
        left = (budget.seconds or math.inf) - budget.elapsed - STOPPING_SECONDS
        try:
            if not self._offline:
                self._describe()
                self.run.close(self.folder, self._trials, max(left, STOPPING_SECONDS))
                return
        except TrackingError as error:
            if self.result.status == "succeeded":
                self._went_offline(error)
                self.result.rewrite(self.folder)
        self.run.abandon()

    def _describe(self) -> None:
        if not self._described:
            self.run.describe(self.config)
            self._described = True

    def _skip_if_unchanged(self) -> None:
        result, store = self.result, self.run.store
        for earlier in last_successes(store, result.name):
            if earlier.fingerprint == result.fingerprint:
                self._model.set_scheduled(True)
                forget_skipped(store, result.name)
                self.unchanged, result.status = True, "unchanged"
                self.folder, result.seconds = (
                    earlier.folder or self.folder,
                    self.session.budget.elapsed,
                )
                text = f"The data and config are those of run {earlier.id[:8]}: nothing to do."
                result.notes.append(Note(text))
                return

    def _schema(self) -> list[Verdict]:
        """Retraining is held to the champion's columns, unless the user has changed the question.

        By hand, a column that has gone from the file was removed on purpose.
        """
        champion, config, scheduled = self._champion, self.config, self.session.scheduled
        if not (champion and config.check_schema) or changed_settings(champion.result, self.result):
            return []
        theirs = champion.config()
        if theirs.query != config.query or not (scheduled or theirs.data == config.data):
            return []
        return schema_verdicts(champion, self.work.dataset, may_drop=not scheduled)

    def _on_trial(self, trial: Trial, leaderboard: Sequence[Entry]) -> None:
        metric = self.work.job.metric
        self._trials.append(trial)
        self.run.trials.add(trial, metric.name)
        self._cost.tell(trial, metric)
        self._keep_time_back()
        self.session.progress.trial(trial, leaderboard, metric.name)

    def _contest_seconds(self) -> float:
        refits = type(self.work.job).refresh is not Job.refresh
        return contest_seconds(self._champion, refits=refits) if self._champion else 0.0

    def _keep_time_back(self) -> None:
        budget = self.session.budget
        most = MOST_KEPT_BACK * (budget.seconds or 0)
        budget.publishing = min(self._cost.seconds + self.run.trials.backlog, most)

    @contextlib.contextmanager
    def _surviving_an_outage(self) -> Iterator[None]:
        try:
            yield
        except TrackingError as error:
            if self.result.status == "succeeded":
                self._went_offline(error)
            else:
                self._warn(f"{error} The run went on without its champion.")

    def _went_offline(self, error: TrackingError) -> None:
        self._offline = True
        command = f"assay log {shlex.quote(str(self.folder))}"
        self._warn(f"{error} The results folder is complete, and `{command}` {UNLOGGED}")

    def _warn(self, text: str) -> None:
        self.result.notes.append(Note(text, warning=True))
