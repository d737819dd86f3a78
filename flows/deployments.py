"""Schedules are Prefect deployments and nothing else, so its UI and command line work on them."""

import asyncio
import contextlib
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.client.schemas.sorting import DeploymentSort, FlowRunSort
from prefect.exceptions import ObjectNotFound
from prefect.server.schemas import schedules as planners
from pydantic import BaseModel

from assay.config.lifecycle import duration
from assay.config.operations import Timing
from assay.errors import AssayError, DataError, UsageError, suggest
from assay.flows.liveness import experiment_tag, workspace_tag
from assay.flows.scheduled import FAILURES, FLOWS
from assay.workspace import Workspace

BANNED = "/%&><"
"""Prefect refuses these in a name."""
POLL = 0.5


@dataclass(frozen=True)
class Listing:
    name: str
    flow: str
    when: str
    upcoming: str
    latest: str


@dataclass(frozen=True)
class Schedules:
    client: SyncPrefectClient
    workspace: Workspace

    def add(
        self, flow: Flow[..., Any], name: str, timing: Timing, parameters: Mapping[str, Any]
    ) -> str:
        """Make or replace a deployment, and say when it runs."""
        if set(name) & set(BANNED):
            raise UsageError(f"A schedule's name cannot hold any of {BANNED}. Give --name another.")
        if not (due := _next(schedule := _schedule(timing))):
            raise UsageError(f"{timing.cron!r} never comes. Check its day and month.")
        flow_id = self.client.create_flow(flow)
        if any(other.name == name and other.flow_id != flow_id for other in self.deployments()):
            raise UsageError(f"{name!r} is a schedule of another kind. Give --name another.")
        self.client.create_deployment(
            flow_id,
            name,
            schedules=[DeploymentScheduleCreate(schedule=schedule, active=True)],
            parameters=dict(parameters),
            description=flow.description,
            tags=[workspace_tag(self.workspace), experiment_tag(name)],
            entrypoint=f"{flow.fn.__module__}.{flow.fn.__name__}",
            parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
            paused=False,
        )
        return f"{_describe(schedule)}, next at {_moment(due[0])} UTC"

    def deployments(self) -> list[DeploymentResponse]:
        ours = FlowFilter.model_validate({"name": {"any_": list(FLOWS)}})
        found: list[DeploymentResponse] = []
        while page := self.client.read_deployments(
            flow_filter=ours, sort=DeploymentSort.NAME_ASC, offset=len(found)
        ):
            found += page
        return found

    def listings(self) -> list[Listing]:
        return [self._listing(deployment) for deployment in self.deployments()]

    def named(self, name: str) -> DeploymentResponse:
        known = {deployment.name: deployment for deployment in self.deployments()}
        if name not in known:
            advice = suggest(name, known) if known else "`assay schedule add` makes one."
            raise UsageError(f"There is no schedule {name!r}. {advice}")
        return known[name]

    def remove(self, name: str) -> None:
        self.client.delete_deployment(self.named(name).id)

    def trigger(self, name: str) -> FlowRun:
        return self.client.create_flow_run_from_deployment(self.named(name).id)

    def outcome(self, flow_run: UUID) -> str:
        """Wait for a run. Return what it said, or raise the error that it met."""
        try:
            while not ((state := self.client.read_flow_run(flow_run).state) and state.is_final()):
                time.sleep(POLL)
        except ObjectNotFound:
            raise AssayError("The run was deleted, or its schedule was.") from None
        if state.is_completed():
            return state.message or ""
        errors = {FAILURES[kind.exit_status]: kind for kind in (AssayError, UsageError, DataError)}
        if state.name in errors:
            raise errors[state.name](state.message)
        raise AssayError(f"The run ended as {state.name}. {state.message or ''}")

    def _listing(self, deployment: DeploymentResponse) -> Listing:
        past = {"deployment_id": {"any_": [deployment.id]}, "start_time": {"is_null_": False}}
        runs = self.client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate(past),
            sort=FlowRunSort.START_TIME_DESC,
            limit=1,
        )
        active = [s.schedule for s in deployment.schedules if s.active and not deployment.paused]
        return Listing(
            deployment.name,
            self.client.read_flow(deployment.flow_id).name.removeprefix("assay-"),
            "; ".join(map(_describe, active)) or "paused",
            _moment(min((due for one in active for due in _next(one)), default=None)),
            f"{_moment(runs[0].start_time)} {runs[0].state_name}" if runs else "",
        )


@contextlib.contextmanager
def open_schedules(workspace: Workspace) -> Iterator[Schedules]:
    with get_client(sync_client=True) as client:
        yield Schedules(client, workspace)


def _schedule(timing: Timing) -> CronSchedule | IntervalSchedule:
    zone = timing.timezone or "UTC"
    if timing.every:
        return IntervalSchedule(interval=duration(timing.every), timezone=zone)
    try:
        return CronSchedule(cron=timing.cron or "", timezone=zone)
    except ValueError:
        raise UsageError(
            f"{timing.cron!r} is not a cron expression. Give the minute, hour, day, month and "
            "weekday in quotes, such as '0 6 * * 1' for six on Mondays."
        ) from None


def _next(schedule: BaseModel) -> list[datetime]:
    """Its next time, if it has one. The server plans only when it is up, and not far ahead."""
    planner = getattr(planners, type(schedule).__name__).model_validate(schedule.model_dump())
    try:
        return list(asyncio.run(planner.get_dates(n=1)))
    except ValueError:  # A day that no month has.
        return []


def _describe(schedule: object) -> str:
    if isinstance(schedule, CronSchedule):
        return f"{schedule.cron} ({schedule.timezone or 'UTC'})"
    return f"every {schedule.interval}" if isinstance(schedule, IntervalSchedule) else "by a rule"


def _moment(when: datetime | None) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M}" if when else ""
