"""What runs on a Dask worker. A thread cannot be killed, so calls go on to local workers."""

import pickle
import threading
import weakref
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

import cloudpickle

import assay
from assay.search.workers import LocalWorkers

POLL = 0.1


@dataclass(frozen=True)
class _Sealed:
    """A pickle that opens where it is next unpickled, so that Dask's process never loads it."""

    content: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.content,)


class Host:
    """A workload, and the processes that hold it. They end when Dask forgets it."""

    def __init__(self, workload: bytes) -> None:
        self._workload = workload
        self._workers: LocalWorkers | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Host, (self._workload,)

    def workers(self, count: int) -> LocalWorkers:
        with self._lock:
            if self._workers is None:
                self._workers = LocalWorkers(count)
                self._workers.share(_Sealed(self._workload))
                weakref.finalize(self, self._workers.close)
            return self._workers


def version() -> str:
    return assay.__version__


def run(host: Host, call: bytes) -> bytes | BaseException | None:
    """An error is returned: raised, its traceback would keep the host and its processes alive."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    workers = host.workers(worker.state.nthreads)
    future = workers.submit(_answer, call)
    while wait([future], POLL).not_done:
        # Dask marks a task so when its client gives it up, or dies, and lets it run on.
        if task.state == "cancelled":
            workers.kill(future)
            return None
    return future.exception() or future.result()


def _answer(workload: object, call: bytes) -> bytes:
    function, args = pickle.loads(call)
    return bytes(cloudpickle.dumps(function(workload, *args)))
