"""Warm, killable worker processes behind `concurrent.futures` calls."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import IO, Any, Protocol, TypeVar

import cloudpickle

from assay.processes import detached, module_command

T = TypeVar("T")

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class WorkerLost(Exception):
    """The process that ran a call died or was killed."""


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def share(self, workload: object) -> None:
        """Set the first argument of every later call. It reaches each worker once."""

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        """Queue `function(workload, *args)`."""

    def kill(self, future: Future[Any]) -> None:
        """Give up a call, whether it is waiting or running."""

    def close(self) -> None: ...


@dataclass
class _Slot:
    process: subprocess.Popen[bytes]
    workload: bytes | None = None
    running: Future[Any] | None = None


@dataclass(frozen=True)
class _Call:
    payload: bytes
    workload: bytes | None
    future: Future[Any] = field(default_factory=Future)


class LocalWorkers:
    """A process for each worker, fed by a thread. One that dies is replaced."""

    def __init__(self, count: int, preload: Sequence[str] = ()) -> None:
        self.count = count
        self._preload = preload
        self._workload: bytes | None = None
        self._calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False
        self._slots = [_Slot(self._start()) for _ in range(count)]
        for slot in self._slots:
            threading.Thread(target=self._feed, args=[slot], daemon=True).start()

    def share(self, workload: object) -> None:
        self._workload = cloudpickle.dumps(workload)

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        call = _Call(cloudpickle.dumps((function, args)), self._workload)
        self._calls.put(call)
        return call.future

    def kill(self, future: Future[Any]) -> None:
        with self._lock:
            future.cancel()
            for slot in self._slots:
                if slot.running is future:
                    slot.running = None
                    slot.process.kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._workload = None
            for slot in self._slots:
                self._calls.put(None)
                slot.process.kill()
                slot.process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        command = module_command("assay.search.worker", *self._preload)
        # Workers must find whatever modules the caller's own algorithms come from.
        path = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        return detached(command, os.environ | ONE_THREAD | path)

    def _feed(self, slot: _Slot) -> None:
        while call := self._calls.get():
            with self._lock:
                if self._closed:
                    call.future.cancel()
                if not call.future.set_running_or_notify_cancel():
                    continue
                slot.running = call.future
            try:
                failed, value = _exchange(slot, call)
            except (EOFError, OSError, pickle.UnpicklingError):
                slot.process.kill()
                failed, value = True, WorkerLost(_cause(slot.process.wait()))
            with self._lock:
                killed, slot.running = slot.running is None, None
                if (killed or slot.process.poll() is not None) and not self._closed:
                    _release(slot.process)
                    slot.process, slot.workload = self._start(), None
            (call.future.set_exception if failed else call.future.set_result)(value)
        _release(slot.process)


def _exchange(slot: _Slot, call: _Call) -> tuple[bool, Any]:
    assert slot.process.stdin and slot.process.stdout
    workload = None if slot.workload is call.workload else call.workload
    pickle.dump((workload, call.payload), slot.process.stdin, pickle.HIGHEST_PROTOCOL)
    slot.process.stdin.flush()
    slot.workload = call.workload
    failed, value = pickle.load(slot.process.stdout)
    return failed, value


def _release(process: subprocess.Popen[bytes]) -> None:
    pipes: list[IO[bytes] | None] = [process.stdin, process.stdout]
    for pipe in filter(None, pipes):
        with contextlib.suppress(OSError):  # A dead reader leaves bytes that cannot be flushed.
            pipe.close()
    process.wait()


def _cause(status: int) -> str:
    if status == -9:
        return "its process was killed, most likely for lack of memory"
    return f"its process crashed with status {status}"
