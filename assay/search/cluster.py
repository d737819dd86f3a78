"""The workers of a Dask cluster, behind the same calls as local ones."""

import pickle
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import cloudpickle

import assay
from assay.errors import AssayError, UsageError
from assay.search import remote
from assay.search.workers import WorkerLost

T = TypeVar("T")

CONNECT_SECONDS = 5
EMPTY_SECONDS = 30
"""How long a cluster may be without workers. Dask replaces a dead one in a few seconds."""
POLL = 0.1


class ClusterWorkers:
    """A call whose Dask worker dies is run again on another, so the search does not notice."""

    def __init__(self, address: str, most: int | None = None) -> None:
        self._address, self._client = address, _connect(address)
        try:
            threads = self._usable_threads()
        except BaseException:
            self._client.close()
            raise
        self.count = min(threads, most or threads)
        self._workload: Any = None
        self._busy = Counter[str]()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(self.count)
        self._stops = WeakKeyDictionary[Future[Any], threading.Event]()

    def share(self, workload: object) -> None:
        # A task, since Dask cannot bring scattered data back once its holder has died.
        self._workload = self._client.submit(remote.Host, cloudpickle.dumps(workload), pure=False)

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        if self._client.status != "running":
            raise AssayError(
                f"The Dask scheduler at {self._address} went away. Run again to resume."
            )
        stop, call = threading.Event(), cloudpickle.dumps((function, args))
        future = self._threads.submit(self._run, self._workload, call, stop)
        self._stops[future] = stop
        return future

    def kill(self, future: Future[Any]) -> None:
        future.cancel()
        self._stops[future].set()

    def close(self) -> None:
        for future in list(self._stops):
            self.kill(future)
        self._threads.shutdown()
        self._client.close()

    def _usable_threads(self) -> int:
        place = f"The Dask cluster at {self._address}"
        try:
            self._client.wait_for_workers(1, CONNECT_SECONDS)
            found = set(self._client.run(remote.version).values())
        except TimeoutError:
            raise AssayError(
                f"{place} has no workers. Start one: dask worker {self._address}"
            ) from None
        except ImportError:
            found = {"none"}
        if others := found - {assay.__version__}:
            raise AssayError(
                f"{place} needs assay {assay.__version__} on each worker; one has {min(others)}."
            )
        return int(sum(self._client.nthreads().values()))

    def _run(self, workload: Any, call: bytes, stop: threading.Event) -> Any:
        try:
            # Left to itself, Dask queues calls on the worker that has the data while others idle.
            threads = self._client.nthreads()
            with self._lock:
                worker = min(threads, key=lambda at: self._busy[at] / threads[at], default="")
                self._busy[worker] += 1
            try:
                place = {"workers": [worker], "allow_other_workers": True} if worker else {}
                task = self._client.submit(remote.run, workload, call, pure=False, **place)
                return pickle.loads(self._result(task, stop))
            finally:
                with self._lock:
                    self._busy[worker] -= 1
        except (CancelledError, OSError):
            raise WorkerLost("the cluster's scheduler went away") from None

    def _result(self, task: Any, stop: threading.Event) -> bytes:
        done, staffed = threading.Event(), time.monotonic()
        task.add_done_callback(lambda _: done.set())
        while not done.wait(POLL):
            if time.monotonic() > staffed + 1 and self._client.nthreads():
                staffed = time.monotonic()
            if stop.is_set() or time.monotonic() > staffed + EMPTY_SECONDS:
                task.cancel()
                raise WorkerLost(
                    "it was stopped" if stop.is_set() else "the cluster has no workers"
                )
        if isinstance(answer := task.result(), BaseException):
            raise answer
        return bytes(answer)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("`cluster` needs Dask. Install assay with its `cluster` extra.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError) as error:  # The second is for tls:// without certificates.
        raise AssayError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start it, or remove `cluster`."
        ) from None
