"""Starting a flow quickly: the server, the workers and this process all load at once."""

import contextlib
import gc
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from assay.config import Config
from assay.processes import detached, module_command
from assay.report.progress import Progress
from assay.results import earlier_result
from assay.search.budget import Budget
from assay.search.workers import LocalWorkers, default_count
from assay.session import Session, current
from assay.workspace import Workspace

LOOPBACK = "127.0.0.1"
PRELOAD = ("assay.search.engine", "sklearn.ensemble")


def launch(config: Config, budget: Budget, progress: Progress) -> Path:
    """Run an experiment, and return its results folder. It takes over the process's environment."""
    if config.out:
        earlier_result(config.out)
    workspace = Workspace.open()
    os.environ.update(workspace.environment())
    with prefect_api(workspace, progress):
        workers = LocalWorkers(config.workers or default_count(), PRELOAD)
        with contextlib.closing(workers):
            current.set(Session(workspace, budget, workers, progress))
            with quick_imports():
                from assay.flows.experiment import experiment
            return experiment(config)


@contextlib.contextmanager
def quick_imports() -> Iterator[None]:
    """The collector would scan the growing heap again and again, and find nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextlib.contextmanager
def prefect_api(workspace: Workspace, progress: Progress) -> Iterator[None]:
    """Point Prefect, which must not be imported yet, at the user's server or at one of our own.

    Variables outrank Prefect's profiles and `.env` files, so those cannot send a run elsewhere.
    """
    os.environ["PREFECT_SERVER_EPHEMERAL_ENABLED"] = "false"
    if url := os.environ.get("PREFECT_API_URL"):
        progress.say(f"Reporting to Prefect at {url.rpartition('@')[2]}")
        yield
        return
    password = f"assay:{secrets.token_urlsafe(24)}"
    server = detached(
        module_command("assay.flows.embedded"),
        os.environ | {"PREFECT_SERVER_API_AUTH_STRING": password},
    )
    assert server.stdin and server.stdout
    with server:
        port = int(server.stdout.readline())
        direct = ",".join(
            filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK])
        )
        os.environ.update(
            PREFECT_API_URL=f"http://{LOOPBACK}:{port}/api",
            PREFECT_API_AUTH_STRING=password,
            no_proxy=direct,
        )
        try:
            yield
        finally:
            from assay.flows.draining import drain

            drain()
