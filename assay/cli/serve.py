"""`assay serve`."""

import argparse
import contextlib
import signal

from assay.cli._options import Commands
from assay.errors import UsageError


def add(commands: Commands) -> None:
    text = "run the schedules, with the Prefect and MLflow UIs, until stopped"
    parser = commands.add_parser("serve", help=text, description=text)
    parser.add_argument("--port", type=int, metavar="N", help="Prefect's port (4200 if it is free)")
    parser.add_argument(
        "--mlflow-port", type=int, metavar="N", help="MLflow's (5000 if it is free)"
    )
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="runs at once (default 2)")
    parser.add_argument(
        "--no-standby", action="store_true", help="save memory: keep nothing loaded for `assay run`"
    )
    parser.set_defaults(command=serve)


def serve(args: argparse.Namespace) -> None:
    from assay.cli._console import Diary, noise_to_log
    from assay.flows import serving
    from assay.workspace import Workspace

    if args.jobs < 1:
        raise UsageError(f"--jobs is {args.jobs}. It must be at least 1.")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with noise_to_log(Workspace.open()) as screen, contextlib.suppress(KeyboardInterrupt):
        serving.serve(args.port, args.mlflow_port, args.jobs, not args.no_standby, Diary(screen))
