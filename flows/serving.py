"""`assay serve`: Prefect's server, MLflow's UI and the runner, which all end with this process."""

import contextlib
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from typing import NoReturn

from filelock import FileLock, Timeout

from assay.errors import AssayError, UsageError
from assay.flows.api import LOOPBACK, PASSWORD_FILE, Api, port_file, prefect_api, serve_lock
from assay.flows.handover import standby_file
from assay.flows.launch import quick_imports
from assay.processes import detached, module_command
from assay.report.progress import Progress
from assay.workspace import Workspace, without_secrets

PREFECT_PORT, MLFLOW_PORT = 4200, 5000
POLL = 1.0
HEARTBEAT_FILE = "heartbeat"


def serve(
    port: int | None, mlflow_port: int | None, jobs: int, standby: bool, progress: Progress
) -> NoReturn:
    """Run until interrupted. A port of 0 is any free one."""
    workspace, inherited = Workspace.open(), dict(os.environ)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_only_one(workspace))
        port = _free(port, PREFECT_PORT, "--port")
        api = stack.enter_context(prefect_api(workspace, serve_on=port))
        servers = {"Prefect's server": api.process} if api.process else {}
        if workspace.tracking_served:
            progress.say(f"MLflow: {without_secrets(workspace.tracking_uri)}")
        else:
            mlflow_port = _free(mlflow_port, MLFLOW_PORT, "--mlflow-port")
            servers["MLflow's UI"] = stack.enter_context(_mlflow_ui(workspace, mlflow_port))
            progress.say(f"MLflow: http://{LOOPBACK}:{mlflow_port}/runs")
        api.wait()
        if api.process:
            port_file(workspace).write_text(str(port))
            stack.callback(port_file(workspace).unlink, missing_ok=True)
            login = f"assay:PASSWORD, with the password in {workspace.root / PASSWORD_FILE}"
            progress.say(f"Prefect: http://{LOOPBACK}:{port} (log in as {login})")
        else:
            progress.say(f"Prefect: {api.address}")
        if standby:
            stack.callback(standby_file(workspace).unlink, missing_ok=True)
            threading.Thread(target=_keep_standby, args=[workspace, inherited], daemon=True).start()
        _run_schedules(api, servers, jobs, progress)


def _run_schedules(
    api: Api, servers: Mapping[str, subprocess.Popen[bytes]], jobs: int, progress: Progress
) -> NoReturn:
    with quick_imports():
        from prefect.client.orchestration import get_client
        from prefect.exceptions import ObjectNotFound

        from assay.flows.runner import Runner

    workspace, condition = api.workspace, ""
    with get_client(sync_client=True) as client:
        runner = Runner(client, workspace, jobs, progress)
        try:
            while True:
                for name, process in servers.items():
                    if process.poll() is not None:
                        logs = workspace.folder("logs")
                        raise AssayError(f"{name} stopped. The log in {logs} says why.")
                try:
                    # Someone may delete a run between two of our requests.
                    with api.explaining(), contextlib.suppress(ObjectNotFound):
                        runner.poll()
                    (workspace.root / HEARTBEAT_FILE).touch()
                    latest = "Ready to run schedules. Ctrl-C stops."
                except AssayError as error:
                    latest = f"{error} Trying again."
                if latest != condition:
                    progress.say(condition := latest)
                time.sleep(POLL)
        finally:
            with contextlib.suppress(AssayError), api.explaining():
                runner.close()


def _keep_standby(workspace: Workspace, env: Mapping[str, str]) -> None:
    while True:
        standby_file(workspace).unlink(missing_ok=True)
        with detached(module_command("assay.flows.standby"), env, stdout=None) as process:
            if process.wait():
                time.sleep(POLL)


@contextlib.contextmanager
def _only_one(workspace: Workspace) -> Iterator[None]:
    try:
        # Commands hold the lock for a moment, to see whether we do.
        lock = FileLock(serve_lock(workspace)).acquire(timeout=1)
    except Timeout:
        raise UsageError(f"`assay serve` is already running in {workspace.root}.") from None
    with lock:
        port_file(workspace).unlink(missing_ok=True)
        yield


def _free(asked: int | None, usual: int, flag: str) -> int:
    """The port asked for, or else the usual one, or if that is taken any other."""
    try:
        with socket.create_server((LOOPBACK, usual if asked is None else asked)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if asked is None:
            return _free(0, usual, flag)
        raise UsageError(f"Cannot listen on port {asked}: {error}. Give {flag} another.") from None


def _mlflow_ui(workspace: Workspace, port: int) -> subprocess.Popen[bytes]:
    from assay.tracking.server import ui_command

    command, env = ui_command(workspace, port)
    return detached(module_command("assay.tether", *command), os.environ | env, stdout=None)
