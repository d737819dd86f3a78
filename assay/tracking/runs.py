"""A parent run for each experiment run, and a child run for each trial."""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param, RunTag

from assay.config import Config
from assay.results import Result
from assay.search.trials import Trial
from assay.tracking.store import Store

LONGEST_KEY, LONGEST_VALUE = 240, 6000
TRIAL_STATUS = {"scored": "FINISHED", "pruned": "FINISHED", "failed": "FAILED"}


def safe_key(key: str) -> str:
    """A key that MLflow takes. One that had to change gets a hash, so that no two collide."""
    safe = re.sub(r"[^\w \-.]|^\.", "_", key)[:LONGEST_KEY]
    return safe if safe == key else f"{safe}_{hashlib.sha256(key.encode()).hexdigest()[:8]}"


class Run:
    def __init__(self, store: Store, name: str, config: Config) -> None:
        self.store, self._client = store, store.client
        self._experiment = store.experiment_id(name)
        tags = {safe_key(key): value for key, value in config.tags.items()} | {"assay.kind": "run"}
        self._title = f"{name} {time.strftime('%Y-%m-%d %H:%M:%S')}"
        self.id: str = self._client.create_run(
            self._experiment, None, tags, self._title
        ).info.run_id
        # Trials are written beside the search, which must not wait for the database.
        self._writer = ThreadPoolExecutor(1)

    def log_trial(self, trial: Trial, metric: str) -> None:
        self._writer.submit(self._write_trial, trial, metric)

    def log_folder(self, folder: Path) -> None:
        self._client.log_artifacts(self.id, str(folder))

    def log_file(self, path: Path) -> None:
        self._client.log_artifact(self.id, str(path))

    def close(self, result: Result, config: Config) -> None:
        self._writer.shutdown()
        params = config.model_dump(
            mode="json", exclude_unset=True, exclude_none=True, exclude={"tags"}
        )
        metrics = result.metrics | {"seconds": result.seconds}
        metrics |= {f"baseline_{name}": value for name, value in result.baseline.items()}
        facts = result.model_dump(
            include={"status", "error", "problem", "best", "data_digest", "holdout_digest"}
        )
        tags = {f"assay.{key}": value for key, value in facts.items() if value}
        tags |= {f"version.{name}": version for name, version in result.versions.items()}
        if result.validation:
            tags["assay.validation"] = (
                "passed" if all(v.passed for v in result.validation) else "failed"
            )
        tags["mlflow.runName"] = f"{self._title} {result.best or result.status}"
        self._log(self.id, params, metrics, tags)
        self._client.set_terminated(
            self.id, "FINISHED" if result.status == "succeeded" else "FAILED"
        )

    def _write_trial(self, trial: Trial, metric: str) -> None:
        tags = {"mlflow.parentRunId": self.id, "assay.kind": "trial", "assay.status": trial.status}
        tags |= {"assay.reason": trial.reason[:LONGEST_VALUE]} if trial.reason else {}
        start = int(1000 * (time.time() - trial.seconds))
        name = f"{trial.algorithm} {trial.number}"
        child = self._client.create_run(self._experiment, start, tags, name).info.run_id
        scores = {} if trial.score is None else {f"validation_{metric}": trial.score}
        self._log(
            child,
            {"algorithm": trial.algorithm, **trial.params},
            scores | {"seconds": trial.seconds},
            {},
        )
        self._client.set_terminated(child, TRIAL_STATUS.get(trial.status, "KILLED"))

    def _log(
        self,
        run: str,
        params: Mapping[str, Any],
        metrics: Mapping[str, float],
        tags: Mapping[str, str],
    ) -> None:
        now = int(1000 * time.time())
        self._client.log_batch(
            run,
            [Metric(safe_key(key), value, now, 0) for key, value in metrics.items()],
            [Param(safe_key(key), _text(value)) for key, value in params.items()],
            [RunTag(safe_key(key), _text(value)) for key, value in tags.items()],
        )


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[
        :LONGEST_VALUE
    ]
