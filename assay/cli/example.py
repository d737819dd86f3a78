"""`assay example`."""

import argparse
from importlib.resources import files
from pathlib import Path

from assay.cli._options import Commands
from assay.cli._output import show
from assay.errors import UsageError
from assay.problems import NAMES


def add(commands: Commands) -> None:
    text = "copy an example config and its generated data into the current folder"
    parser = commands.add_parser("example", help=text, description=text)
    parser.add_argument("problem", nargs="?", choices=NAMES, default=NAMES[0], metavar="PROBLEM")
    parser.set_defaults(command=example)


def example(args: argparse.Namespace) -> None:
    sources = [
        source
        for source in files("assay.configs").iterdir()
        if source.name.startswith(args.problem) and not source.name.endswith(".py")
    ]
    for source in sources:
        copy = Path(source.name)
        if copy.exists() and copy.read_bytes() != source.read_bytes():
            raise UsageError(f"{copy} exists, and is not the example. Try another folder.")
    for source in sources:
        Path(source.name).write_bytes(source.read_bytes())
    names = " and ".join(sorted(source.name for source in sources))
    show(f"Wrote {names}. Next: assay run {args.problem}.yaml")
