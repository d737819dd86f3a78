"""Child processes that Ctrl-C does not reach, and that can tell when their parent has gone."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence


def module_command(module: str, *args: str) -> list[str]:
    # -P keeps the user's folder off the path, where a file could shadow a library.
    return [sys.executable, "-P", "-m", module, *args]


def detached(
    command: Sequence[str], env: Mapping[str, str], stdout: int | None = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    """Start `command` with pipes. Its standard input ends when this process does."""
    return subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.PIPE,
        stdout=stdout,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def end_with_parent(last_act: Callable[[], object] = lambda: None) -> None:
    """In a `detached` process: exit once the parent closes the pipe, or dies in any way."""

    def watch() -> None:
        try:
            while os.read(0, 1):
                pass
            last_act()
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
