import os
import shutil
import subprocess
import sys
from concurrent.futures import Future
from dataclasses import dataclass

import pytest
from playwright.sync_api import sync_playwright
from threadpoolctl import threadpool_limits

from assay.workspace import NO_TELEMETRY

os.environ.update(NO_TELEMETRY, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
threadpool_limits(1)  # A plugin of pytest may have loaded NumPy already.


class InlineWorkers:
    """Runs each call at once in this process, for tests that are not about processes."""

    count = 1

    def share(self, workload):
        self.workload = workload

    def submit(self, function, *args):
        future = Future()
        try:
            future.set_result(function(self.workload, *args))
        except Exception as error:
            future.set_exception(error)
        return future

    def kill(self, future):
        future.cancel()

    def close(self):
        pass


@dataclass
class Solved:
    question: object
    job: object
    findings: object
    outcome: object

    @property
    def notes(self):
        notes = [*self.question.notes, *self.job.notes, *self.outcome.notes]
        return "\n".join(note.text for note in notes)

    def predict(self, frame=None):
        return self.outcome.model.score(frame).frame


@pytest.fixture
def solve(tmp_path_factory):
    """The stages of a run on a frame or a file, without validation, Prefect or MLflow."""
    from assay.config.loading import make_config
    from assay.problems.question import pose
    from assay.search.budget import Budget
    from assay.search.engine import Search
    from assay.search.journal import Journal

    def solve(data, workers=None, **settings):
        folder = tmp_path_factory.mktemp("solve")
        if hasattr(data, "to_csv"):
            data.to_csv(folder / "data.csv", index=False)
            data = folder / "data.csv"
        limit = {} if "budget" in settings else {"trials": 3}
        question = pose(make_config({"data": data, **limit, **settings}))
        config, workers = question.config, workers or InlineWorkers()
        budget = Budget(config.seconds)
        job = question.problem.prepare(config, question.dataset)
        findings = Search(job, config, workers, budget, Journal(folder)).run()
        return Solved(question, job, findings, job.conclude(findings.trials, workers, budget))

    return solve


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """One workspace for the commands of a test process, so that its databases are made once."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def assay(home):
    """Runs the real command, checks its exit status, and returns the finished process."""

    def assay(*args, status=0, cwd=None, **env):
        command = [sys.executable, "-m", "assay", *map(str, args)]
        env = os.environ | {"ASSAY_HOME": str(home)} | env
        done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return assay


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = next(found, None) or pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
