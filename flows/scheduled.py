"""The flows that deployments run. A final state's message is what the command would have shown."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect import Flow, flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from assay.config.loading import load_config
from assay.errors import AssayError
from assay.flows.launch import quick_imports, start_workers
from assay.report.progress import Progress
from assay.report.text import summary
from assay.search.budget import Budget
from assay.session import Session
from assay.workspace import Workspace

FAILURES = {1: "Failed", 2: "Misconfigured", 3: "Rejected"}
"""The names of states, by the exit status of the error."""


class _Log(Progress):
    def say(self, text: str) -> None:
        get_run_logger().info("%s", text)


@flow(name="assay-retraining", persist_result=False)
def retrain(source: str, settings: dict[str, Any]) -> State[Any]:
    """Run the experiment in a config or data file, as it is now, with `settings` on top."""

    def work() -> State[Any]:
        config = load_config(Path(source), settings)
        budget = Budget(config.seconds)
        with contextlib.closing(start_workers(config)) as workers:
            with quick_imports():
                from assay.experiment import Experiment
                from assay.flows.experiment import run_stages
            session = Session(Workspace.open(), budget, workers, _Log(), scheduled=True)
            run = Experiment(config, session)
            run_stages(run, run.load)
        if run.unchanged:
            message = "The data and the config are unchanged, so the search was skipped."
            return Completed(name="Unchanged", message=message)
        return Completed(message="\n".join(summary(run.result, run.folder)))

    return _explained(work)


@flow(name="assay-prediction", persist_result=False)
def batch_predict(model: str, data: str | None, out: str, keep: list[str]) -> State[Any]:
    """Apply a model, as it is now, to a file. `{time}` in `out` becomes the time in UTC."""

    def work() -> State[Any]:
        with quick_imports():
            from assay.flows.events import announcing_rejection
            from assay.tasks.prediction import find, predict
        path = Path(out.replace("{time}", time.strftime("%Y%m%d-%H%M%S", time.gmtime())))
        with announcing_rejection(Path(model).name.partition("@")[0]):
            stored = find(model)
            written = predict(stored, Path(data) if data else None, path, keep)
        lines = [f"Wrote {written.rows:,} rows to {path} with {stored.title}."]
        return Completed(message="\n".join(lines + [f"Warning: {w}" for w in written.warnings]))

    return _explained(work)


FLOWS: dict[str, Flow[..., Any]] = {one.name: one for one in (retrain, batch_predict)}


def _explained(work: Callable[[], State[Any]]) -> State[Any]:
    try:
        return work()
    except AssayError as error:
        return Failed(name=FAILURES[error.exit_status], message=str(error))
