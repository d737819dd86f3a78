import pandas as pd
import pytest

from assay.config.loading import make_config
from assay.data.dataset import Dataset
from assay.report.html import write_report
from assay.results import Result
from assay.search.trials import Entry


@pytest.fixture
def result():
    return Result(
        name="sales",
        status="succeeded",
        problem="regression",
        metric="rmse",
        headline=["rmse"],
        best="ridge",
        basis="200 held-out rows",
        metrics={"rmse": 6.0},
        baseline={"rmse": 8.0},
        intervals={"rmse": (5.5, 6.5)},
        leaderboard=[
            Entry("ridge", "scored", 5.8, trials=9),
            Entry("baseline", "scored", 8.1, trials=1),
        ],
    )


@pytest.fixture
def report(tmp_path, result):
    """Writes the report of `result` with the given exhibits, and returns its path."""

    def report(*exhibits, frame=None):
        frame = pd.DataFrame({"x": [1.0, 2.0]}) if frame is None else frame
        dataset = Dataset.of(frame, make_config({"data": "sales.csv"}))
        write_report(tmp_path, result, dataset, [], exhibits)
        return tmp_path / "report.html"

    return report
