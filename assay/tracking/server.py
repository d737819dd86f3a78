"""The MLflow UI on loopback.

`mlflow server` loads MLflow twice, and its child process outlives it when it is killed. This
program serves the same application from one process.
"""

import os
import sys

from assay.processes import module_command
from assay.workspace import Workspace

HOST = "127.0.0.1"


def ui_command(workspace: Workspace, port: int) -> tuple[list[str], dict[str, str]]:
    """The command, and its whole environment. It is ready when `/health` answers."""
    served = workspace.tracking_uri.startswith(("http", "databricks"))
    env = {
        "MLFLOW_TRACKING_URI": workspace.own_tracking_uri if served else workspace.tracking_uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = module_command("assay.tracking.server", str(port))
    return command, os.environ | workspace.environment() | env


def serve(port: int) -> None:
    import uvicorn
    from mlflow.server import constants

    from assay.tracking.store import Store

    workspace = Workspace.open()
    Store.open(workspace)
    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = workspace.tracking_uri
    os.environ[constants.REGISTRY_STORE_URI_ENV_VAR] = workspace.tracking_uri
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = workspace.folder("artifacts").as_uri()
    uvicorn.run("mlflow.server.fastapi_app:app", host=HOST, port=port, log_level="warning")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
