"""`assay ui`."""

import argparse

from assay.cli._options import Commands
from assay.cli._output import show


def add(commands: Commands) -> None:
    text = "compare runs in the MLflow UI"
    parser = commands.add_parser("ui", help=text, description=text)
    parser.add_argument("--port", type=int, default=5000)
    parser.set_defaults(command=ui)


def ui(args: argparse.Namespace) -> None:
    import os
    import subprocess

    from assay.processes import module_command
    from assay.workspace import Workspace

    workspace = Workspace.open()
    show(f"http://127.0.0.1:{args.port}")
    command = module_command("mlflow", "server", "--workers", "1", "--port", str(args.port))
    env = {
        "MLFLOW_BACKEND_STORE_URI": workspace.tracking_uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    subprocess.run(command, env=os.environ | workspace.environment() | env, cwd=workspace.root)
