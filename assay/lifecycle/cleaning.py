"""Freeing the space of old runs."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from assay.locks import try_lock
from assay.tracking.history import (
    PastRun,
    artifact_bytes,
    past_runs,
    remove_artifacts,
    require_name,
)
from assay.tracking.registry import Registered
from assay.tracking.store import Store

ABANDONED = timedelta(days=1)
"""Until then, a killed search may well be resumed."""


@dataclass(frozen=True)
class Litter:
    what: str
    size: int
    folder: Path | None
    run: PastRun | None = None


def find_litter(store: Store, name: str | None, keep: int, older: timedelta) -> list[Litter]:
    """The latest `keep` successful runs of each name are spared, and all that came after them."""
    require_name(store, name)
    litter, kept, now = [], Counter[str](), datetime.now(UTC)
    spared: dict[str, set[str]] = {}
    for run in past_runs(store, name):
        recent = kept[run.name] < keep or now - run.started < older
        kept[run.name] += run.status == "succeeded"
        if run.name not in spared:
            spared[run.name] = _ever_in_use(Registered(store, run.name))
        if recent or run.cleaned or run.id in spared[run.name]:
            continue
        if run.status not in ("running", "unchanged"):
            folder = _own_folder(store, run)
            version = f" version {run.version}" if run.version else ""
            what = f"run {run.id[:8]}  {run.name}{version}, {run.status}"
            litter.append(Litter(what, artifact_bytes(store, run) + _size(folder), folder, run))
    return litter + ([] if name else list(_dead_searches(store, max(older, ABANDONED))))


def remove(store: Store, item: Litter) -> bool:
    """False if it has come into use since it was listed."""
    if item.run:
        with store.lock(item.run.name):
            if item.run.id in _ever_in_use(Registered(store, item.run.name)):
                return False
            remove_artifacts(store, item.run)
        if item.folder:
            shutil.rmtree(item.folder)
    elif item.folder:
        if not (lock := try_lock(item.folder.with_suffix(".lock"))):
            return False
        shutil.rmtree(item.folder)
        lock.release()
    return True


def _ever_in_use(model: Registered) -> set[str]:
    """The runs of past champions, and of versions with any alias."""
    versions = model.versions()
    changes = [change for version in versions for change in version.changes]
    numbers = {*model.aliases().values(), *(n for c in changes for n in (c.version, c.replaced))}
    return {version.run for version in versions if version.number in numbers}


def _own_folder(store: Store, run: PastRun) -> Path | None:
    """A folder given with `--out` is the user's."""
    if not run.folder or not run.folder.name.endswith(f"-{run.id[:8]}"):
        return None
    folder = store.workspace.root / "results" / run.name / run.folder.name
    return folder if folder.is_dir() else None


def _dead_searches(store: Store, older: timedelta) -> Iterator[Litter]:
    for folder in store.workspace.folder("searches").iterdir():
        idle = datetime.now(UTC) - datetime.fromtimestamp(folder.stat().st_mtime, UTC)
        if folder.is_dir() and idle > older:
            yield Litter(f"the trials of a killed search, {folder.name}", _size(folder), folder)


def _size(folder: Path | None) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) if folder else 0
