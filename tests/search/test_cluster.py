import contextlib
import os
import socket
import time

import psutil
import pytest

from assay.errors import AssayError, Declined
from assay.search.cluster import ClusterWorkers
from assay.search.workers import WorkerLost
from benchmarks.harness import until
from tests.samples import table_for

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        yield cluster


@pytest.fixture
def workers(cluster):
    cluster.wait_for_workers(2)
    with contextlib.closing(ClusterWorkers(cluster.scheduler_address)) as workers:
        workers.share(7)
        yield workers


def sleeper(workers, path):
    """A call that never ends, and its process."""
    future = workers.submit(lambda _: (path.write_text(str(os.getpid())), time.sleep(600)))
    return future, psutil.Process(int(until(lambda: path.exists() and path.read_text())))


def test_the_leaderboard_is_the_local_one_even_if_a_worker_is_killed(solve, workers, monkeypatch):
    def scores(solved):
        return [(t.algorithm, t.params, t.status, t.score) for t in solved.findings.trials]

    settings = {"target": "churn", "trials": 5, "algorithms": "logistic,knn"}
    local = solve(table_for("churn", 200), **settings)
    victim = psutil.Process(workers.submit(lambda _: os.getppid()).result())
    submit, calls = workers.submit, []

    def submit_and_kill(*args):
        calls.append(submit(*args))
        if len(calls) == 12:
            victim.kill()
        return calls[-1]

    monkeypatch.setattr(workers, "submit", submit_and_kill)
    remote = solve(table_for("churn", 200), workers, **settings)
    assert len(calls) > 12 and not victim.is_running()
    assert scores(remote) == scores(local)
    assert remote.outcome.metrics == pytest.approx(local.outcome.metrics)


def test_calls_spread_and_can_be_killed(workers, tmp_path):
    (first, one), (_, other) = (sleeper(workers, tmp_path / name) for name in "ab")
    assert one.ppid() != other.ppid()
    workers.kill(first)
    assert isinstance(first.exception(), WorkerLost)
    until(lambda: not one.is_running(), 60)
    assert workers.submit(lambda shared, more: shared + more, 1).result() == 8
    workers.close()
    until(lambda: not other.is_running(), 60)


def test_faults_come_back_as_they_do_locally(workers):
    def decline(_):
        raise Declined("too wide")

    assert isinstance(workers.submit(decline).exception(), Declined)
    assert "status 5" in str(workers.submit(lambda _: os._exit(5)).exception())
    idle = psutil.Process(workers.submit(lambda _: os.getpid()).result())
    workers.close()
    until(lambda: not idle.is_running(), 60)


def test_a_missing_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr("assay.search.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf, pytest.raises(AssayError, match="Cannot reach a Dask scheduler"):
        deaf.bind(("127.0.0.1", 0))
        ClusterWorkers(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
