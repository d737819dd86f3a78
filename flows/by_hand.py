"""The flow of `assay run`."""

import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import TaskRunFilter
from prefect.context import SyncClientContext
from prefect.flow_engine import run_flow
from prefect.states import Pending

from assay.config import Config
from assay.errors import DataError
from assay.experiment import Experiment
from assay.flows.api import Api
from assay.flows.draining import drain
from assay.flows.experiment import recorded, run_stages
from assay.flows.liveness import bury, experiment_tag, workspace_tag
from assay.flows.locks import abandoned, alive
from assay.session import Session

RECORDING_SECONDS = 3


def run_by_hand(config: Config, session: Session, api: Api) -> Path:
    """The data is read while the server starts, so that a mistake need not wait for it."""
    run, outcome = Experiment(config, session), Future[None]()
    loaded = Future[None]()

    @flow(name="assay-experiment", validate_parameters=False, persist_result=False)
    def experiment(config: dict[str, Any]) -> None:
        """Validate the data, search for the best model, evaluate it and log it."""
        try:
            run_stages(run, loaded.result)
        except BaseException as error:
            outcome.set_exception(error)
            raise
        outcome.set_result(None)

    try:
        with api.explaining():
            try:
                run.load()
                loaded.set_result(None)
            except DataError as error:  # A rejection is an event, so it must happen in the flow.
                loaded.set_exception(error)
            _report(experiment, run, api)
    except BaseException as error:
        if not outcome.done():
            with recorded(run):
                raise
        outcome.result()
        if not isinstance(error, Exception):
            raise
        session.progress.say(f"The run is complete, but Prefect's record of it is not. {error}")
    return run.folder


def _report(experiment: Any, run: Experiment, api: Api) -> None:
    """Run the flow as one that can be told dead, and hand over its records."""
    workspace = run.session.workspace
    if api.process:
        api.wait()
    with SyncClientContext.get_or_create() as context:
        client = context.client
        if abandoned(workspace):
            bury(client, workspace)
        config = run.config.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        tags = [workspace_tag(workspace), experiment_tag(run.result.name)]
        created = client.create_flow_run(
            experiment, parameters={"config": config}, tags=tags, state=Pending()
        )
        try:
            with alive(workspace, created.id):
                run_flow(experiment, created)
        finally:
            drain()
            if api.process:
                _await_tasks(client, created.id)


def _await_tasks(client: SyncPrefectClient, flow_run: UUID) -> None:
    """The server makes task runs from a queue of events, which it drops when it stops."""
    ours = TaskRunFilter.model_validate({"flow_run_id": {"any_": [flow_run]}})
    deadline = time.monotonic() + RECORDING_SECONDS
    while time.monotonic() < deadline:
        states = {task.name: task.state for task in client.read_task_runs(task_run_filter=ours)}
        # The last task is the one that publishes, or the first that does not complete.
        if any(
            state and state.is_final() and (name.startswith("publish") or not state.is_completed())
            for name, state in states.items()
        ):
            return
        time.sleep(0.02)
