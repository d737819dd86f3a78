"""`assay runs`, `compare` and `reproduce`."""

import argparse
from pathlib import Path

from assay.cli._options import Commands
from assay.cli._output import show

RUN = "a results folder, NAME, NAME@VERSION or the start of a run's id"


def add(commands: Commands) -> None:
    text = "list past runs and, for one name, its champions"
    parser = commands.add_parser("runs", help=text, description=text)
    parser.add_argument("name", metavar="NAME", nargs="?")
    parser.add_argument("--limit", metavar="N", type=int, default=20, help="0 lists all")
    parser.set_defaults(command=runs)

    text = "show what differs between two runs: scores, data, config and libraries"
    parser = commands.add_parser("compare", help=text, description=text)
    parser.add_argument("runs", metavar="RUN", nargs=2, help=RUN)
    parser.set_defaults(command=compare)

    text = "fit a run's winner again, without a search"
    parser = commands.add_parser("reproduce", help=text, description=text)
    parser.add_argument("run", metavar="RUN", help=RUN)
    parser.add_argument("--data", metavar="FILE", type=Path, help="where the data is now")
    parser.add_argument("--out", metavar="DIR", type=Path, help="the results folder")
    parser.set_defaults(command=reproduce)


def runs(args: argparse.Namespace) -> None:
    from itertools import islice

    from assay.lifecycle.comparison import history, reigns
    from assay.lifecycle.references import open_store

    store = open_store()
    from assay.tracking.history import past_runs, require_name
    from assay.tracking.registry import Registered

    require_name(store, args.name)
    listed = list(islice(past_runs(store, args.name), max(0, args.limit) or None))
    if not listed:
        return show("There are no runs yet. Make one with `assay run`.")
    champions = {name: Registered(store, name).version() for name in {run.name for run in listed}}
    show(*history(listed, champions))
    if args.name and (changes := Registered(store, args.name).changes()):
        show("", *reigns(changes))
    return None


def compare(args: argparse.Namespace) -> None:
    from assay.lifecycle.comparison import differences
    from assay.lifecycle.references import find_model

    first, second = args.runs
    show(*differences(find_model(first), find_model(second), (first, second)))


def reproduce(args: argparse.Namespace) -> None:
    import contextlib
    import os

    from assay.cli._console import noise_to_log
    from assay.lifecycle.comparison import differences
    from assay.lifecycle.references import find_model
    from assay.search.capacity import default_count
    from assay.search.workers import LocalWorkers
    from assay.workspace import Workspace

    workspace = Workspace.open()
    os.environ.update(workspace.environment())
    original = find_model(args.run)
    count = original.config().workers or default_count()
    with noise_to_log(workspace), contextlib.closing(LocalWorkers(count)) as workers:
        from assay.lifecycle import reproduction

        again = reproduction.reproduce(original, workers, args.data, args.out)
    show(*differences(original, again, ("recorded", "reproduced")), f"Results: {again.folder}")
