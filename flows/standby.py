"""The program that `assay serve` keeps loaded, so that `assay run` need not import anything.

It does one run at a time. It exits, to be replaced, when its caller dies or its memory has grown.
"""

import contextlib
import importlib
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from pathlib import Path

import psutil

from assay.errors import AssayError, portable
from assay.flows.api import LOOPBACK, PASSWORD_FILE, Api, prefect_api
from assay.flows.handover import Circumstances, Request, standby_file
from assay.flows.launch import PRELOAD, greet, quick_imports, start_workers
from assay.processes import end_with_parent
from assay.report.progress import Progress
from assay.search.budget import Budget
from assay.search.capacity import default_count
from assay.search.trials import Entry, Trial
from assay.search.workers import LocalWorkers, Workers
from assay.session import Session
from assay.workspace import Workspace

MOST_IDLE_WORKERS = 8
MOST_GROWTH = 300e6
ALSO_LOADED = ("assay.problems.classification", "assay.problems.regression")


class _Relay(Progress):
    def __init__(self, caller: Connection) -> None:
        self._caller = caller

    def stage(self, name: str) -> None:
        self._caller.send(("stage", [name]))

    def say(self, text: str) -> None:
        self._caller.send(("say", [text]))

    def trial(self, trial: Trial, leaderboard: Sequence[Entry], metric: str) -> None:
        self._caller.send(("trial", [replace(trial, results={}), leaderboard, metric]))


def _heed(caller: Connection, budget: Budget, done: threading.Event) -> None:
    """A run dies with its command, just as if it were in that process."""
    with contextlib.suppress(EOFError, OSError):
        while caller.recv():
            budget.interrupted = True
    if not done.is_set():
        os._exit(1)


def _run(request: Request, progress: Progress, api: Api, warm: Workers | None) -> Path:
    from assay.flows.by_hand import run_by_hand

    config = request.config
    greet(config, api, progress)
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir(request.folder))
        if not warm or config.cluster or config.workers not in (None, warm.count):
            warm = stack.enter_context(contextlib.closing(start_workers(config)))
        return run_by_hand(config, Session(api.workspace, request.budget, warm, progress), api)


def _attend(caller: Connection, own: dict[str, str], api: Api, warm: Workers | None) -> None:
    request: Request = caller.recv()
    # The caller's secrets for its data sources, and none of an earlier caller's.
    for name in os.environ.keys() - request.environment.keys() - own.keys():
        del os.environ[name]
    os.environ.update(request.environment | own)
    done = threading.Event()
    heeding = threading.Thread(target=_heed, args=[caller, request.budget, done], daemon=True)
    heeding.start()
    try:
        reply: Path | AssayError = _run(request, _Relay(caller), api, warm)
    except Exception as error:
        reply = portable(error)
    done.set()
    caller.send(reply)
    heeding.join()


def _memory() -> int:
    """That of the largest of this process and its workers."""
    family = [psutil.Process(), *psutil.Process().children()]
    return max(process.memory_info().rss for process in family)


def main() -> None:
    circumstances, inherited = Circumstances.here(), dict(os.environ)
    workspace, busy = Workspace.open(), threading.Lock()
    # A run that is under way when `assay serve` stops is finished first.
    end_with_parent(busy.acquire)
    # A caller that comes early waits here, which is never slower than loading for itself.
    listener = Listener((LOOPBACK, 0), authkey=workspace.token(PASSWORD_FILE).encode())
    standby_file(workspace).write_text(str(listener.address[1]))
    with prefect_api(workspace) as api:
        count = default_count()
        warm = LocalWorkers(count, PRELOAD) if count <= MOST_IDLE_WORKERS else None
        with quick_imports():
            for module in ("assay.flows.by_hand", *ALSO_LOADED):
                importlib.import_module(module)
        own, most = dict(os.environ.items() - inherited.items()), _memory() + MOST_GROWTH
        while _memory() < most and Circumstances.here().code == circumstances.code:
            with (
                contextlib.suppress(AuthenticationError, EOFError, ConnectionError),
                listener.accept() as caller,
                busy,
            ):
                caller.send(alike := caller.recv() == circumstances)
                if alike:
                    _attend(caller, own, api, warm)
    os._exit(0)


if __name__ == "__main__":
    main()
