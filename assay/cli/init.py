"""`assay init`."""

import argparse
from pathlib import Path

from assay.cli._options import Commands, add_config_options, config_from
from assay.cli._output import show
from assay.errors import UsageError


def add(commands: Commands) -> None:
    text = "write a commented config from a look at the data"
    parser = commands.add_parser("init", help=text, description=text)
    add_config_options(parser)
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="default: the data's name, as .yaml"
    )
    parser.set_defaults(command=init)


def init(args: argparse.Namespace) -> None:
    from assay.problems.starter import starter_config

    config = config_from(args)
    path = args.out or Path(f"{config.data.name.partition('.')[0]}.yaml")
    text = starter_config(config, path.absolute().parent)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Give another --out.") from None
    show(f"Wrote {path}. Look it over, then: assay run {path}")
