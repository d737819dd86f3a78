"""`assay predict`."""

import argparse
from pathlib import Path

from assay.cli._options import Commands, add_keep_option
from assay.cli._output import show


def add(commands: Commands) -> None:
    text = "apply a model to new data"
    parser = commands.add_parser("predict", help=text, description=text)
    parser.add_argument("model", metavar="MODEL", help="a results folder, NAME or NAME@VERSION")
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, help="a file or a pattern")
    parser.add_argument("--out", metavar="FILE", required=True, type=Path, help="CSV or Parquet")
    add_keep_option(parser)
    parser.set_defaults(command=predict)


def predict(args: argparse.Namespace) -> None:
    from assay.lifecycle.references import find_model
    from assay.prediction import predict_file

    stored = find_model(args.model)
    written = predict_file(stored, args.data, args.out, args.keep)
    show(f"Wrote {written.rows:,} rows to {args.out} with {stored.title}.")
    show(*(f"Warning: {note}" for note in written.warnings))
