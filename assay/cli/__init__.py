"""The `assay` command. A module's `add` declares its commands, and imports nothing heavy."""

import argparse
import importlib
import os
import pkgutil
import sys
import time
from typing import NoReturn

import assay
from assay.errors import AssayError

STARTED = time.monotonic()
INTERRUPTED = 130
FIRST = ("run", "predict", "init", "validate", "algorithms")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="assay", description=assay.__doc__)
    root.add_argument("--version", action="version", version=f"assay {assay.__version__}")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)
    found = [module.name for module in pkgutil.iter_modules(__path__)]
    for name in dict.fromkeys([*FIRST, *found]):
        if not name.startswith("_"):
            importlib.import_module(f"{__name__}.{name}").add(commands)
    return root


def execute(arguments: list[str] | None = None) -> int:
    args = parser().parse_args(arguments)
    try:
        args.command(args)
    except AssayError as error:
        sys.stderr.write(f"{'Data rejected' if error.exit_status == 3 else 'Error'}: {error}\n")
        return error.exit_status
    except OSError as error:
        if not error.strerror:
            raise
        sys.stderr.write(f"Error: {error.strerror}: {error.filename or 'a file in use'}.\n")
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def main() -> NoReturn:
    status = execute()
    sys.stdout.flush()
    sys.stderr.flush()
    # Taking the libraries' modules apart costs about a second, and everything is closed by now.
    os._exit(status)
