import os
import shutil

import pytest

from assay.lifecycle.references import find_model, open_store
from assay.lifecycle.reproduction import reproduce
from assay.models import Stored
from assay.results import Result
from tests.lifecycle.driving import GOOD, POOR
from tests.samples import table_for
from tests.solving import InlineWorkers

GROWN = table_for("churn", 1000)
DATA = GROWN[:800]


def test_a_run_is_logged_with_its_data_trials_and_report(run):
    done = run(DATA, algorithms=[GOOD, "cart"], trials=3, tags={"team (eu)": "risk"})
    client = open_store().client
    logged = client.get_run(done.run.id)
    assert logged.info.status == "FINISHED"
    assert logged.info.run_name.startswith(f"v1 {done.result.best}")
    assert logged.data.metrics["log_loss"] == done.result.metrics["log_loss"]
    assert logged.data.params["target"] == "churn" and "risk" in logged.data.tags.values()
    assert logged.inputs.dataset_inputs[0].dataset.digest == done.result.data_digest
    assert {file.path for file in client.list_artifacts(done.run.id)} == set(done.result.files)
    query = f"tags.mlflow.parentRunId = '{done.run.id}'"
    scores = [
        child.data.metrics["validation_log_loss"]
        for child in client.search_runs([logged.info.experiment_id], query)
    ]
    curve = [point.value for point in client.get_metric_history(done.run.id, "validation_log_loss")]
    assert len(scores) == 4 and curve == sorted(curve, reverse=True) and curve[-1] == min(scores)


def test_runs_and_compare_show_what_changed(run, name, command):
    first, second, third = run(DATA), run(DATA, seed=4), run(GROWN.drop(columns="income"))
    rows = command("runs", name).splitlines()[1:4]
    assert [row[:8] for row in rows] == [done.run.id[:8] for done in (third, second, first)]
    assert ["champion" in row for row in rows] == [True, False, False]
    same = command("compare", first.folder, second.run.id[:8])
    assert "the same 800 rows" in same and "seed: 0 -> 4" in same and "Warning" not in same
    other = command("compare", f"{name}@1", name)
    assert "800 rows against 1,000" in other and "columns gone: 'income'" in other
    assert "the holdouts differ" in other
    assert "Did you mean" in command("runs", f"{name}x", status=2)


def test_reproduce_gives_the_recorded_figures_without_a_search(run, assay, tmp_path):
    done = run(DATA, algorithms=[GOOD, "cart", "knn"], trials=6)
    original = Stored.open(done.folder)
    again = reproduce(original, InlineWorkers(), out=tmp_path / "again")
    assert again.result.metrics == pytest.approx(original.result.metrics)
    assert again.result.recipe == original.result.recipe
    assert again.model().score(GROWN).frame.equals(original.model().score(GROWN).frame)
    GROWN.to_csv(tmp_path / "grown.csv", index=False)
    options = "--data", tmp_path / "grown.csv", "--out", tmp_path / "grown"
    said = assay("reproduce", done.folder, *options, ASSAY_HOME=os.environ["ASSAY_HOME"]).stdout
    assert Stored.open(tmp_path / "grown").result.rows == 1000
    assert "1,000" in said


def test_clean_lists_first_and_spares_past_champions(run, model, name, command, tmp_path):
    past, loser = run(DATA, algorithms=POOR), run(DATA, algorithms=POOR, seed=1)
    own, champion = run(DATA, algorithms=POOR, out=tmp_path / "mine"), run(DATA)
    latest = run(DATA, algorithms=POOR)
    listed = command("clean", name, "--keep", 1)
    runs = (past, loser, own, champion, latest)
    assert [done.run.id[:8] in listed for done in runs] == [False, True, True, False, False]
    assert all(done.folder.exists() for done in runs)
    assert "nothing" in command("clean", name, "--keep", 0, "--older-than", "1d", "--yes")
    artifacts = find_model(f"{name}@2").folder
    command("clean", name, "--keep", 1, "--yes")
    assert [done.folder.exists() for done in runs] == [True, False, True, True, True]
    assert not (artifacts / "model").exists()
    assert [version.number for version in model.versions()] == [1, 4, 5]
    assert command("runs", name).count("cleaned") == 2
    assert "cleaned" in command("compare", loser.run.id, name, status=2)


def test_a_moved_workspace_keeps_its_champions(run, name, tmp_path):
    os.environ["ASSAY_HOME"] = str(tmp_path / "here")
    run(DATA)
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    shutil.rmtree(tmp_path / "here")
    os.environ["ASSAY_HOME"] = str(tmp_path / "there")
    assert find_model(name).folder.is_relative_to(tmp_path / "there")
    assert Result.read(run(DATA).folder).contest and not (tmp_path / "here").exists()
