"""`assay promote`, `log` and `clean`."""

import argparse
from datetime import timedelta
from pathlib import Path

from assay.cli._options import Commands
from assay.cli._output import show
from assay.errors import UsageError


def add(commands: Commands) -> None:
    text = "make a version the champion: to approve, override or roll back"
    parser = commands.add_parser("promote", help=text, description=text)
    parser.add_argument("version", metavar="NAME@VERSION")
    parser.add_argument(
        "--reason", metavar="TEXT", default="promoted by hand", help="for the record"
    )
    parser.set_defaults(command=promote)

    text = "log a results folder to MLflow, such as one whose server was away"
    parser = commands.add_parser("log", help=text, description=text)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.set_defaults(command=log)

    text = "list the old runs whose files can go, and with --yes remove them"
    parser = commands.add_parser("clean", help=text, description=text)
    parser.add_argument("name", metavar="NAME", nargs="?")
    parser.add_argument(
        "--keep", metavar="N", type=int, default=3, help="latest runs of each name to spare (3)"
    )
    parser.add_argument("--older-than", metavar="AGE", help="such as 30d")
    parser.add_argument("--yes", action="store_true", help="remove what is listed")
    parser.set_defaults(command=clean)


def promote(args: argparse.Namespace) -> None:
    from assay.lifecycle.references import open_store

    store = open_store()
    from assay.lifecycle import promotion

    if not (change := promotion.promote(store, args.version, args.reason)):
        show(f"{args.version} is the champion already.")
    else:
        before = f", in place of version {change.replaced}" if change.replaced else ""
        show(f"Version {change.version} is now the champion{before}.")


def log(args: argparse.Namespace) -> None:
    from assay.lifecycle.references import open_store

    store = open_store()
    from assay.lifecycle.late import log_folder

    result = log_folder(store, args.folder)
    show(f"Logged as run {result.mlflow_run_id} at {store.address}.", result.promotion or "")


def clean(args: argparse.Namespace) -> None:
    from assay.config.lifecycle import duration
    from assay.lifecycle.references import open_store
    from assay.report.text import aligned

    try:
        older = duration(args.older_than) if args.older_than else timedelta()
    except ValueError as error:
        raise UsageError(f"--older-than: {error}") from None
    if args.keep < 0:
        raise UsageError(f"--keep is {args.keep}. Give 0 or more.")
    store = open_store()
    from assay.lifecycle.cleaning import find_litter, remove

    if not (litter := find_litter(store, args.name, args.keep, older)):
        return show("There is nothing to clean.")
    show(*aligned([(item.what, f"{item.size / 1e6:8.1f} MB") for item in litter]))
    if args.yes:
        return show(
            f"Freed {sum(item.size for item in litter if remove(store, item)) / 1e6:.1f} MB."
        )
    total = sum(item.size for item in litter) / 1e6
    return show(f"Nothing was removed. Add --yes to free these {total:.1f} MB.")
