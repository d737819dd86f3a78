import getpass
import shutil

import numpy as np
import pandas as pd
import pytest

from assay.lifecycle.references import find_model
from assay.models import SCORED_MODEL_FILE, save_model
from assay.results import Result
from tests.lifecycle.driving import GOOD, POOR, notes
from tests.samples import table_for

GROWN = table_for("churn", 1600)
DATA = GROWN[:1200]


@pytest.mark.parametrize("later", [DATA, GROWN], ids=["unchanged", "grown"])
def test_only_a_better_challenger_is_promoted(run, model, later):
    first = run(DATA, algorithms=POOR).result
    better = run(later, algorithms=GOOD)
    worse = run(later, algorithms=POOR).result
    reseeded = run(later, algorithms=GOOD, seed=7).result
    results = [first, Result.read(better.folder), worse, reseeded]
    assert [result.model_version for result in results] == [1, 2, 3, 4]
    assert [result.promoted for result in results] == [True, True, False, False]
    assert model.aliases() == {"champion": 2}
    assert "is worse" in worse.promotion and "Version 2 stays" in reseeded.promotion
    assert worse.contest.champion == pytest.approx(better.result.metrics["log_loss"])
    assert worse.contest.challenger == pytest.approx(worse.metrics["log_loss"])
    assert "Champion against challenger" in (better.folder / "report.html").read_text("utf-8")


def test_a_champion_that_loads_but_cannot_score_gives_way(run, name):
    run(DATA, algorithms=GOOD)
    champion = find_model(name)
    broken = champion.scored_model()
    del broken.members
    save_model(broken, champion.folder / SCORED_MODEL_FILE)
    result = run(GROWN, algorithms=POOR).result
    assert result.promoted and "version 1 no longer works (Cannot load" in result.promotion


def test_a_lucky_seed_is_not_promoted_however_clear_its_lead(run, monkeypatch):
    monkeypatch.setattr("assay.lifecycle.champion.BETTER", 1.1)
    monkeypatch.setattr("assay.lifecycle.champion.WORSE", -0.1)
    searched = {"algorithms": "logistic,knn,cart", "trials": 6}
    first, second = (run(DATA, seed=seed, **searched).result for seed in (1, 2))
    assert first.recipe != second.recipe
    assert "differs only by its seed" in second.promotion
    assert run(GROWN, seed=2, **searched).result.promoted


def test_removing_a_leaky_column_replaces_the_leaky_model(run, name):
    noise = np.random.default_rng(0).normal(0, 0.3, len(DATA))
    leaky = DATA.assign(refund=(DATA.churn == "yes") + noise)
    first = run(leaky, keep="refund").result
    excluded = run(leaky, exclude="refund").result
    assert excluded.metrics["log_loss"] > first.metrics["log_loss"]
    assert excluded.promoted and "question changed" in excluded.promotion
    assert run(leaky).result.promoted
    assert run(DATA).result.promoted
    assert "refund" not in find_model(name).result.inputs


def test_a_run_by_hand_leaves_a_scheduled_champion_alone(run, model, name, command):
    from assay.lifecycle.promotion import release

    run(DATA, algorithms=POOR, scheduled=True)
    trial = run(DATA, exclude="income").result
    assert not trial.promoted and f"assay promote {name}@2" in trial.promotion
    release(name)
    assert run(DATA).result.promoted
    assert [change.who.startswith("the schedule") for change in model.changes()] == [True, False]


def test_a_scheduled_run_skips_unchanged_data(run, model, command, name):
    first = run(DATA, scheduled=True)
    run(DATA, seed=3)
    for _ in range(2):
        again = run(DATA, scheduled=True, workers=2)
        assert again.unchanged and again.folder == first.folder
        assert first.run.id[:8] in notes(again)
    assert len(model.versions()) == 2
    assert command("runs", name).count("unchanged") == 1
    assert not run(GROWN, scheduled=True).unchanged


def test_a_stale_champion_yields_only_to_one_that_is_no_worse(run):
    run(DATA)
    assert not run(DATA, seed=1, max_age="30 days").result.promoted
    assert not run(DATA, algorithms=POOR, max_age="0 seconds").result.promoted
    assert "older than" in run(DATA, seed=1, max_age="0 seconds").result.promotion


def test_approval_then_rollback_are_recorded(run, model, name, command):
    run(DATA, algorithms=POOR)
    assert "awaits approval" in run(DATA, promotion="approval").result.promotion
    assert model.aliases() == {"champion": 1, "challenger": 2}
    assert "in place of version 1" in command(
        "promote", f"{name}@challenger", "--reason", "it's ok"
    )
    assert model.aliases() == {"champion": 2}
    command("promote", f"{name}@1")
    assert find_model(name).result.best == POOR
    changes = model.changes()
    assert [(c.version, c.replaced) for c in changes] == [(1, None), (2, 1), (1, 2)]
    assert (changes[1].who, changes[1].why) == (getpass.getuser(), "it's ok")
    assert "it's ok" in command("runs", name)
    assert "It has '2', '1'" in command("promote", f"{name}@9", status=2)
    assert "Say which version" in command("promote", name, status=2)
    assert f"Did you mean '{name}'" in command("promote", f"{name}x@1", status=2)


def test_a_champion_whose_files_are_gone_is_replaced(run, name):
    run(DATA)
    shutil.rmtree(find_model(name).folder)
    assert run(DATA, algorithms=POOR).result.promoted


def test_a_forecaster_that_stays_is_refitted_on_the_new_history(run, name, command, tmp_path):
    months = pd.date_range("2015-01-01", periods=84, freq="MS")
    noise = np.random.default_rng(0).normal(0, 1, 84)
    sales = pd.DataFrame({"month": months, "sales": 50 + np.arange(84) + noise})
    asked = {"target": "sales", "time": "month", "horizon": 3}
    first = run(sales[:72], algorithms="trend", **asked).result
    second = run(sales, algorithms="naive", **asked).result
    assert (second.promoted, second.model_version, second.champion_version) == (False, 2, 3)
    assert find_model(name).result.best == first.best
    command("predict", name, "--out", tmp_path / "forecast.csv")
    forecast = pd.read_csv(tmp_path / "forecast.csv")
    assert forecast.time[0].startswith("2022-01")
    assert forecast.forecast.to_numpy() == pytest.approx([134, 135, 136], abs=3)
