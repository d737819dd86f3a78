"""The MLflow run of one `assay run`."""

import getpass
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric

from assay.config import Config
from assay.results import Result
from assay.search import trials as search
from assay.tracking.batches import log_batch, point, safe_key, text
from assay.tracking.leases import LEASE, Lease, sweep
from assay.tracking.store import Store, pages, reporting
from assay.tracking.trials import TRIAL, TrialWriter

PARENT = "mlflow.parentRunId"
TAGGED = {
    *("status", "error", "problem", "metric", "best", "data_digest", "holdout_digest"),
    *("fingerprint", "model_version", "promoted", "promotion"),
}


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"uid {os.getuid()}"


class Run:
    """Opened first, so that a failure is recorded too. It describes `result` as that grows."""

    @reporting("open a run in MLflow")
    def __init__(
        self, store: Store, result: Result, tags: Mapping[str, str], reopen: str | None = None
    ) -> None:
        self.store, self._client, self._result = store, store.client, result
        sweep(store)
        experiment = store.experiment_id(result.name)
        self._lease = Lease(store, experiment)
        self._title = f"{result.started.astimezone():%m-%d %H:%M}"
        shared = {LEASE: self._lease.name, "mlflow.user": user()}
        own = {safe_key(key): text(value) for key, value in tags.items()} | shared
        own |= {"assay.kind": "run", "assay.scheduled": text(result.scheduled)}
        own |= {"mlflow.source.name": "assay schedule" if result.scheduled else "assay run"}
        if reopen:
            run = self._client.get_run(reopen)
        else:
            began = int(1000 * result.started.timestamp())
            run = self._client.create_run(experiment, began, own, self._title)
        self.id: str = run.info.run_id
        self.artifacts: str = run.info.artifact_uri
        self.trials = TrialWriter(store, experiment, shared | {PARENT: self.id})
        self._experiment = experiment

    @reporting("log to MLflow")
    def describe(self, config: Config) -> None:
        """The config and the data set, logged early so that a killed run has them too."""
        result = self._result
        params = config.model_dump(
            mode="json", exclude_unset=True, exclude_none=True, exclude={"tags", "out"}
        )
        log_batch(self._client, self.id, [], params, {})
        if result.data_digest:
            source = json.dumps({"uri": config.database or str(config.data)})
            profile = json.dumps({"num_rows": result.rows})
            dataset = Dataset(config.data.name, result.data_digest, "local", source, None, profile)
            training = DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])
            # Two runs that are first to log a data set would both insert it.
            with self.store.lock(f"{result.name}/data"):
                self._client.log_inputs(self.id, [training])

    @reporting("store the results in MLflow")
    def upload(self, *paths: Path, under: str | None = None) -> None:
        for path in paths:
            if path.is_dir():
                inside = f"{under}/{path.name}" if under else path.name
                self._client.log_artifacts(self.id, str(path), inside)
            else:
                self._client.log_artifact(self.id, str(path), under)

    @reporting("read MLflow")
    def logged_trials(self) -> set[int]:
        query = f"tags.`{PARENT}` = '{self.id}' AND tags.`assay.status` != 'killed'"
        children = pages(self._client.search_runs, [self._experiment], query)
        return {int(child.data.tags[TRIAL]) for child in children}

    @reporting("close the run in MLflow")
    def close(self, folder: Path, trials: Sequence[search.Trial], wait: float = math.inf) -> None:
        """`wait` is how many seconds the trials that are still queued may take."""
        result, settled = self._result, False
        try:
            self.trials.finish(wait)
            metrics = result.metrics | {"seconds": result.seconds, "trials": len(trials)}
            metrics |= {f"baseline_{name}": value for name, value in result.baseline.items()}
            metrics |= {"rows": result.rows} if result.rows else {}
            points = [point(key, value) for key, value in metrics.items()]
            params = {"algorithm": result.best} if result.best else {}
            points += self._progress(trials)
            log_batch(self._client, self.id, points, params, self._tags(folder))
            ended = int(1000 * (result.started.timestamp() + result.seconds))
            failed = result.status in ("failed", "rejected")
            self._client.set_terminated(self.id, "FAILED" if failed else "FINISHED", ended)
            settled = not self.trials.failed
        finally:
            self._lease.release(settled=settled)

    def abandon(self) -> None:
        """Leave the run of a server that has gone for a later command to close."""
        self.trials.failed = True
        self.trials.finish(0)
        self._lease.release(settled=False)

    def _tags(self, folder: Path) -> dict[str, Any]:
        result = self._result
        facts = result.model_dump(include=TAGGED, exclude_none=True) | {"folder": str(folder)}
        if result.validation:
            facts["validation"] = "passed" if all(v.passed for v in result.validation) else "failed"
        facts |= {"unlogged_trials": self.trials.unwritten, "versions": result.versions}
        version = f"v{result.model_version} " if result.model_version else ""
        outcome = result.best if result.status == "succeeded" else result.status
        return {
            **{f"assay.{key}": value for key, value in facts.items()},
            "mlflow.runName": f"{version}{outcome} {self._title}",
        }

    def _progress(self, trials: Sequence[search.Trial]) -> Iterator[Metric]:
        """The best validation score so far, by trial: the curve that Compare draws for each run."""
        result, best = self._result, math.inf
        metric = search.Metric(str(result.metric), result.higher_is_better)
        for step, trial in enumerate(sorted(trials, key=lambda trial: trial.finished)):
            if trial.score is not None:
                best = min(best, metric.loss(trial.score))
                when = result.started.timestamp() + trial.finished
                yield point(f"validation_{metric.name}", metric.loss(best), step, when)
