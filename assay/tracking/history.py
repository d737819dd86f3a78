"""Past runs, as MLflow lists them."""

import itertools
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from assay.errors import UsageError, suggest
from assay.tracking.batches import safe_key
from assay.tracking.store import Store, found, pages, reporting

WHOLE_RUNS = "tags.`assay.kind` = 'run'"
PAGE = 100


@dataclass(frozen=True)
class PastRun:
    id: str
    name: str
    experiment: str
    started: datetime
    status: str
    scheduled: bool
    best: str | None
    metric: str | None
    score: float | None
    version: int | None
    fingerprint: str | None
    holdout: str | None
    folder: Path | None
    artifacts: str
    cleaned: bool


def past_runs(store: Store, name: str | None = None, where: str = "") -> Iterator[PastRun]:
    """Whole runs, the latest first. `where` is a further condition in MLflow's syntax."""
    with reporting("read MLflow"):
        if name:
            experiments = list(filter(None, [store.client.get_experiment_by_name(name)]))
        else:
            experiments = list(pages(store.client.search_experiments))
        if names := {experiment.experiment_id: experiment.name for experiment in experiments}:
            query = " AND ".join(filter(None, [WHOLE_RUNS, where]))
            for run in pages(store.client.search_runs, list(names), query, max_results=PAGE):
                yield _summary(run, names[run.info.experiment_id])


@reporting("read MLflow")
def require_name(store: Store, name: str | None) -> None:
    if name and not store.client.get_experiment_by_name(name):
        names = [experiment.name for experiment in pages(store.client.search_experiments)]
        raise UsageError(f"No run is named {name!r}. {suggest(name, names)}")


def find_run(store: Store, prefix: str) -> PastRun | None:
    """The run whose id starts so."""
    if not re.fullmatch(r"[0-9a-f]{4,32}", prefix):
        return None
    runs = list(itertools.islice(past_runs(store, None, f"attributes.run_id LIKE '{prefix}%'"), 2))
    if len(runs) > 1:
        raise UsageError(f"Several runs start with {prefix}. Give more of the id.")
    return runs[0] if runs else None


def last_successes(store: Store, name: str) -> list[PastRun]:
    """The latest run that succeeded, and the latest scheduled one that did."""
    succeeded = "tags.`assay.status` = 'succeeded'"
    conditions = (succeeded, f"{succeeded} AND tags.`assay.scheduled` = 'true'")
    return [run for where in conditions if (run := next(past_runs(store, name, where), None))]


@reporting("tidy MLflow")
def forget_skipped(store: Store, name: str) -> None:
    """Only the latest skipped run is kept, or a frequent schedule would bury the real ones."""
    for run in list(past_runs(store, name, "tags.`assay.status` = 'unchanged'")):
        store.client.delete_run(run.id)


@reporting("remove a run's files from MLflow")
def remove_artifacts(store: Store, run: PastRun) -> None:
    """The run keeps its scores and parameters. Its model versions go with its files."""
    for version in store.client.search_model_versions(f"run_id = '{run.id}'"):
        found(store.client.delete_model_version, version.name, version.version)
    get_artifact_repository(run.artifacts, tracking_uri=store.uri).delete_artifacts()
    shutil.rmtree(store.folder("cache", "runs") / run.id, ignore_errors=True)
    store.client.set_tag(run.id, "assay.cleaned", "true")


@reporting("read MLflow")
def artifact_bytes(store: Store, run: PastRun, under: str | None = None) -> int:
    return sum(
        artifact_bytes(store, run, file.path) if file.is_dir else file.file_size or 0
        for file in store.client.list_artifacts(run.id, under)
    )


def _summary(run: Any, name: str) -> PastRun:
    tags = {k.removeprefix("assay."): v for k, v in run.data.tags.items() if k.startswith("assay.")}
    return PastRun(
        id=run.info.run_id,
        name=name,
        experiment=run.info.experiment_id,
        started=datetime.fromtimestamp(run.info.start_time / 1000, UTC),
        status=tags.get("status", "running"),
        scheduled=tags.get("scheduled") == "true",
        best=tags.get("best"),
        metric=tags.get("metric"),
        score=run.data.metrics.get(safe_key(tags.get("metric", ""))),
        version=int(tags["model_version"]) if "model_version" in tags else None,
        fingerprint=tags.get("fingerprint"),
        holdout=tags.get("holdout_digest"),
        folder=Path(tags["folder"]) if "folder" in tags else None,
        artifacts=run.info.artifact_uri,
        cleaned="cleaned" in tags,
    )
