"""Telling the living from the dead: the system frees a file's lock however its holder ends."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from filelock import FileLock

from assay.locks import try_lock
from assay.workspace import Workspace


def held(path: Path) -> bool:
    if lock := try_lock(path):
        lock.release()
    return lock is None


def run_lock(workspace: Workspace, flow_run: UUID) -> Path:
    return workspace.folder("locks", "runs") / str(flow_run)


@contextlib.contextmanager
def alive(workspace: Workspace, flow_run: UUID) -> Iterator[None]:
    """Hold this from before a flow run is running until after it has ended."""
    path = run_lock(workspace, flow_run)
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def abandoned(workspace: Workspace) -> list[Path]:
    """The locks that killed runs left."""
    return [path for path in workspace.folder("locks", "runs").iterdir() if not held(path)]
