import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright
from threadpoolctl import threadpool_limits

from assay.workspace import NO_TELEMETRY
from tests.solving import solve_in

os.environ.update(NO_TELEMETRY, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
threadpool_limits(1)  # The variables reach only the libraries that are not loaded yet.


@pytest.fixture
def solve(tmp_path_factory):
    """`solve_in` a new folder, with three trials unless a limit is given."""

    def solve(data, workers=None, **settings):
        limit = {} if "budget" in settings else {"trials": 3}
        return solve_in(tmp_path_factory.mktemp("solve"), data, workers, **limit | settings)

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
