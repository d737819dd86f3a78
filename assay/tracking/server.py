"""The MLflow UI on loopback.

`mlflow server` loads MLflow twice, and its child process outlives it when it is killed. This
program serves the same application from one process.
"""

import contextlib
import logging
import os
import socket
import sys
import threading
import time
import warnings
from typing import TYPE_CHECKING

from assay.errors import AssayError
from assay.processes import module_command
from assay.workspace import Workspace

if TYPE_CHECKING:
    from assay.tracking.store import Store

HOST = "127.0.0.1"
SWEEP_SECONDS = 10


def ui_command(workspace: Workspace, port: int) -> tuple[list[str], dict[str, str]]:
    """The command, and its whole environment. It is ready when `/health` answers."""
    uri = workspace.own_tracking_uri if workspace.tracking_served else workspace.tracking_uri
    env = {"MLFLOW_TRACKING_URI": uri}
    command = module_command("assay.tracking.server", str(port))
    return command, os.environ | workspace.environment() | env


def listen(port: int) -> socket.socket:
    """Visitors who come before MLflow has loaded wait in its backlog."""
    return socket.create_server((HOST, port))


def serve(store: "Store", listener: socket.socket) -> None:
    """Serve until interrupted. `/runs[?name=NAME]` leads to the table of whole runs."""
    import uvicorn

    artifacts = store.workspace.folder("artifacts").as_uri()
    # MLflow's application reads these as it is imported.
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=store.uri,
        _MLFLOW_SERVER_REGISTRY_STORE=store.uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=artifacts,
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    with warnings.catch_warnings(action="ignore"):  # It uses a deprecated part of Starlette.
        from mlflow.server.fastapi_app import create_fastapi_app
    from starlette.requests import Request
    from starlette.responses import HTMLResponse, PlainTextResponse, Response
    from starlette.routing import Route

    from assay.tracking.landing import landing_page, latest_run

    def runs(request: Request) -> Response:
        try:
            return HTMLResponse(landing_page(latest_run(store, request.query_params.get("name"))))
        except AssayError as error:
            return PlainTextResponse(str(error), 404)

    # The UI first asks for a presigned link to every artifact, and does without.
    logging.getLogger("mlflow.server.handlers").addFilter(
        lambda record: "Presigned download" not in record.getMessage()
    )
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
