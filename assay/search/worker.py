"""The program that a worker runs: calls arrive on standard input, results leave on its output."""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
import warnings
from typing import Any

import cloudpickle

from assay.errors import AssayError, Declined


def _listen(calls: queue.SimpleQueue[Any]) -> None:
    """The pipe closes when the parent dies, however it dies, and then so does the worker."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _portable(error: Exception) -> Exception:
    """Not every library's exception can be unpickled, so only ours travel as they are."""
    if isinstance(error, AssayError | Declined):
        return error
    traceback.print_exc()
    return RuntimeError(f"{type(error).__name__}: {error}")


def main() -> None:
    # Native libraries print to descriptor 1, which must not disturb the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    gc.disable()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    warnings.simplefilter("ignore")
    workload = None
    while True:
        shared, call = calls.get()
        try:
            if shared is not None:
                workload, shared = pickle.loads(shared), None
            function, args = pickle.loads(call)
            reply = cloudpickle.dumps((False, function(workload, *args)))
        except Exception as error:
            reply = cloudpickle.dumps((True, _portable(error)))
        results.write(reply)
        results.flush()


if __name__ == "__main__":
    main()
