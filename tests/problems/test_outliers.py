from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from assay.configs.outliers import invoices
from assay.data.cells import Cells
from assay.problems.tables.outlier_filter import ordinary_rows
from assay.search.budget import Budget
from tests.solving import InlineWorkers


def normal(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")


def test_it_flags_the_wrong_invoices_and_names_the_columns(solve):
    frame = invoices()
    solved = solve(frame, problem="outliers", target="audit", trials=5)
    written, wrong = solved.outcome.outputs["outliers.csv"], frame.audit == "wrong"
    assert list(written) == ["invoice", "score", "outlier", "reasons"]
    assert solved.outcome.best == "blend"
    assert written.outlier[wrong].all()
    assert written.outlier[~wrong].mean() < 0.015
    assert ((written.reasons != "") == written.outlier).all()
    dear, foreign = frame.price > 300, ~frame.currency.isin(["EUR", "GBP"])
    assert written.reasons[dear].str.match(r"price is [\d,.]+ \(similar rows: [\d.]+\)$").all()
    assert sorted(written.reasons[foreign]) == ["currency is EUT (rare)", "currency is XAU (rare)"]
    assert written.reasons[wrong & ~dear & ~foreign].str.contains("hours is").all()
    assert "proxy" in solved.notes


def test_the_metrics_agree_with_scikit_learn_and_the_labels_change_no_score(solve):
    frame = normal(200, 3)
    label = (frame.x0 > 1).map({True: "odd", False: "fine"}).mask(frame.index < 20)
    told = solve(frame.assign(label=label), problem="outliers", target="label").outcome
    blind = solve(frame, problem="outliers").outcome
    pd.testing.assert_frame_equal(told.outputs["outliers.csv"], blind.outputs["outliers.csv"])
    odd, score = label[20:] == "odd", told.outputs["outliers.csv"].score[20:]
    assert told.metrics["auc"] == pytest.approx(metrics.roc_auc_score(odd, score))
    precision = metrics.average_precision_score(odd, score)
    assert told.metrics["average_precision"] == pytest.approx(precision)
    assert told.metrics["lift"] == pytest.approx(odd[score.nlargest(18).index].mean() / odd.mean())


def test_new_rows_are_scored_against_the_training_data_only(solve):
    solved = solve(invoices(), problem="outliers", target="audit", trials=5)
    usual = invoices().query("audit == 'right'")[:1]
    odd = usual.assign(kilos=500)
    alone, crowded = solved.predict(odd), solved.predict(pd.concat([odd] * 300 + [usual]))
    assert crowded.outlier.tolist() == [True] * 300 + [False]
    assert crowded.score.iloc[0] == pytest.approx(alone.score.iloc[0])
    scored = solved.outcome.model.score(usual.assign(currency="JPY"))
    assert scored.frame.reasons.tolist() == ["currency is a new category"]
    assert scored.notices == {"had a new category in 'currency'": 1}


@pytest.mark.parametrize("columns", [1, 2, 10])
def test_few_ordinary_rows_are_flagged(solve, columns):
    solved = solve(normal(1000, columns), problem="outliers", trials=4)
    assert solved.outcome.metrics["share_flagged"] < 0.015


def test_a_gap_is_not_strange_and_a_huge_value_does_not_hide_a_large_one(solve):
    frame = normal(400, 2).assign(x1=lambda rows: rows.x0 + rows.x1 / 10)
    frame.loc[frame.x0.between(1, 1.5), "x1"] = np.nan
    frame.loc[[0, 1], "x0"] = [1e15, 12]
    written = solve(frame, problem="outliers", trials=4).outcome.outputs["outliers.csv"]
    assert written.outlier[:2].all()
    assert not written.outlier[2:][frame.x1[2:].isna()].any()


def test_contamination_sets_the_share_that_is_flagged(solve):
    solved = solve(normal(200, 3), contamination=0.1)
    assert solved.predict(normal(200, 3)).outlier.sum() == 20


def test_the_blend_is_of_the_named_detectors_or_is_switched_off(solve):
    named = solve(normal(100, 3), problem="outliers", algorithms="lof,zscore").outcome
    assert [part.algorithm for part in named.recipe] == ["lof", "zscore"]
    single = solve(normal(100, 3), problem="outliers", blend=False)
    assert single.outcome.best == single.findings.leaderboard[0].algorithm


def test_a_detector_too_slow_for_the_budget_leaves_the_blend_with_a_warning(solve):
    solved = solve(normal(100, 3), problem="outliers")
    slow, *others = solved.findings.trials
    unit = slow.results[0]
    slow = replace(slow, results={0: replace(unit, data=replace(unit.data, pace=1.0))})
    timed, untimed = (
        solved.job.conclude([slow, *others], InlineWorkers(), Budget(limit)) for limit in (60, None)
    )
    assert {part.algorithm for part in timed.recipe} == {trial.algorithm for trial in others}
    assert any(note.warning and slow.algorithm in note.text for note in timed.notes)
    assert len(untimed.recipe) == 3


def test_the_filter_drops_a_row_whose_target_breaks_the_pattern():
    x = normal(300, 2).to_numpy()
    y = x[:, 0] + x[:, 1] / 10
    odd = np.argmax(x[:, 0] > 1.5)
    y[odd] *= -1
    cells = Cells(x[:, :1], np.empty((300, 0), int), np.empty((300, 0), object))
    assert np.flatnonzero(~ordinary_rows(cells, y, classes=False)).tolist() == [odd]
