"""Telling a killed command's MLflow runs from a live one's, so that none stays "running"."""

import contextlib
import uuid
from pathlib import Path

from assay.locks import try_lock
from assay.tracking.store import Store, pages, reporting

LEASE = "assay.lease"


class Lease:
    """A locked file, taken before a command's first run is made. Its runs carry its name."""

    def __init__(self, store: Store, experiment: str) -> None:
        self.name = f"{experiment}-{uuid.uuid4().hex}"
        self._marker = store.folder("live") / f"{self.name}.run"
        self._lock = try_lock(self._marker.with_suffix(".lock"))
        self._marker.touch()

    def release(self, *, settled: bool) -> None:
        """Unless its runs are `settled`, a later sweep ends them."""
        if self._lock:
            self._lock.release()
        if settled:
            _forget(self._marker)


@reporting("close the MLflow runs of killed commands")
def sweep(store: Store) -> None:
    for marker in store.folder("live").glob("*.run"):
        if not (lock := try_lock(marker.with_suffix(".lock"))):
            continue
        try:
            experiment = marker.stem.rpartition("-")[0]
            query = f"tags.`{LEASE}` = '{marker.stem}' AND attributes.status = 'RUNNING'"
            for run in list(pages(store.client.search_runs, [experiment], query)):
                store.client.set_tag(run.info.run_id, "assay.status", "killed")
                store.client.set_terminated(run.info.run_id, "KILLED")
        finally:
            lock.release()
        _forget(marker)


def _forget(marker: Path) -> None:
    for path in (marker, marker.with_suffix(".lock")):
        # Another sweep may have removed it, or on Windows may have it open.
        with contextlib.suppress(OSError):
            path.unlink()
