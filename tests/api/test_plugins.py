import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import assay
from assay import algorithms
from assay.metrics import custom
from assay.models import save_model
from assay.plugins import load_plugins
from tests.samples import table_for

PLUGIN = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
import assay

class Seven(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        self.value_ = 7.0
        return self

    def predict(self, x):
        return np.full(len(x), self.value_)

def size(actual, predicted, sample_weight):
    return np.average(predicted, weights=sample_weight)

assay.register_estimator("seven", Seven())
assay.register_metric("size", size, problem="regression", higher_is_better=False)
"""


@pytest.fixture(autouse=True)
def forget():
    yield
    algorithms.users.clear()
    custom.registered.clear()


def test_an_estimator_starts_at_its_own_settings_and_is_tuned(solve):
    assay.register_estimator("margin", LinearSVC(C=0.5), {"C": (0.01, 10), "tol": [1e-3, 1e-4]})
    solved = solve(table_for("churn"), target="churn", algorithms="margin", trials=4)
    tried = [trial.params for trial in solved.findings.trials if trial.algorithm == "margin"]
    assert (tried[0]["C"], tried[0]["tol"]) == (0.5, 1e-4)
    assert len({params["C"] for params in tried}) > 1
    assert solved.outcome.metrics["auc"] > 0.9


def test_a_plugin_wins_by_its_own_metric_and_its_model_outlives_the_file(solve, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    frame = table_for("spend")
    solved = solve(frame, target="spend", plugins=[plugin], algorithms="seven", metric="size")
    assert solved.outcome.best == "seven"
    assert solved.outcome.metrics["size"] == pytest.approx(7)
    assert np.allclose(solved.predict(frame).prediction, 7)
    plugin.unlink()
    save_model(solved.outcome.model, tmp_path / "model.pkl")
    code = "import pickle; pickle.load(open('model.pkl', 'rb'))"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ridge", Ridge()), "of its own"),
        (("My Ridge", Ridge()), "lower-case"),
        (("mine", Ridge), "not a scikit-learn classifier or regressor"),
        (("mine", Ridge(), {"alpah": (1, 2)}), "Did you mean 'alpha'"),
        (("mine", Ridge(), {"alpha": (2, 1)}), r"Give \(low, high\)"),
    ],
)
def test_a_wrong_registration_is_explained(arguments, message):
    with pytest.raises(assay.UsageError, match=message):
        assay.register_estimator(*arguments)
    assert not algorithms.users


def test_a_metric_cannot_replace_one_of_ours():
    with pytest.raises(assay.UsageError, match="of its own"):
        assay.register_metric("rmse", max, problem="regression", higher_is_better=False)


def test_a_broken_plugin_is_named_with_its_line(tmp_path):
    (tmp_path / "mine.py").write_text("import assay\nundefined\n")
    with pytest.raises(assay.UsageError, match=r"mine\.py, line 2: NameError"):
        load_plugins([tmp_path / "mine.py"])
