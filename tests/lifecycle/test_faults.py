import multiprocessing
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

from assay.errors import AssayError
from assay.lifecycle.costs import PublishingCost, contest_seconds
from assay.lifecycle.references import find_model, open_store
from assay.models import SCORED_MODEL_FILE, Stored
from assay.report.progress import Progress
from assay.results import Result, earlier_result, staged
from assay.search.journal import Claim
from assay.search.trials import Candidate, Metric, Trial
from assay.tracking.history import past_runs
from assay.tracking.leases import sweep
from assay.tracking.registry import Registered
from assay.tracking.runs import Run
from assay.tracking.server import ui_command
from assay.workspace import Workspace
from tests.lifecycle.driving import GOOD, POOR, drive, notes
from tests.samples import table_for

DATA = table_for("churn", 600)
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="a fork saves loading the libraries")


def forked(function, **arguments):
    process = multiprocessing.get_context("fork").Process(target=function, kwargs=arguments)
    process.start()
    return process


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@forks
def test_a_killed_search_resumes_and_no_run_stays_running(tmp_path, name):
    class Dying(Progress):
        def trial(self, trial, leaderboard, metric):
            if trial.number == 3:
                die()

    os.environ["ASSAY_HOME"] = str(tmp_path / "home")
    DATA.to_csv(tmp_path / "data.csv", index=False)
    asked = {"data": tmp_path / "data.csv", "algorithms": [GOOD, "cart"], "trials": 5, "name": name}
    killed = forked(drive, progress=Dying(), **asked)
    killed.join()
    assert killed.exitcode == -signal.SIGKILL
    resumed, whole = drive(**asked), drive(**asked)
    assert "Resumed 4 trials" in notes(resumed) and "Resumed" not in notes(whole)
    first, second = (pd.read_csv(done.folder / "trials.csv") for done in (resumed, whole))
    assert first[["params", "score"]].equals(second[["params", "score"]])
    store = open_store()
    runs = list(past_runs(store, name))
    assert [run.status for run in runs] == ["succeeded", "succeeded", "killed"]
    assert not store.client.search_runs([runs[0].experiment], "attributes.status = 'RUNNING'")
    assert not list((tmp_path / "home" / "searches").glob("*/*"))


def test_live_commands_share_no_journal_and_are_not_swept(tmp_path, name):
    first, second = Claim(tmp_path, "key"), Claim(tmp_path, "key")
    assert first.journal != second.journal
    first.release(keep=False)
    second.release(keep=True)
    assert Claim(tmp_path, "key").journal == second.journal
    store = open_store()
    live = Run(store, Result(name=name), {})
    sweep(store)
    assert store.client.get_run(live.id).info.status == "RUNNING"
    live.abandon()
    sweep(store)
    assert store.client.get_run(live.id).info.status == "KILLED"


@forks
@pytest.mark.parametrize("moves", range(5))
def test_a_kill_while_results_are_replaced_leaves_the_earlier_ones(tmp_path, moves):
    def write(word):
        with staged(tmp_path) as folder:
            (folder / "a.txt").write_text(word)
            (folder / f"{word}.txt").touch()
            Result(name=word).write(folder)

    def interrupted():
        rename, left = Path.rename, iter(range(moves + 1))

        def dying(path, target):
            rename(path, target)
            if next(left) == moves:
                die()

        Path.rename = dying
        write("new")

    write("old")
    forked(interrupted).join()
    assert earlier_result(tmp_path).name == (tmp_path / "a.txt").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "old.txt", "result.json"]


@forks
def test_four_first_runs_at_once_all_succeed_and_one_is_crowned(tmp_path, name):
    os.environ["ASSAY_HOME"] = str(tmp_path / "new")
    DATA.to_csv(tmp_path / "data.csv", index=False)
    outs = [tmp_path / str(at) for at in range(4)]
    for process in [forked(drive, data=tmp_path / "data.csv", name=name, out=out) for out in outs]:
        process.join()
    results = [Result.read(out) for out in outs]
    assert sorted(result.model_version for result in results) == [1, 2, 3, 4]
    assert [result.model_version for result in results if result.promoted] == [1]


