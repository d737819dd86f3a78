"""One `assay serve`, with real servers. The last test kills it."""

import json
import signal
from dataclasses import replace

import httpx
import pandas as pd
import pytest

from benchmarks.harness import finished, until

ENDLESS = ("--trials", 9999, "--algorithms", "knn,mlp")


@pytest.fixture(scope="module")
def server(site):
    with site.serving() as server:
        yield server


@pytest.fixture(scope="module")
def api(site, server):
    auth = "assay", (site.home / "password").read_text()
    with httpx.Client(base_url=f"{server.prefect}/api", auth=auth, timeout=60) as client:
        yield client


def programs(site, name):
    return [process for process in site.processes() if f"assay.flows.{name}" in process.cmdline()]


def runs(site, name, state):
    sql = f"select id from flow_run where tags like '%\"assay:{name}\"%' and state_name = '{state}'"
    return [run for (run,) in site.query(sql)]


def test_the_uis_are_up_and_prefect_wants_its_password(site, server, api):
    assert api.post("/flows/filter").status_code == 200
    assert httpx.post(f"{server.prefect}/api/flows/filter").status_code == 401
    assert (site.home / "password").stat().st_mode & 0o077 == 0
    for url in (server.prefect, server.mlflow):
        assert "<title>" in httpx.get(url, follow_redirects=True).text
    assert "already running" in site.run("serve", "--port", 0, "--mlflow-port", 0, status=2)


def test_a_run_by_hand_goes_to_the_standby_and_ends_with_its_command(site, server):
    [standby] = until(lambda: programs(site, "standby"))
    assert "Did you mean 'churn'" in site.run("run", "churn.yaml", "--target", "chrun", status=2)
    with site.start("run", "churn.yaml", "--name", "hand", *ENDLESS) as process:
        next(line for line in process.stdout if "leads" in line)
        process.send_signal(signal.SIGINT)
        assert "interrupted" in finished(process)
    assert standby.is_running()
    with site.start("run", "churn.yaml", "--name", "hand", *ENDLESS) as process:
        next(line for line in process.stdout if "leads" in line)
        process.kill()
    until(lambda: runs(site, "hand", "Crashed") and not standby.is_running())
    assert len(runs(site, "hand", "Completed")) == 1


def test_a_run_with_other_variables_uses_the_server_but_not_the_standby(site, server):
    elsewhere = {"MLFLOW_TRACKING_URI": f"sqlite:///{site.folder / 'other.db'}"}
    assert "other.db" in replace(site, variables=elsewhere).run("run", "churn.yaml", "--name", "x")
    assert site.query("select 1 from experiments where name = 'x'", "../other.db")
    assert runs(site, "x", "Completed")


def test_retraining_prediction_and_their_events(site, server):
    data = pd.read_csv(site.folder / "data.csv")
    data.to_csv(site.folder / "fresh.csv", index=False)
    add = "schedule", "add", "churn.yaml", "--name", "c", "--set", "data=fresh.csv"
    site.run(*add, "--cron", "0 6 29 2 *", "--timezone", "Asia/Tokyo")
    assert "Best: logistic" in site.run("trigger", "c", "--wait")
    assert "unchanged" in site.run("trigger", "c", "--wait")
    site.run(
        "schedule", "predict", "c", "data.csv", "--out", "p-{time}.csv", "--cron", "0 0 29 2 *"
    )
    assert "200 rows" in site.run("trigger", "c-predict", "--wait")
    [scores] = site.folder.glob("p-2*.csv")
    assert (pd.read_csv(scores)["prediction"] == data["churn"]).mean() > 0.8
    data.drop(columns="age").to_csv(site.folder / "fresh.csv", index=False)
    assert "age" in site.run("trigger", "c", "--wait", status=3)
    sql = "select event, payload from events where resource_id = 'assay.experiment.c'"
    events = dict(until(lambda: len(found := site.query(sql)) == 2 and found))
    assert json.loads(events["assay.model.promoted"])["model_version"] == 1
    assert "age" in events["assay.data.rejected"]
    listed = site.run("schedule", "list")
    assert "0 6 29 2 * (Asia/Tokyo)" in listed and "-02-28 21:00" in listed and "Rejected" in listed


def test_runs_neither_overlap_nor_pile_up_nor_wait_for_the_dead(site, server, api):
    site.run("schedule", "add", "churn.yaml", "--name", "busy", "--every", "1s", *ENDLESS)
    [first] = until(lambda: runs(site, "busy", "Running"))
    until(lambda: len(runs(site, "busy", "Skipped")) >= 3)
    [job] = programs(site, "job")
    job.kill()
    assert until(lambda: runs(site, "busy", "Crashed")) == [first]
    [second] = until(lambda: runs(site, "busy", "Running"))
    [job] = programs(site, "job")
    api.post(f"/flow_runs/{second}/set_state", json={"state": {"type": "CANCELLING"}})
    assert until(lambda: runs(site, "busy", "Cancelled")) == [second]
    assert not job.is_running()
    until(lambda: runs(site, "busy", "Running"))

    server.process.kill()
    until(lambda: not site.processes(), 60)
    assert not site.query("select 1 from flow_run where state_type in ('RUNNING', 'PENDING')")
    assert "Removed" in site.run("schedule", "remove", "busy")
    assert not site.query("select 1 from deployment where name = 'busy'")
