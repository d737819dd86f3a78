"""MLflow's UI in a browser, and its model server."""

import contextlib
import os
import signal
import socket
import subprocess
import sys

import httpx
import numpy as np
import pandas as pd
import pytest

from assay.lifecycle.references import find_model
from benchmarks.harness import until
from tests.samples import table_for

pytestmark = pytest.mark.skipif(os.name == "nt", reason="they signal a process group")


@contextlib.contextmanager
def running(*args, **variables):
    # MLflow looks for its server's program on the PATH.
    env = os.environ | {"PATH": f"{sys.prefix}/bin{os.pathsep}{os.environ['PATH']}"} | variables
    command = [sys.executable, "-m", *map(str, args)]
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env=env, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_the_ui_opens_on_whole_runs_and_compares_two(run, name, browser):
    for algorithm in ("logistic", "cart"):
        run(table_for("churn"), algorithms=algorithm)
    page = browser.new_page()
    page.set_default_timeout(120_000)
    with running("assay", "ui", name, "--port", 0) as ui:
        page.goto(ui.stdout.readline().strip())
        page.get_by_text("2 matching runs").wait_for()
        page.get_by_text("v2 cart").wait_for()
        page.locator(".ag-header-select-all input:visible").first.check()
        page.get_by_role("button", name="Compare").click()
        page.get_by_text("Comparing 2 Runs").wait_for()
        page.locator(".parcoords .axis-title").first.wait_for()
        assert "algorithm" in page.locator(".parcoords .axis-title").all_text_contents()


@pytest.mark.parametrize("problem", ["classification", "forecasting"])
def test_the_model_server_answers_as_the_champion_does(run, name, problem):
    if problem == "classification":
        run(table_for("churn"))
        rows, column = table_for("churn", 5, seed=1).dropna(), "probability_yes"
    else:
        sales = 50 + np.arange(40) + np.random.default_rng(0).normal(size=40)
        rows, column = pd.DataFrame({"week": range(40), "sales": sales}), "forecast"
        run(rows[:30], target="sales", time="week", horizon=3, algorithms="theta")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = "models", "serve", "-m", f"models:/{name}@champion", "--env-manager", "local"
    request = f'{{"dataframe_records": {rows.to_json(orient="records")}}}'

    def ask():
        assert server.poll() is None
        with contextlib.suppress(httpx.ConnectError):
            url, kind = f"http://127.0.0.1:{port}/invocations", {"Content-Type": "application/json"}
            return httpx.post(url, content=request, headers=kind, timeout=60).json()

    uri = f"sqlite:///{os.environ['ASSAY_HOME']}/mlflow.db"
    with running("mlflow", *serve, "-p", port, MLFLOW_TRACKING_URI=uri) as server:
        served = pd.DataFrame(until(ask)["predictions"])
    expected = find_model(name).model().score(rows).frame
    assert served[column].tolist() == pytest.approx(expected[column].tolist())
