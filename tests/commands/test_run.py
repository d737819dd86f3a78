"""`assay run` and its neighbours, as a user meets them."""

import json
import os
import signal
import subprocess
import sys

import pandas as pd
import psutil
import pytest
from mlflow import MlflowClient

from assay.cli import execute
from assay.config.loading import load_config
from tests.samples import table_for


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table_for("churn").to_csv("customers.csv", index=False)
    return tmp_path / "customers.csv"


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def test_a_run_is_logged_and_registered_and_its_config_repeats_it(assay, home, data, tmp_path):
    user_home = tmp_path / "user"
    user_home.mkdir()
    flags = "--target", "churn", "--trials", 4, "--name", "repeat"
    first = assay("run", data, *flags, "--out", "first", HOME=str(user_home))
    assert not list(user_home.iterdir())
    assert "The problem is classification" in first.stdout
    assert "Flow run" not in first.stdout + first.stderr
    result, client = result_in(tmp_path / "first"), MlflowClient(f"sqlite:///{home}/mlflow.db")
    run = client.get_run(result["mlflow_run_id"])
    assert (run.info.status, run.data.metrics["kappa"]) == ("FINISHED", result["metrics"]["kappa"])
    children = f"tags.mlflow.parentRunId = '{run.info.run_id}'"
    assert len(client.search_runs([run.info.experiment_id], children)) == 5
    assert result["promoted"]
    assert result["leaderboard"][0]["algorithm"] == result["best"]
    assay("run", "first/config.yaml", "--workers", 1, "--out", "second")
    assert result_in(tmp_path / "second")["metrics"] == result["metrics"]
    said = assay("predict", "repeat", data, "--out", "scores.csv", "--keep", "city")
    assert "repeat version 1" in said.stdout
    assert list(pd.read_csv("scores.csv")) == [
        "city",
        "prediction",
        "probability_no",
        "probability_yes",
    ]


def test_rejected_data_exits_with_3_and_is_recorded(assay, home, data, tmp_path):
    table_for("churn").assign(churn="no").to_csv(data, index=False)
    done = assay("run", data, "--target", "churn", "--out", "out", status=3)
    assert "'churn' never varies" in done.stderr
    result = result_in(tmp_path / "out")
    run = MlflowClient(f"sqlite:///{home}/mlflow.db").get_run(result["mlflow_run_id"])
    assert result["status"] == run.data.tags["assay.status"] == "rejected"


@pytest.mark.skipif(os.name == "nt", reason="it signals a process group")
def test_ctrl_c_keeps_the_best_so_far_and_leaves_no_process(home, data, tmp_path):
    flags = "--target", "churn", "--trials", "5000", "--name", "stopped", "--out", "out"
    with subprocess.Popen(
        [sys.executable, "-m", "assay", "run", data, *flags],
        env=os.environ | {"ASSAY_HOME": str(home)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        next(line for line in process.stderr if "leads" in line and "baseline" not in line)
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        process.stderr.read()
    result = result_in(tmp_path / "out")
    assert (process.returncode, result["status"]) == (0, "succeeded")
    assert result["metrics"]["log_loss"] < result["baseline"]["log_loss"]
    assert children
    assert not [child for child in children if child.is_running()]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "chrn"], "Did you mean 'churn'?"),
        (["--target", "churn", "--set", "blnd=false"], "Did you mean 'blend'?"),
        (["--target", "churn", "--algorithms", "lightgmb"], "Did you mean 'lightgbm'?"),
        (["--target", "churn", "--metric", "r2"], "has no metric 'r2'"),
        (["--target", "churn", "--budget", "soon"], "budget is 'soon'"),
        (["--target", "age", "--set", "positive=yes"], "does not apply to regression"),
    ],
)
def test_a_mistake_gets_a_short_message_and_exit_2(data, capsys, flags, message):
    assert execute(["validate", str(data), *flags]) == 2
    assert message in capsys.readouterr().err


def test_init_writes_a_config_that_validates_and_overwrites_nothing(data, tmp_path, capsys):
    assert execute(["init", "customers.csv"]) == 0
    config = load_config(tmp_path / "customers.yaml", {})
    assert (config.data, config.target, config.problem) == (data, "churn", "classification")
    assert "#   city: category" in (tmp_path / "customers.yaml").read_text()
    assert execute(["validate", "customers.yaml"]) == 0
    assert "Valid: 400 rows" in capsys.readouterr().out
    assert execute(["init", "customers.csv"]) == 2


def test_algorithms_lists_every_problem_as_json(capsys):
    assert execute(["algorithms", "--json"]) == 0
    listed = {(row["problem"], row["name"]) for row in json.loads(capsys.readouterr().out)}
    assert {("classification", "blend"), ("regression", "lightgbm")} <= listed


def test_help_loads_no_heavy_library():
    code = "import sys, assay.cli; assay.cli.parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "prefect", "mlflow", "rich"} & set(loaded)


def test_a_workspace_that_cannot_be_made_gets_a_short_message(assay, data):
    done = assay("run", data, "--target", "churn", status=1, ASSAY_HOME=str(data / "home"))
    assert done.stderr == f"Error: Not a directory: {data / 'home'}.\n"
