import os
import uuid

import pytest

from assay.cli import execute
from assay.lifecycle.references import open_store
from assay.tracking.registry import Registered
from tests.lifecycle.driving import drive


@pytest.fixture(scope="session")
def shared_workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(autouse=True)
def environment(shared_workspace):
    """Commands set variables for their libraries, and the next test must not inherit them."""
    before = dict(os.environ)
    os.environ["ASSAY_HOME"] = str(shared_workspace)
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def name():
    return f"churn-{uuid.uuid4().hex[:6]}"


@pytest.fixture
def model(name):
    return Registered(open_store(), name)


@pytest.fixture
def run(tmp_path, name):
    """A whole run on a frame, which always goes to the same file."""

    def run(frame, **settings):
        frame.to_csv(tmp_path / "data.csv", index=False)
        return drive(**{"data": tmp_path / "data.csv", "name": name, **settings})

    return run


@pytest.fixture
def command(capsys):
    def command(*args, status=0):
        capsys.readouterr()
        assert execute(list(map(str, args))) == status
        return "".join(capsys.readouterr())

    return command
