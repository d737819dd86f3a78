"""Handing a run to the process that `assay serve` keeps loaded, if it would do just as we would."""

import os
import sys
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path

from filelock import FileLock, Timeout

import assay
from assay.config import Config
from assay.errors import AssayError
from assay.flows.api import LOOPBACK, PASSWORD_FILE, serve_lock
from assay.flows.locks import held
from assay.report.progress import Progress
from assay.search.budget import Budget
from assay.workspace import Workspace

READ_AT_IMPORT = (
    *("PYTHON", "PREFECT_", "MLFLOW_", "DASK_", "GX_", "LOKY_", "OMP_", "OPENBLAS_", "MKL_"),
    *("LD_", "TZ", "LANG", "LC_", "TMP", "SSL_", "AWS_", "AZURE_", "GOOGLE_", "DATABRICKS_"),
)
"""Prefixes of the variables that libraries read once and remember."""
POLL = 0.05


@dataclass(frozen=True)
class Circumstances:
    """What a process takes from whoever starts it, and cannot change afterwards."""

    python: str
    code: tuple[str, float]
    variables: dict[str, str]
    limits: tuple[object, ...]

    @classmethod
    def here(cls) -> "Circumstances":
        source, groups = Path(assay.__file__).parent, Path("/proc/self/cgroup")
        # Installing or upgrading a library touches the folder that holds it.
        folders = [Path(entry) for entry in sys.path if entry.endswith("site-packages")]
        files = [*source.rglob("*.py"), *Path(__file__).parent.glob("*.py"), *folders]
        os.umask(umask := os.umask(0o077))
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        return cls(
            sys.prefix,
            (str(source), max(path.stat().st_mtime for path in files if path.exists())),
            {k: v for k, v in os.environ.items() if k.startswith(READ_AT_IMPORT)},
            (
                cores,
                groups.exists() and groups.read_text(),
                umask,
                os.name == "posix" and os.getuid(),
            ),
        )


@dataclass(frozen=True)
class Request:
    config: Config
    budget: Budget
    environment: dict[str, str]
    folder: Path


def standby_file(workspace: Workspace) -> Path:
    """It holds the standby's port."""
    return workspace.folder("prefect") / "standby"


def hand_over(config: Config, budget: Budget, progress: Progress) -> Path | None:
    """The results folder, or None if no standby took the run."""
    workspace = Workspace.open()
    # Pipes exist in this process alone, and a plugin would stay registered for later runs.
    private = "'/dev/" in repr(config) or "plugins" in config.model_fields_set
    if private or not held(serve_lock(workspace)):
        return None
    try:
        with FileLock(workspace.folder("locks") / "standby", blocking=False):
            if not (standby := _willing(workspace)):
                return None
            with standby:
                standby.send(Request(config, budget, dict(os.environ), Path.cwd()))
                return _follow(standby, budget, progress)
    except Timeout:
        return None
    except (EOFError, ConnectionError):
        raise AssayError(
            "The run's process died, perhaps for lack of memory. The same command resumes it."
        ) from None


def _willing(workspace: Workspace) -> Connection | None:
    try:
        address = LOOPBACK, int(standby_file(workspace).read_text())
        standby = Client(address, authkey=workspace.token(PASSWORD_FILE).encode())
        standby.send(Circumstances.here())
        return standby if standby.recv() else None
    except (OSError, EOFError, ValueError, AuthenticationError):
        return None


def _follow(standby: Connection, budget: Budget, progress: Progress) -> Path:
    while True:
        if budget.interrupted:
            standby.send("hurry")
        if standby.poll(POLL):
            match standby.recv():
                case Path() as folder:
                    return folder
                case AssayError() as error:
                    raise error
                case (method, arguments):
                    getattr(progress, method)(*arguments)
