"""Which rows a table's models learn from, and which they are scored on."""

import numpy as np
import pandas as pd
import pytest

from assay.errors import DataError, UsageError
from tests.samples import table_for

QUICK = {"algorithms": "ridge", "trials": 1, "target": "spend"}


def held_out(solved):
    return set(solved.outcome.outputs["holdout.csv"].row - 1)


def dated(rows=400):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 4, "D")
    return table_for("spend", rows).assign(day=days)


def test_the_holdout_keeps_still_across_seeds_and_as_the_file_grows(solve):
    frame = table_for("spend", 600)
    first = solve(frame[:400], **QUICK)
    assert 50 < len(held_out(first)) < 110
    assert solve(frame[:400], seed=5, **QUICK).job.holdout_digest == first.job.holdout_digest
    assert {row for row in held_out(solve(frame, **QUICK)) if row < 400} == held_out(first)
    assert {399 - row for row in held_out(solve(frame[:400][::-1], **QUICK))} == held_out(first)


def test_a_table_of_few_distinct_rows_still_splits_evenly(solve):
    frame = pd.DataFrame({"a": [0, 0, 1, 1] * 200, "b": [0, 1] * 400})
    solved = solve(frame.assign(spend=frame.a + 2.5 * frame.b), **QUICK)
    assert frame.loc[list(held_out(solved))].value_counts().between(20, 60).sum() == 4


def test_no_row_is_on_both_sides_and_the_final_fit_has_them_all(solve):
    table = solve(table_for("spend"), **QUICK).job.table
    for fold in table.split.folds:
        assert sorted([*fold.train, *fold.valid, *table.split.holdout]) == list(range(400))
    assert len(table.final_rows) == 400


def test_the_model_that_ships_has_learned_from_the_holdout(solve):
    frame = table_for("spend")
    solved = solve(frame, **QUICK | {"algorithms": "knn"})
    rows = frame.loc[list(held_out(solved))]
    scored, shipped = solved.outcome.scored_model.score(rows).frame, solved.predict(rows)
    assert (scored.prediction - rows.spend).abs().mean() == pytest.approx(
        solved.outcome.metrics["mae"]
    )
    assert (shipped.prediction - rows.spend).abs().mean() < solved.outcome.metrics["mae"] / 2


def test_rows_of_one_customer_stay_together(solve):
    random = np.random.default_rng(0)
    people = pd.DataFrame({"customer_id": [f"c{n}" for n in range(100)], "x": random.random(100)})
    frame = people.assign(spend=random.normal(size=100)).loc[np.repeat(range(100), 5)]
    frame["spend"] += random.normal(0, 0.2, 500)
    settings = QUICK | {"algorithms": "knn"}
    by_row, by_id = solve(frame, **settings), solve(frame, id="customer_id", **settings)
    assert by_row.outcome.metrics["r2"] > 0.5
    assert "add --id customer_id" in by_row.notes
    assert by_id.outcome.metrics["r2"] < 0.1
    assert "cannot be told from the baseline" in by_id.notes
    assert list(by_id.predict(frame))[:2] == ["customer_id", "prediction"]


def test_a_time_split_holds_out_the_latest_whole_days(solve):
    frame = dated().sample(frac=1, random_state=0).reset_index(drop=True)
    solved = solve(frame, time="day", **QUICK)
    assert held_out(solved) == set(frame.index[frame.day >= "2024-03-21"])
    for fold in solved.job.table.split.folds:
        assert frame.day[fold.train].max() < frame.day[fold.valid].min()
    assert "add --time day" in solve(dated(), **QUICK).notes
    assert "--time" not in solved.notes


def test_label_delay_drops_immature_rows_and_leaves_a_gap(solve):
    frame = dated()
    solved = solve(frame, time="day", label_delay="10 days", **QUICK)
    assert "40 rows that are too recent" in solved.notes
    split, gap = solved.job.table.split, pd.Timedelta("10 days")
    assert frame.day[split.validation].max() + gap < frame.day[split.holdout].min()
    for fold in split.folds:
        assert frame.day[fold.train].max() + gap < frame.day[fold.valid].min()
    with pytest.raises(UsageError, match="30 days"):
        solve(frame, time="day", label_delay=10, **QUICK)


