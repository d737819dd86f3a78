"""A child run for each trial, written beside the search, which must not wait for a database."""

import logging
import math
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

from assay.search.trials import Trial
from assay.tracking.batches import log_batch, point, text
from assay.tracking.store import Store, TrackingError, reporting

STATUS = {"scored": "FINISHED", "pruned": "FINISHED", "failed": "FAILED"}
TRIAL = "assay.trial"
FIRST_GUESS = 0.03
log = logging.getLogger(__name__)


class TrialWriter:
    def __init__(self, store: Store, experiment: str, tags: Mapping[str, str]) -> None:
        self._client, self._experiment, self._tags = store.client, experiment, tags
        self._thread = ThreadPoolExecutor(1)
        self._queued: list[Future[None]] = []
        self._written, self._spent = 0, 0.0
        self.failed = False

    @property
    def unwritten(self) -> int:
        return len(self._queued) - self._written

    @property
    def backlog(self) -> float:
        """The seconds that it would take to catch up."""
        each = (self._spent + FIRST_GUESS) / (self._written + 1)
        return 0.0 if self.failed else self.unwritten * each

    def add(self, trial: Trial, metric: str) -> None:
        self._queued.append(self._thread.submit(self._write, trial, metric, time.time()))

    def finish(self, seconds: float) -> None:
        """Write what the time allows, and drop the rest."""
        wait(self._queued, None if math.isinf(seconds) else max(0.0, seconds))
        self._thread.shutdown(cancel_futures=True)

    def _write(self, trial: Trial, metric: str, ended: float) -> None:
        if self.failed:
            return
        start = time.monotonic()
        try:
            self._log(trial, metric, ended)
        except TrackingError as error:
            self.failed = True
            log.warning("%s", error)
        else:
            self._written, self._spent = self._written + 1, self._spent + time.monotonic() - start

    @reporting("log a trial")
    def _log(self, trial: Trial, metric: str, ended: float) -> None:
        tags = {"assay.kind": "trial", TRIAL: str(trial.number), "assay.status": trial.status}
        tags |= {"assay.reason": text(trial.reason)} if trial.reason else {}
        began, name = int(1000 * (ended - trial.seconds)), f"{trial.algorithm} {trial.number}"
        run = self._client.create_run(self._experiment, began, {**self._tags, **tags}, name)
        scores = [] if trial.score is None else [point(f"validation_{metric}", trial.score)]
        params = {"algorithm": trial.algorithm, **trial.params}
        child = run.info.run_id
        log_batch(self._client, child, [*scores, point("seconds", trial.seconds)], params, {})
        self._client.set_terminated(child, STATUS.get(trial.status, "KILLED"), int(1000 * ended))
