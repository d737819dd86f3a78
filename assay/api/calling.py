"""Calling a function in a child process, which leaves the caller's settings as they are."""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import cloudpickle

from assay.errors import AssayError, UsageError
from assay.processes import detached, module_command

T = TypeVar("T")

HURRY = b"!"
"""Sent to the child on the first Ctrl-C. The end of its input tells it to stop altogether."""
STOPPING_SECONDS = 5

log = logging.getLogger("assay")


@dataclass(frozen=True)
class Said:
    text: str


@dataclass(frozen=True)
class Ended:
    value: Any = None
    error: AssayError | None = None


def call(function: Callable[..., T], *args: object) -> T:
    """`function(caller, *args)` in a child that ends with this process. Our errors are raised."""
    try:
        work = cloudpickle.dumps((function, args))
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(f"What you registered cannot be sent to a process: {error}.") from error
    child = detached(module_command("assay.api.child"), os.environ)
    assert child.stdin and child.stdout
    try:
        pickle.dump((sys.path, work), child.stdin)
        child.stdin.flush()
        ended = _follow(child.stdin, child.stdout)
    except (EOFError, BrokenPipeError):
        raise AssayError(f"assay's process ended early, with status {child.wait()}.") from None
    finally:
        _stop(child)
    if ended.error:
        raise ended.error
    value: T = ended.value
    return value


def _follow(orders: IO[bytes], replies: IO[bytes]) -> Ended:
    hurried = False
    while True:
        try:
            while isinstance(reply := pickle.load(replies), Said):
                log.info("%s", reply.text)
            assert isinstance(reply, Ended)
            return reply
        except KeyboardInterrupt:
            if hurried:
                raise
            hurried = True
            orders.write(HURRY)
            orders.flush()


def _stop(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin and child.stdout
    with contextlib.suppress(OSError):  # A dead reader leaves bytes that cannot be flushed.
        child.stdin.close()
    child.wait()
    child.stdout.close()
