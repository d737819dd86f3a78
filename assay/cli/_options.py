"""The options that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from assay.config import Config

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

OPTIONS = {
    "problem": ("P", "the kind of question; inferred where it can be"),
    "target": ("COL", "the column to predict"),
    "time": ("COL", "the column of times"),
    "id": ("COL,COL", "what names a series, a basket or a customer"),
    "horizon": ("N", "how many steps to forecast"),
    "budget": ("SECONDS", "wall time of the whole command (default 60)"),
    "trials": ("N", "the most trials; alone, it lifts the time limit"),
    "algorithms": ("A,B", "names from `assay algorithms`, `all` or `interpretable`"),
    "metric": ("M", "the metric that chooses the winner"),
    "seed": ("N", "the random seed"),
    "test": ("FILE", "a file to use as the holdout"),
    "name": ("NAME", "the experiment's and the model's name"),
    "workers": ("N", "worker processes (default: one for each core)"),
}


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="DATA|CONFIG.yaml")
    for name, (metavar, text) in OPTIONS.items():
        parser.add_argument(f"--{name}", metavar=metavar, help=text)
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting"
    )


def add_keep_option(parser: argparse.ArgumentParser) -> None:
    def names(text: str) -> list[str]:
        return [name for name in text.split(",") if name.strip()]

    text = "input columns to copy over"
    parser.add_argument("--keep", metavar="COLS", type=names, default="", help=text)


def config_from(args: argparse.Namespace, **more: object) -> "Config":
    from assay.config.loading import load_config, parse_pairs

    flags = {name: getattr(args, name) for name in OPTIONS} | more
    given = {name: value for name, value in flags.items() if value is not None}
    return load_config(args.source, parse_pairs(args.set) | given)
