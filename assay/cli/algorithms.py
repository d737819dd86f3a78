"""`assay algorithms`."""

import argparse
import json

from assay.cli._options import Commands
from assay.cli._output import show


def add(commands: Commands) -> None:
    text = "list the algorithms of each problem"
    parser = commands.add_parser("algorithms", help=text, description=text)
    parser.add_argument("--problem", metavar="P", help="only this problem's")
    parser.add_argument("--json", action="store_true", help="as JSON")
    parser.set_defaults(command=algorithms)


def algorithms(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from assay.problems import NAMES
    from assay.problems.catalogue import listing
    from assay.report.text import aligned

    listed = {name: listing(name) for name in ([args.problem] if args.problem else NAMES)}
    if args.json:
        show(json.dumps([asdict(row) for rows in listed.values() for row in rows], indent=2))
        return
    for problem, rows in listed.items():
        show(problem, *aligned([(f"  {row.name}", row.summary) for row in rows]), "")
