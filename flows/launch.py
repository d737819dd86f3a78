"""Starting a flow quickly: the server loads while this process does, and reads the data."""

import contextlib
import gc
from collections.abc import Iterator
from pathlib import Path

from assay.config import Config
from assay.errors import UsageError
from assay.flows.api import Api, prefect_api
from assay.report.progress import Progress
from assay.results import earlier_result
from assay.search.budget import Budget
from assay.search.capacity import default_count
from assay.search.cluster import ClusterWorkers
from assay.search.workers import LocalWorkers, Workers
from assay.session import Session
from assay.workspace import Workspace

PRELOAD = ("assay.search.engine", "sklearn.ensemble")


def launch(config: Config, budget: Budget, progress: Progress) -> Path:
    """Run an experiment, and return its results folder. It takes over the process's environment."""
    workspace = Workspace.open()
    with prefect_api(workspace) as api:
        greet(config, api, progress)
        with quick_imports():
            from assay.flows.by_hand import run_by_hand
        with contextlib.closing(start_workers(config)) as workers:
            return run_by_hand(config, Session(workspace, budget, workers, progress), api)


def greet(config: Config, api: Api, progress: Progress) -> None:
    """Refuse what can be seen to be wrong before the libraries are loaded."""
    from assay.data.sources import source_files

    if config.out:
        earlier_result(config.out)
    if not config.database and not (file := source_files(config.data)[0]).exists():
        raise UsageError(f"There is no file {file}.")
    if api.users:
        progress.say(f"Reporting to Prefect at {api.address}")
        api.wait()


def start_workers(config: Config) -> Workers:
    if config.cluster:
        return ClusterWorkers(config.cluster, config.workers)
    return LocalWorkers(config.workers or default_count(), PRELOAD)


@contextlib.contextmanager
def quick_imports() -> Iterator[None]:
    """The collector would scan the growing heap again and again, and find nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
