"""The MLflow UI on loopback.

`mlflow server` loads MLflow twice, and its child process outlives it when it is killed. This
program serves the same application from one process.
"""

import contextlib
import os
import socket
import sys
import threading
import time
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from assay.errors import AssayError
from assay.processes import module_command
from assay.workspace import Workspace

if TYPE_CHECKING:
    from assay.tracking.store import Store

HOST = "127.0.0.1"
SWEEP_SECONDS = 10


def ui_command(workspace: Workspace, port: int) -> tuple[list[str], dict[str, str]]:
    """The command, and its whole environment. It is ready when `/health` answers."""
    served = workspace.tracking_uri.startswith(("http", "databricks"))
    env = {"MLFLOW_TRACKING_URI": workspace.own_tracking_uri if served else workspace.tracking_uri}
    command = module_command("assay.tracking.server", str(port))
    return command, os.environ | workspace.environment() | env


def runs_page(store: "Store", name: str | None = None) -> str:
    """The path of the UI's table of whole runs: of `name`, or of the experiment last run."""
    from assay.tracking.history import WHOLE_RUNS, past_runs, require_name

    require_name(store, name)
    # Without this the UI opens on its pages for language models.
    view = {"workflowType": "machine_learning"}
    if not (latest := next(past_runs(store, name), None)):
        return f"/#/experiments?{urlencode(view)}"
    query = urlencode(view | {"searchFilter": WHOLE_RUNS}, quote_via=quote)
    return f"/#/experiments/{latest.experiment}/runs?{query}"


def listen(port: int) -> socket.socket:
    """Visitors who come before MLflow has loaded wait in its backlog."""
    return socket.create_server((HOST, port))


def serve(store: "Store", listener: socket.socket) -> None:
    """Serve until interrupted. `/runs` leads to `runs_page`."""
    import uvicorn

    artifacts = store.workspace.folder("artifacts").as_uri()
    # MLflow's application reads these as it is imported.
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=store.uri,
        _MLFLOW_SERVER_REGISTRY_STORE=store.uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=artifacts,
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    from mlflow.server.fastapi_app import create_fastapi_app
    from starlette.requests import Request
    from starlette.responses import RedirectResponse
    from starlette.routing import Route

    def runs(request: Request) -> RedirectResponse:
        return RedirectResponse(runs_page(store))

    app = create_fastapi_app()
    # MLflow's last route takes every path.
    app.router.routes.insert(0, Route("/runs", runs))
    threading.Thread(target=_keep_sweeping, args=[store], daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _keep_sweeping(store: "Store") -> None:
    from assay.tracking.leases import sweep

    while True:
        with contextlib.suppress(AssayError):
            sweep(store)
        time.sleep(SWEEP_SECONDS)


def main() -> None:
    from assay.tracking.store import Store

    serve(Store.open(Workspace.open()), listen(int(sys.argv[1])))


if __name__ == "__main__":
    main()
