"""Every example, through the real command, `assay predict` and MLflow."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from assay.problems import NAMES, problem_named

CONFIGS = Path(__file__).parents[2] / "configs"
PYFUNC = """
import sys, mlflow.pyfunc, pandas
model, data, out = sys.argv[1:]
mlflow.pyfunc.load_model(model).predict(pandas.read_csv(data)).to_csv(out, index=False)
"""
OUTPUTS = {
    "classification": ("holdout.csv", "actual prediction"),
    "regression": ("holdout.csv", "actual prediction absolute_error relative_error"),
    "forecasting": ("forecast.csv", "time forecast lower_80 upper_80 lower_95 upper_95"),
    "volatility": ("forecast.csv", "time volatility value_at_risk"),
    "clustering": ("clusters.csv", "cluster"),
    "density": ("density.csv", "log_density"),
    "outliers": ("outliers.csv", "score outlier"),
    "rules": ("rules.csv", "antecedent consequent support confidence lift"),
    "ranking": ("ranks.csv", "node pagerank"),
}


@pytest.mark.parametrize("problem", NAMES)
def test_the_example_runs_and_its_moved_model_predicts_the_same_in_mlflow(assay, tmp_path, problem):
    config = CONFIGS / f"{problem}.yaml"
    assay("run", config, "--trials", 3, "--budget", 600, "--out", "first", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["first"]
    folder = Path(shutil.move(tmp_path / "first", tmp_path / "moved"))
    result = json.loads((folder / "result.json").read_text())
    assert (result["status"], result["problem"]) == ("succeeded", problem)
    assert "failed" not in {entry["status"] for entry in result["leaderboard"]}
    table, columns = OUTPUTS[problem]
    assert set(columns.split()) <= set(pd.read_csv(folder / table))
    assert "<svg" in (folder / "report.html").read_text(encoding="utf-8")
    data = CONFIGS / yaml.safe_load(config.read_text())["data"]
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    assay("predict", folder, data, "--out", ours)
    assert len(pd.read_csv(ours)[problem_named(problem).answer])
    if data.suffix == ".csv":
        subprocess.run([sys.executable, "-c", PYFUNC, folder / "model", data, theirs], check=True)
        pd.testing.assert_frame_equal(pd.read_csv(ours), pd.read_csv(theirs), check_dtype=False)
