"""Ending the flow runs of killed processes, which Prefect would show as running for ever."""

from datetime import UTC, datetime, timedelta

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.states import Cancelled, Crashed

from assay.flows.locks import abandoned, held, run_lock
from assay.workspace import Workspace

UNDER_WAY = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
TIME_TO_LOCK = timedelta(minutes=1)
"""A run by hand has no id to lock until the server has made it."""


def workspace_tag(workspace: Workspace) -> str:
    """Marks our runs and deployments on a server that others use too."""
    return f"workspace:{workspace.token('id')[:12]}"


def experiment_tag(name: str) -> str:
    return f"assay:{name}"


def bury(client: SyncPrefectClient, workspace: Workspace) -> list[FlowRun]:
    """End this workspace's dead runs, and return the living."""
    stale, living = abandoned(workspace), []
    ours = {"tags": {"all_": [workspace_tag(workspace)]}, "state": UNDER_WAY}
    for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(ours)):
        lock = run_lock(workspace, run.id)
        young = run.state and run.state.timestamp > datetime.now(UTC) - TIME_TO_LOCK
        if held(lock) or (young and run.state_type == "PENDING" and lock not in stale):
            living.append(run)
        else:
            # It may have ended by itself since the list was read.
            end(client, client.read_flow_run(run.id), "Its process died.")
            stale.append(lock)
    for lock in stale:
        lock.unlink(missing_ok=True)
    return living


def end(client: SyncPrefectClient, run: FlowRun, message: str) -> None:
    """Give a final state to a run that has no process, and to its tasks."""
    if run.state and run.state.is_final():
        return
    kind = Cancelled if run.state_type == "CANCELLING" else Crashed
    tasks = TaskRunFilter.model_validate({"flow_run_id": {"any_": [run.id]}, "state": UNDER_WAY})
    for task in client.read_task_runs(task_run_filter=tasks):
        client.set_task_run_state(task.id, kind(message=message), force=True)
    state: State[None] = kind(message=message)
    client.set_flow_run_state(run.id, state, force=True)
