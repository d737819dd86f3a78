"""Driving the real command in a workspace of its own."""

import contextlib
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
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
class Measured:
    seconds: float
    gigabytes: float
    """The peak of the command and all its children together, with shared pages counted once."""
    said: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, peak {self.gigabytes:.2f} GB"


def peak_memory(process: subprocess.Popen[Any]) -> int:
    """Wait for a process, and return the highest summed PSS of its tree in bytes.

    PSS takes milliseconds to read, so it is read once a second, and whenever RSS makes a new high.
    """
    root, peak, high, due = psutil.Process(process.pid), 0, 0, 0.0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [root, *root.children(recursive=True)]
            resident = sum(member.memory_info().rss for member in family)
            if resident > 1.02 * high or time.monotonic() > due:
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                high, due = max(high, resident), time.monotonic() + 1
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    return peak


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

    def measure(self, *args: object, **options: Any) -> Measured:
        """Run a command that must succeed, and take its wall time and peak memory."""
        with tempfile.TemporaryFile("w+") as screen:
            began = time.perf_counter()
            process = self.start(*args, stdout=screen, **options)
            peak = peak_memory(process)
            seconds = time.perf_counter() - began
            screen.seek(0)
            said = screen.read()
        assert process.returncode == 0 and "Traceback" not in said, said
        return Measured(seconds, peak / 1e9, said)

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