def test_new_and_returning_customers_are_scored_apart(solve):
    who = np.where(np.arange(400) >= 370, np.arange(400), np.arange(400) % 30)
    solved = solve(dated().assign(who=who), time="day", id="who", **QUICK)
    metrics, rows = solved.outcome.metrics, solved.outcome.outputs["holdout.csv"]
    assert metrics["new_mae"] == pytest.approx(rows.absolute_error[rows.row > 370].mean())
    assert metrics["returning_mae"] == pytest.approx(rows.absolute_error[rows.row <= 370].mean())


def test_a_test_file_is_the_holdout_and_no_model_learns_from_it(solve, tmp_path):
    test = table_for("spend", 90, seed=1).replace({"city": {"Oslo": "Rome"}})
    test.to_csv(tmp_path / "test.csv", index=False)
    solved = solve(table_for("spend"), test=tmp_path / "test.csv", **QUICK | {"algorithms": "knn"})
    error = (solved.predict(test).prediction - test.spend).abs().mean()
    assert solved.outcome.basis == "90 rows held out by the test file"
    assert error == pytest.approx(solved.outcome.metrics["mae"])
    assert error > 4


def test_unlabelled_rows_are_left_out_and_counted(solve):
    frame = table_for("spend")
    frame.loc[:49, "spend"] = np.nan
    solved = solve(frame, **QUICK)
    assert "Left out 50 rows that have no 'spend'" in solved.notes
    assert min(held_out(solved)) >= 50


def test_classes_of_one_or_two_rows_are_named_and_keep_their_probability(solve):
    frame = table_for("tier")
    frame.loc[:2, "tier"] = ["lone", "pair", "pair"]
    solved = solve(frame, target="tier", algorithms="logistic,lightgbm,svm", trials=3)
    assert "'lone', 'pair'" in solved.notes
    assert not held_out(solved) & {0, 1, 2}
    assert "failed" not in {entry.status for entry in solved.findings.leaderboard}
    shares = solved.predict(frame).filter(like="probability_")
    assert shares.shape[1] == 5
    assert (shares > 0).all(axis=None)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_sixty_rows_get_one_model_and_nested_cross_validation(solve):
    frame = table_for("spend", 60)
    solved = solve(frame, target="spend", trials=3)
    assert solved.outcome.basis == "all 60 rows by nested cross-validation"
    assert solved.outcome.best != "blend"
    assert solved.outcome.metrics["r2"] > 0.6
    assert "cannot be told" not in solved.notes
    noise = frame.assign(spend=np.random.default_rng(0).normal(size=60))
    assert "cannot be told from the baseline" in solve(noise, target="spend", trials=3).notes


def test_nested_figures_do_not_profit_from_choosing_among_many(solve):
    random, flattered, honest = np.random.default_rng(0), [], []
    for _ in range(4):
        frame = pd.DataFrame(random.normal(size=(40, 6))).assign(y=["a", "b"] * 20)
        families = "logistic,knn,cart,naive_bayes,svm"
        solved = solve(frame, target="y", metric="accuracy", algorithms=families, trials=5)
        flattered.append(solved.findings.leaderboard[0].score)
        honest.append(solved.outcome.metrics["accuracy"])
    assert np.mean(honest) < 0.58 < np.mean(flattered)


def test_too_few_ids_are_rejected(solve):
    with pytest.raises(DataError, match="only 2 different"):
        solve(table_for("spend").assign(shop=["a", "b"] * 200), id="shop", **QUICK)


def test_a_target_in_time_is_tested_on_its_training_rows(solve):
    frame = dated(800)
    frame["spend"] += 40 * (frame.index // 4 >= 160) * np.sin(frame.index // 4 / 9)
    exhibits = solve(frame, time="day", **QUICK).outcome.exhibits
    (tests,) = (each.frame for each in exhibits if getattr(each, "file", "") == "diagnostics.csv")
    assert (tests.white_noise[0], tests.stationary[0]) == (True, True)
