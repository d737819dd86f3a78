"""Driving the real command in a workspace of its own."""

import contextlib
import os
import re
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

from assay.workspace import NO_TELEMETRY

T = TypeVar("T")


def until(condition: Callable[[], T | None], seconds: float = 300, pause: float = 0.2) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(pause)
    return value


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    prefect: str
    mlflow: str


@dataclass(frozen=True)
class Site:
    """A folder to work in, with a workspace inside it."""

    folder: Path
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def env(self) -> dict[str, str]:
        own = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "MLFLOW_"))}
        return own | NO_TELEMETRY | {"ASSAY_HOME": str(self.home)} | self.variables

    def start(self, *args: object, **options: Any) -> subprocess.Popen[Any]:
        command = [sys.executable, "-m", "assay", *map(str, args)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=self.env, cwd=self.folder, **streams | options)

    def run(self, *args: object, status: int = 0) -> str:
        return finished(self.start(*args), status)

    @contextlib.contextmanager
    def serving(self, *options: str) -> Iterator[Server]:
        path = self.folder / "serve.txt"
        with path.open("w") as screen:
            process = self.start("serve", "--port", 0, "--mlflow-port", 0, *options, stdout=screen)
        try:
            until(lambda: "Ready" in path.read_text() or process.poll() is not None)
            assert process.poll() is None, path.read_text()
            urls = dict(re.findall(r"(Prefect|MLflow): (\S+)", path.read_text()))
            yield Server(process, urls["Prefect"], urls["MLflow"])
        finally:
            process.terminate()
            process.wait()

    def query(self, sql: str, database: str = "prefect/prefect.db") -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.home / database, timeout=60)) as connection:
            return connection.execute(sql).fetchall()

    def settle(self) -> None:
        """Wait until what runs here has finished starting."""

        def used() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in self.processes())

        before = -1.0
        while (now := used()) - before > 0.2:
            before = now
            time.sleep(1)

    def processes(self) -> list[psutil.Process]:
        """Those that were started here, whoever their parent is by now."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if Path(process.cwd()) == self.folder.resolve():
                    found.append(process)
        return found


def finished(process: subprocess.Popen[str], status: int = 0) -> str:
    said = process.communicate()[0]
    assert process.returncode == status and "Traceback" not in said, said
    return said
