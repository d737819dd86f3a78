"""The program behind `calling.call`: work comes on standard input, replies go on its output."""

import _thread
import contextlib
import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

from assay.api.calling import HURRY, STOPPING_SECONDS, Ended, Said
from assay.api.jobs import Caller
from assay.cli._console import noise_to_log
from assay.errors import portable
from assay.workspace import Workspace


def _listen(caller: Caller) -> None:
    """The pipe closes when the caller dies or gives up, and then the run is recorded as failed."""
    while os.read(0, 1) == HURRY:
        caller.hurry()
    _thread.interrupt_main()
    time.sleep(STOPPING_SECONDS)
    os._exit(1)


def _work(caller: Caller, work: bytes) -> Ended:
    try:
        with noise_to_log(Workspace.open()):
            function, args = pickle.loads(work)
            return Ended(function(caller, *args))
    except Exception as error:
        return Ended(error=portable(error))


def main() -> None:
    # A caller in the background hands down an ignored SIGINT, which could then not be raised.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    lock = threading.Lock()

    def reply(message: Said | Ended) -> None:
        with lock, contextlib.suppress(BrokenPipeError):
            replies.write(pickle.dumps(message))

    path, work = pickle.load(sys.stdin.buffer)
    # The caller's own modules must be found, but must not shadow a library.
    sys.path += [str(Path(entry).absolute()) for entry in path if entry not in sys.path]
    caller = Caller(lambda text: reply(Said(text)))
    threading.Thread(target=_listen, args=[caller], daemon=True).start()
    try:
        reply(_work(caller, work))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
