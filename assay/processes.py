"""Child processes that Ctrl-C does not reach, and that can tell when their parent has gone."""

import subprocess
import sys
from collections.abc import Mapping, Sequence


def module_command(module: str, *args: str) -> list[str]:
    # -P keeps the user's folder off the path, where a file could shadow a library.
    return [sys.executable, "-P", "-m", module, *args]


def detached(command: Sequence[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start `command` with pipes. Its standard input ends when this process does."""
    return subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
