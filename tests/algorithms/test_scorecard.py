import re
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import xlogy
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from assay.configs.scorecard import applicants
from assay.errors import UsageError
from assay.estimators.coarse_classes import Terms, coarse_classes
from assay.estimators.scorecard import Scorecard, _separating
from assay.exhibits import Table


@pytest.fixture
def card(solve):
    def card(frame=None, **settings):
        frame = applicants() if frame is None else frame
        settings = {"special_codes": -999, "trials": 1} | settings
        solved = solve(frame, target="outcome", algorithms="scorecard", **settings)
        return solved, {e.file: e.frame for e in solved.outcome.exhibits if isinstance(e, Table)}

    return card


def looked_up(rows, value):
    """The row of a characteristic that a person would take, from the printed labels alone."""
    labels = rows.bin.tolist()
    if pd.isna(value) or isinstance(value, str):
        return rows.iloc[labels.index(value) if str(value) in labels else -1]
    if f"code {value:g}" in labels:
        return rows.iloc[labels.index(f"code {value:g}")]
    for at, label in enumerate(labels):
        low = re.match(r"(\S+) (to under|or more)", label)
        high = re.search(r"under (\S+)", label)
        if (not low or float(low[1]) <= value) and (not high or value < float(high[1])):
            return rows.iloc[at]
    raise AssertionError(value)


@pytest.mark.parametrize("fit", ["logistic", "linear_program"])
def test_the_printed_points_add_up_to_every_score_and_give_the_odds(card, fit):
    scale = {"base_score": 500, "base_odds": 10, "points_to_double_odds": 40}
    solved, tables = card(scorecard_fit=fit, **scale)
    points, new = tables["scorecard.csv"], applicants(150)
    new.loc[:3, "home"], new.loc[2:5, "age"] = "boat", np.nan
    predicted = solved.predict(new)
    parts = dict(list(points[1:].groupby("characteristic", sort=False)))
    for at, applicant in new.iterrows():
        earned = {name: looked_up(rows, applicant[name]).points for name, rows in parts.items()}
        assert points.points[0] + sum(earned.values()) == predicted.score[at]
        lost = {name: rows.points.max() - earned[name] for name, rows in parts.items()}
        reasons = predicted.loc[at, ["reason_1", "reason_2", "reason_3"]].dropna()
        worst = [loss for loss in sorted(lost.values())[::-1] if loss][:3]
        assert [lost[reason.partition(":")[0]] for reason in reasons] == worst
    odds = predicted.probability_repaid / predicted.probability_default
    np.testing.assert_allclose(odds, 10 * 2 ** ((predicted.score - 500) / 40))
    unseen = applicants(5000)[1000:]
    assert roc_auc_score(unseen.outcome == "repaid", solved.predict(unseen).score) > 0.76


def test_the_cut_off_table_counts_the_scores(card):
    solved, tables = card()
    frame = applicants()
    scores = solved.predict(frame).score
    for row in tables["score_cutoffs.csv"].itertuples():
        accepted = frame.outcome[scores >= row.cut_off]
        assert row.acceptance_rate == pytest.approx(len(accepted) / len(frame))
        assert row.bad_rate == pytest.approx((accepted == "default").mean())


def test_fixed_bins_and_special_codes(card):
    bins = {"AGE": [25, 40.5], "home": [["own", "rent"], ["mortgage"]]}
    _, tables = card(bins=bins, special_codes={"late_payments": [-999, -1]})
    points = tables["scorecard.csv"].set_index(["characteristic", "bin"]).sort_index()
    assert set(points.loc["age"].index) == {
        "under 25",
        "25 to under 40.5",
        "40.5 or more",
        "(missing)",
    }
    home, late = points.loc["home"].points, points.loc["late_payments"]
    assert home["own"] == home["rent"] != home["mortgage"]
    assert late.rows["code -999"] == (applicants().late_payments == -999).sum()
    assert late.points["code -999"] < late.points["code -1"] == 0


@pytest.mark.parametrize("bins", [{}, {"x": [-2, -1, 0, 1, 2]}])
def test_bins_follow_a_valley_unless_they_must_be_monotone(card, bins):
    random = np.random.default_rng(0)
    x = random.uniform(-2.5, 3.5, 1500).round(2)
    frame = pd.DataFrame({"x": x, "outcome": random.logistic(size=1500) < x**2 / 2 - 2.5})

    def steps(**settings):
        points = card(frame, bins=bins, special_codes=[], **settings)[1]["scorecard.csv"].points
        return set(np.sign(np.diff(points[1:-1]))) - {0}

    assert steps() == {1, -1}
    assert steps(monotone=True) == {-1}
    assert steps(monotone={"x": "falling"}) <= {1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bins": {"aeg": [30]}}, "Did you mean 'age'"),
        ({"bins": {"home": [["onw"]]}}, "Did you mean 'own'"),
        ({"monotone": {"home": "rising"}}, "read as a category"),
    ],
)
def test_settings_that_fit_no_column_are_refused(card, settings, message):
    with pytest.raises(UsageError, match=message):
        card(**settings)


@pytest.mark.parametrize("seed", range(3))
def test_the_bins_are_the_best_of_all_monotone_ones(seed):
    random = np.random.default_rng(seed)
    x = random.integers(8, size=400).astype(float)
    bad = (random.random(400) < 0.15 + x / 12).astype(float)

    def worth(cuts):
        parts = [bad[(low <= x) & (x < high)] for low, high in pairwise([0, *cuts, 8])]
        if min(map(len, parts)) < 60 or (np.diff([part.mean() for part in parts]) < 0).any():
            return -np.inf
        return sum(xlogy(p, p.mean()).sum() + xlogy(1 - p, 1 - p.mean()).sum() - 1 for p in parts)

    best = max((c for k in range(8) for c in combinations(range(1, 8), k)), key=worth)
    assert tuple(coarse_classes(x, bad, np.ones(400), Terms(trend="rising"), 60, 1).cuts) == best


def test_it_is_logistic_regression_on_the_weights_of_evidence():
    frame = applicants()
    x, y = frame[["age", "debt_ratio"]].to_numpy(), frame.outcome.to_numpy() == "default"
    card = Scorecard(penalty=0, smallest_share=0.15, smoothing=1e-9, points_to_double_odds=1e5).fit(
        x, y
    )
    shares = [pd.crosstab(places, y, normalize="columns").loc[places] for places in card.places(x)]
    evidence = np.column_stack([np.log(share[False] / share[True]) for share in shares])
    expected = LogisticRegression(C=1e9, tol=1e-8).fit(evidence, y).predict_proba(evidence)
    np.testing.assert_allclose(card.predict_proba(x), expected, atol=1e-4)


def test_the_dual_program_gives_the_weights_of_the_primal():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 3))
    good = (x @ [2, 1, -1] + random.normal(size=80) > -1).astype(int)
    signs, costs = 2 * good - 1, 40 / np.bincount(good)[good]
    margins = np.column_stack([signs[:, None] * x, signs, np.eye(80)])
    bounds = [(0, None)] * 3 + [(None, None)] + [(0, None)] * 80
    primal = linprog(np.r_[1, 1, 1, 0, costs], -margins, -np.ones(80), bounds=bounds).x
    np.testing.assert_allclose(_separating(x, good, np.ones(80), 2), primal[:3], atol=1e-6)


@pytest.mark.parametrize("method", ["logistic", "linear_program"])
def test_it_is_a_scikit_learn_estimator(method):
    results = check_estimator(Scorecard(method=method), on_skip=None, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []
