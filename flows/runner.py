"""Starting the runs that are due.

Prefect's own runner serves a fixed list of deployments, starts every missed run, and leaves its
children behind when it is killed. Its concurrency limits keep a dead run's place for minutes.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import DeploymentFilter
from prefect.client.schemas.responses import FlowRunResponse, SetStateStatus
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Pending

from assay.flows.liveness import bury, end, experiment_tag, workspace_tag
from assay.flows.locks import alive
from assay.processes import detached, module_command
from assay.report.progress import Progress
from assay.workspace import Workspace


@dataclass(frozen=True)
class _Job:
    name: str
    process: subprocess.Popen[bytes]
    holdings: contextlib.ExitStack


class Runner:
    def __init__(
        self, client: SyncPrefectClient, workspace: Workspace, most: int, progress: Progress
    ) -> None:
        self._client, self._workspace = client, workspace
        self._most, self._progress = most, progress
        self._ours = DeploymentFilter.model_validate({"tags": {"all_": [workspace_tag(workspace)]}})
        self._jobs: dict[UUID, _Job] = {}

    def poll(self) -> None:
        living = bury(self._client, self._workspace)
        cancelled = {run.id for run in living if run.state_type == "CANCELLING"}
        for run_id, job in list(self._jobs.items()):
            if run_id in cancelled:
                self._finish(run_id, "It was cancelled.")
            elif (status := job.process.poll()) is not None:
                self._finish(run_id, f"Its process ended with status {status}.")
        deployments = self._client.read_deployments(deployment_filter=self._ours)
        if not (names := {deployment.id: deployment.name for deployment in deployments}):
            return
        due = self._client.get_scheduled_flow_runs_for_deployments(list(names), datetime.now(UTC))
        for run in self._without_backlog(due):
            assert run.deployment_id
            name = names[run.deployment_id]
            # The tag is on runs by hand too.
            busy = any(experiment_tag(name) in other.tags for other in living)
            busy |= any(job.name == name for job in self._jobs.values())
            if not busy and len(self._jobs) < self._most:
                self._start(run.id, name)

    def close(self) -> None:
        for job in self._jobs.values():
            job.process.kill()
        for run_id in list(self._jobs):
            self._finish(run_id, "`assay serve` was stopped.")

    def _without_backlog(self, due: Iterable[FlowRunResponse]) -> list[FlowRunResponse]:
        """Each run reads the data afresh, so one does for all that a schedule has missed."""
        kept: list[FlowRunResponse] = []
        for run in due:
            if run.auto_scheduled and any(
                other.auto_scheduled and other.deployment_id == run.deployment_id for other in kept
            ):
                message = "An earlier run of this schedule was still waiting."
                self._client.set_flow_run_state(run.id, Cancelled(name="Skipped", message=message))
            else:
                kept.append(run)
        return kept

    def _start(self, run_id: UUID, name: str) -> None:
        with contextlib.ExitStack() as holdings:
            holdings.enter_context(alive(self._workspace, run_id))
            if self._client.set_flow_run_state(run_id, Pending()).status == SetStateStatus.ACCEPT:
                command = module_command("assay.flows.job", str(run_id))
                process = holdings.enter_context(detached(command, os.environ, stdout=None))
                self._jobs[run_id] = _Job(name, process, holdings.pop_all())
                self._progress.say(f"{name}: started")

    def _finish(self, run_id: UUID, cause: str) -> None:
        job = self._jobs.pop(run_id)
        job.process.kill()
        with job.holdings, contextlib.suppress(ObjectNotFound):
            job.process.wait()
            end(self._client, self._client.read_flow_run(run_id), cause)
            if state := self._client.read_flow_run(run_id).state:
                headline = (state.message or "").partition("\n")[0]
                self._progress.say(f"{job.name}: {state.name}. {headline}")
