"""The workspace's own MLflow database."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient

from assay.workspace import Workspace

ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def prepare_database(workspace: Workspace) -> None:
    path, artifacts = workspace.root / "mlflow.db", workspace.folder("artifacts")
    location = artifacts / ".location"
    with FileLock(workspace.folder("locks") / "database.lock"):
        if not path.exists():
            _create(path)
        before = location.read_text(encoding="utf-8") if location.exists() else None
        if before != artifacts.as_uri():
            if before:
                _relocate(path, before, artifacts.as_uri())
            location.write_text(artifacts.as_uri(), encoding="utf-8")


def _create(path: Path) -> None:
    """Migrate elsewhere: MLflow cannot open a database whose migration was killed halfway."""
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        fresh, partial = Path(scratch, path.name), path.with_suffix(".partial")
        MlflowClient(f"sqlite:///{fresh.as_posix()}").search_experiments()
        shutil.copy(fresh, partial)
    with closing(sqlite3.connect(partial)) as database:
        # Commands and the UI then read while another writes.
        database.execute("PRAGMA journal_mode = WAL")
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    partial.replace(path)


def _relocate(path: Path, before: str, now: str) -> None:
    """MLflow stores absolute paths, which a moved or copied workspace would follow back."""
    with closing(sqlite3.connect(path, timeout=20)) as database, database:
        for table, column in ARTIFACT_COLUMNS:
            database.execute(
                f"UPDATE {table} SET {column} = :now || substr({column}, length(:before) + 1) "
                f"WHERE instr({column} || '/', :before || '/') = 1",
                {"before": before, "now": now},
            )
