"""`assay run`."""

import argparse
import signal
from types import FrameType

from assay.cli import STARTED
from assay.cli._options import Commands, add_config_options, config_from
from assay.cli._output import show


def add(commands: Commands) -> None:
    text = "validate the data, search for the best model, evaluate it and log it"
    parser = commands.add_parser("run", help=text, description=text)
    add_config_options(parser)
    parser.add_argument("--out", metavar="DIR", help="the results folder")
    parser.set_defaults(command=run)


def run(args: argparse.Namespace) -> None:
    from assay.cli._console import noise_to_log, showing
    from assay.flows.handover import hand_over
    from assay.flows.launch import launch
    from assay.report.text import summary
    from assay.results import Result
    from assay.search.budget import Budget
    from assay.workspace import Workspace

    config = config_from(args, out=args.out)
    budget = Budget(config.seconds, STARTED)

    def interrupt(number: int, frame: FrameType | None) -> None:
        """The first Ctrl-C ends the search, and the second the command."""
        budget.interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, interrupt)
    with noise_to_log(Workspace.open()) as screen, showing(screen, budget) as progress:
        folder = hand_over(config, budget, progress) or launch(config, budget, progress)
    show(*summary(Result.read(folder), folder))