@pytest.mark.parametrize("uri", ["http://me:s3cret@{}", "postgresql+psycopg://me:s3cret@{}/db"])
def test_an_unreachable_server_is_reported_without_its_password(run, uri):
    os.environ["MLFLOW_TRACKING_URI"] = uri.format(f"127.0.0.1:{free_port()}")
    with pytest.raises(AssayError, match=r"Cannot reach MLflow.*127.0.0.1.*refused") as raised:
        run(DATA)
    assert "s3cret" not in str(raised.value)


def test_a_run_that_loses_its_server_is_complete_and_is_logged_later(run, name, command, tmp_path):
    port, theirs = free_port(), Workspace(tmp_path / "server")
    server = subprocess.Popen(**dict(zip(["args", "env"], ui_command(theirs, port), strict=True)))

    class Outage(Progress):
        def stage(self, name):
            if name == "search":
                server.kill()
                server.wait()

    try:
        os.environ["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{port}"
        while server.poll() is None and not answers():
            time.sleep(0.3)
        assert run(DATA, algorithms=POOR).result.promoted
        cut = run(DATA, progress=Outage())
    finally:
        server.kill()
        server.wait()
    result = Result.read(cut.folder)
    assert (result.status, result.model_version) == ("succeeded", None)
    assert f"assay log {cut.folder}" in notes(cut)
    assert len(find_model(cut.folder).model().score(DATA).frame) == 600
    del os.environ["MLFLOW_TRACKING_URI"]
    os.environ["ASSAY_HOME"] = str(theirs.root)
    for _ in range(2):
        assert f"assay promote {name}@2" in command("log", cut.folder)
    store = open_store()
    assert next((r.id, r.status) for r in past_runs(store, name)) == (cut.run.id, "succeeded")
    assert len(Registered(store, name).versions()) == 2
    assert len(store.client.search_runs(["1"], f"tags.mlflow.parentRunId = '{cut.run.id}'")) == 2
    assert find_model(f"{name}@2").result.metrics == result.metrics


def answers():
    try:
        return open_store()
    except AssayError:
        return None


def test_queued_trials_are_dropped_when_time_is_up(name, tmp_path):
    store = open_store()
    run = Run(store, Result(name=name), {})
    for number in range(2000):
        run.trials.add(Trial(number, Candidate("knn", {}), "scored", {}, 1.0), "mae")
    assert run.trials.backlog > 0
    run.close(tmp_path, [], wait=0)
    dropped = int(store.client.get_run(run.id).data.tags["assay.unlogged_trials"])
    assert dropped == 2000 - len(run.logged_trials()) > 1000


def test_the_time_kept_for_publishing_follows_sizes_and_the_last_run(tmp_path):
    def cost(rows):
        return PublishingCost(tmp_path / "memory", rows)

    small, heavy = cost(100), cost(100)
    (tmp_path / "model").write_bytes(bytes(5_000_000))
    trial = Trial(0, Candidate("knn", {}), "scored", {}, 1.0, model_file=tmp_path / "model")
    heavy.tell(trial, Metric("mae"))
    assert cost(10**6).seconds > heavy.seconds > small.seconds
    small.remember(9.0)
    assert cost(100).seconds == pytest.approx(9.0, rel=0.01)


def test_more_time_is_kept_back_to_meet_a_large_champion(tmp_path):
    champion = Stored(tmp_path, Result(name="large"))
    without = contest_seconds(champion, refits=False)
    with (tmp_path / SCORED_MODEL_FILE).open("wb") as file:
        file.truncate(100_000_000)
    assert without < 1 and contest_seconds(champion, refits=False) > 5
