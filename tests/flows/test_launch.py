import socket
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.harness import finished, until

STAGES = ["load", "validate", "prepare", "search", "evaluate", "publish"]


def test_simultaneous_first_runs_succeed_and_are_recorded(site):
    for process in [site.start("run", "churn.yaml") for _ in range(2)]:
        assert "Best: logistic" in finished(process)
    assert site.query("select state_name from flow_run") == [("Completed",)] * 2
    tasks = site.query("select name from task_run where state_type = 'COMPLETED'")
    assert Counter(name.partition("-")[0] for (name,) in tasks) == dict.fromkeys(STAGES, 2)
    assert len(site.query("select 1 from events where event like 'assay.model.%'")) == 2
    assert not site.processes()


def test_a_killed_run_leaves_no_process_and_nothing_running(site):
    with site.start("run", "churn.yaml", "--trials", 9999, "--algorithms", "knn,mlp") as process:
        next(line for line in process.stdout if "leads" in line)
        assert len(site.processes()) == 3
        process.kill()
    until(lambda: not site.processes(), 60)
    assert site.query("select 1 from flow_run where state_name = 'Crashed'")
    for table in ("flow_run", "task_run"):
        assert not site.query(f"select 1 from {table} where state_type in ('RUNNING', 'PENDING')")


def test_a_missing_file_starts_nothing(site, tmp_path):
    new = replace(site, folder=tmp_path)
    assert "absent.csv" in new.run("run", "absent.csv", "--target", "y", status=2)
    assert not list(new.home.rglob("*.db"))


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_prefect_is_reported_without_its_password(site, listens):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if listens:
            deaf.listen()
        url = f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/api"
        said = replace(site, variables={"PREFECT_API_URL": url}).run("run", "churn.yaml", status=1)
    assert "Cannot use Prefect at 127.0.0.1" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("schedule add churn.yaml", "Say when"),
        ("schedule add churn.yaml --every often", "'often' is not a length of time"),
        ("schedule add churn.yaml --every 1d --timezone Europe/Olso", "'Europe/Oslo'"),
        ("run churn.yaml --set cluster=somewhere", "tcp://HOST:PORT"),
        ("trigger churn", "start `assay serve`"),
    ],
)
def test_mistakes_are_explained(site, arguments, advice):
    assert advice in site.run(*arguments.split(), status=2)
