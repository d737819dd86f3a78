"""What a table's model learns, says and leaves out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import median_absolute_error

from assay.errors import DataError, UsageError
from assay.metrics import custom
from assay.problems.tables.model import BATCH
from assay.problems.tables.refitting import Refits
from assay.search.budget import Budget
from tests.samples import table_for
from tests.solving import InlineWorkers

RIDGE = {"algorithms": "ridge", "trials": 1, "target": "spend"}
LOGISTIC = {"algorithms": "logistic", "trials": 1, "target": "churn"}


def exhibit(solved, title):
    return next(each for each in solved.outcome.exhibits if each.title == title)


def test_many_rows_get_the_answers_that_they_get_a_few_at_a_time(solve):
    frame = table_for("churn", 300)
    solved = solve(frame, target="churn", algorithms="lightgbm,gaussian_process,knn", trials=3)
    rows = np.random.default_rng(0).integers(len(frame), size=2 * BATCH + 1)
    many = solved.predict(frame.iloc[rows]).probability_yes
    np.testing.assert_allclose(many, solved.predict(frame).probability_yes[rows], atol=1e-6)


def test_the_blend_wins_when_models_err_differently(solve):
    frame = table_for("spend", 1500)
    frame["spend"] += 50 * ((frame.age > 50) ^ (frame.city == "Oslo")) + 3 * frame.income.fillna(50)
    settings = {"target": "spend", "algorithms": "ridge,cart", "trials": 2}
    blended, single = solve(frame, **settings), solve(frame, blend=False, **settings)
    assert (blended.outcome.best, len(single.outcome.recipe)) == ("blend", 1)
    assert blended.outcome.metrics["rmse"] < single.outcome.metrics["rmse"]


def test_a_new_category_is_counted_and_changes_no_other_row(solve):
    frame = table_for("spend")
    model = solve(frame, **RIDGE).outcome.model
    batch = frame[:5].assign(city=["Rome", "Rome", *frame.city[2:5]])
    scored = model.score(batch)
    assert scored.notices == {"had a new category in 'city'": 2}
    np.testing.assert_allclose(scored.frame[2:], model.score(frame).frame[2:5])


def test_column_order_and_extras_do_not_matter_and_a_missing_one_is_named(solve):
    frame = table_for("spend")
    solved = solve(frame, **RIDGE)
    shuffled = frame[frame.columns[::-1]].assign(extra=1)
    pd.testing.assert_frame_equal(solved.predict(shuffled), solved.predict(frame))
    with pytest.raises(DataError, match="'age'"):
        solved.predict(frame.drop(columns="age"))


def test_odd_names_work_and_are_shown_as_typed(solve):
    names = {"age": 'âge, "net" [a]', "city": "ci{ty}:<b>"}
    frame = table_for("spend").rename(columns=names)
    solved = solve(frame, **RIDGE | {"algorithms": "lightgbm"})
    assert exhibit(solved, "Importance of each column").frame.column.iloc[0] == names["age"]


@pytest.mark.parametrize(
    "labels", [("True", "False"), ("-1", "1"), ("01", "1"), ("None", "NA"), ("1.0", "2.50")]
)
def test_labels_come_back_as_typed(solve, labels):
    frame = table_for("churn")
    frame["churn"] = frame.churn.map(dict(zip(["yes", "no"], labels, strict=True)))
    predicted = solve(frame, problem="classification", **LOGISTIC).predict(frame)
    assert set(predicted.columns[1:]) == {f"probability_{label}" for label in labels}
    assert (predicted.prediction.astype(str) == frame.churn).mean() > 0.8


def test_shuffled_labels_score_at_chance(solve):
    random = np.random.default_rng(0)
    frame = table_for("churn", 2000).assign(shop=random.integers(700, size=2000).astype(str))
    frame = frame.assign(shop="s" + frame.shop, churn=random.permutation(frame.churn))
    solved = solve(frame, target="churn", metric="auc", algorithms="logistic,lightgbm", trials=3)
    assert solved.findings.leaderboard[0].score < 0.56
    assert solved.outcome.metrics["auc"] < 0.58
    assert "cannot be told from the baseline" in solved.notes


def test_many_levels_dates_and_text_all_carry_signal(solve):
    random = np.random.default_rng(0)
    shop, day, mood = (random.integers(top, size=1500) for top in (100, 700, 2))
    words = np.array(["table", "chair", "lamp", "sofa", "rug", "desk", "shelf", "bed"])
    frame = pd.DataFrame(
        {
            "shop": [f"s{number}" for number in shop],
            "day": pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D"),
            "review": [
                f"the {' and '.join(random.choice(words, 3))} were {['awful', 'superb'][k]}"
                for k in mood
            ],
            "spend": random.normal(size=100)[shop] + 2 * (day % 7 > 4) + 2 * mood,
        }
    )
    assert solve(frame, **RIDGE | {"algorithms": "gam"}).outcome.metrics["r2"] > 0.85


def test_the_outlier_filter_stays_only_if_it_helps_and_never_touches_the_holdout(solve):
    frame = table_for("spend", 600)
    settings = RIDGE | {"trials": 2, "metric": "mae"}
    frame.loc[::25, "spend"] *= -30
    helped = solve(frame, **settings)
    assert "outliers from the training rows helped" in helped.notes
    assert helped.outcome.outputs["holdout.csv"].actual.min() < -1000
    assert (
        helped.outcome.metrics["mae"]
        < solve(frame, outlier_filter=False, **settings).outcome.metrics["mae"]
    )
    frame = table_for("spend", 600)
    frame.loc[::40, ["visits", "spend"]] += [200, 300]
    hurt = solve(frame, **settings | {"trials": 3})
    assert any(trial.params.get("outlier_filter") for trial in hurt.findings.trials)
    assert "outliers" not in hurt.notes


def test_em_imputation_is_searched_and_wins_where_inputs_are_related(solve):
    random = np.random.default_rng(0)
    hidden = random.normal(size=600)
    frame = pd.DataFrame(hidden[:, None] + random.normal(0, 0.3, (600, 3)))
    frame = frame.mask(random.random((600, 3)) < 0.35).assign(spend=hidden)
    solved = solve(frame, outlier_filter=False, **RIDGE | {"trials": 2})
    assert solved.outcome.recipe[0].params["imputation"] == "em"


@pytest.mark.parametrize(
    ("target", "disguise"),
    [
        ("churn", lambda y: y.map({"yes": "left", "no": "stayed"})),
        ("churn", lambda y: (y == "yes") * np.linspace(1, 90, len(y))),
        ("churn", lambda y: pd.Series(np.linspace(1.5, 9, len(y))).where(y == "yes")),
        ("tier", lambda y: y.map({"low": 7, "mid": 2, "high": 4})),
        ("spend", lambda y: y * 1.19),
        ("spend", np.log),
    ],
)
def test_a_disguised_target_is_left_out_unless_it_is_kept(solve, target, disguise):
    frame = table_for(target).assign(leak=lambda rows: disguise(rows[target]))
    settings = {"target": target, "algorithms": "cart", "trials": 1}
    assert list(solve(frame, **settings).job.excluded) == ["leak"]
    assert not solve(frame, keep="leak", **settings).job.excluded


def test_a_strong_column_is_flagged_but_used(solve):
    frame = table_for("spend").assign(quote=lambda rows: rows.spend + np.tile([-3, 3], 200))
    solved = solve(frame, **RIDGE)
    assert not solved.job.excluded
    assert "'quote' alone almost determines the target" in solved.notes


def test_row_numbers_identifiers_and_constants_are_left_out(solve):
    frame = table_for("churn").sort_values("churn")
    frame = frame.assign(n=range(400), key=[f"K{n * 7919:08x}" for n in range(400)], shop="main")
    solved = solve(frame, exclude="income", **LOGISTIC)
    assert set(solved.job.excluded) == {"n", "key", "shop", "income"}
    assert list(solved.predict(frame))[:3] == ["n", "key", "prediction"]


def test_the_threshold_of_a_rare_class_is_tuned_and_used_everywhere(solve):
    frame = table_for("spend", 4000)
    chance = 0.3 * (frame.pop("spend") > 125)
    frame["churn"] = np.where(np.random.default_rng(1).random(4000) < chance, "yes", "no")
    solved = solve(frame, **LOGISTIC)
    threshold, held = solved.outcome.model.target.threshold, solved.outcome.outputs["holdout.csv"]
    assert threshold < 0.3
    assert solved.outcome.metrics["kappa"] > 0.15
    assert solved.outcome.metrics["accuracy"] == pytest.approx(
        (held.actual == held.prediction).mean()
    )
    for predicted in (held, solved.predict(frame)):
        assert ((predicted.probability_yes >= threshold) == (predicted.prediction == "yes")).all()


def test_costs_set_the_threshold(solve):
    solved = solve(table_for("churn"), costs={"false_positive": 1, "false_negative": 4}, **LOGISTIC)
    held = solved.outcome.outputs["holdout.csv"]
    cost = (held.actual != held.prediction) * np.where(held.actual == "yes", 4, 1)
    assert solved.outcome.model.target.threshold == 0.2
    assert solved.outcome.metrics["cost"] == pytest.approx(cost.mean())
    cut_offs = exhibit(solved, "Cut-offs").frame
    assert cut_offs.bad_rate.iloc[-1] == pytest.approx((held.actual == "yes").mean())
    assert cut_offs.bad_rate.iloc[3] == 0


def test_the_positive_class_is_the_rarer_unless_it_is_named(solve):
    frame = table_for("churn")
    assert "positive class is 'yes'" in solve(frame, **LOGISTIC).notes
    assert "positive class is 'no'" in solve(frame, positive="NO", **LOGISTIC).notes
    with pytest.raises(UsageError, match="Did you mean 'yes'"):
        solve(frame, positive="yess", **LOGISTIC)


def test_ordered_classes_add_weighted_kappa(solve):
    settings = LOGISTIC | {"target": "tier"}
    metrics = solve(table_for("tier"), classes="low,mid,high", **settings).outcome.metrics
    assert metrics["weighted_kappa"] > metrics["kappa"]
    assert "weighted_kappa" not in solve(table_for("tier"), **settings).outcome.metrics


@pytest.mark.parametrize("algorithm", ["ridge", "lightgbm", "knn", "mlp"])
def test_weights_decide_between_rows_that_disagree(solve, algorithm):
    x = np.random.default_rng(0).uniform(1, 2, 400)
    frame = pd.DataFrame({"x": x, "spend": x * np.tile([10, -10], 200), "w": np.tile([99, 1], 200)})
    solved = solve(frame, weight="w", **RIDGE | {"algorithms": algorithm})
    predicted = solved.predict(pd.DataFrame({"x": [1.2, 1.5, 1.8]})).prediction
    assert predicted.mean() == pytest.approx(14.7, abs=1.5)


def test_intervals_cover_and_widen_where_the_noise_does(solve):
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, 8000)
    frame = pd.DataFrame({"x": x, "spend": 3 * x + x * random.normal(size=8000)})
    solved = solve(frame[:4000], **RIDGE)
    new, said = frame[4000:], solved.predict(frame[4000:])
    for level in (80, 95):
        inside = new.spend.between(said[f"lower_{level}"], said[f"upper_{level}"])
        assert inside[new.x < 4].mean() == pytest.approx(level / 100, abs=0.04)
        assert inside[new.x > 7].mean() == pytest.approx(level / 100, abs=0.04)
        assert solved.outcome.metrics[f"coverage_{level}"] == pytest.approx(level / 100, abs=0.04)


def test_importance_and_dependence_recover_the_truth(solve):
    solved = solve(table_for("spend", 2000), **RIDGE)
    importance = exhibit(solved, "Importance of each column").frame
    assert list(importance.column[[0, 3]]) == ["age", "income"]
    (line,) = exhibit(solved, "Effect of age").layers
    assert np.polyfit(line.x, line.y, 1)[0] == pytest.approx(1, abs=0.05)
    (bars,) = exhibit(solved, "Effect of city").layers
    effects = dict(zip(bars.names, bars.values, strict=True))
    assert effects["Lima"] - effects["Oslo"] == pytest.approx(14.4, abs=1.5)


def test_a_registered_metric_chooses_and_is_reported(solve, monkeypatch):
    metric = custom.CustomMetric("medae", "regression", median_absolute_error)
    monkeypatch.setitem(custom.registered, ("regression", "medae"), metric)
    outcome = solve(table_for("spend"), metric="medae", **RIDGE).outcome
    expected = outcome.outputs["holdout.csv"].absolute_error.median()
    assert outcome.metrics["medae"] == pytest.approx(expected)


@pytest.mark.parametrize("rows", [60, 600])
def test_a_duel_uses_only_rows_that_the_champion_has_not_seen(solve, rows):
    frame = table_for("churn", rows + 40)
    champion = solve(frame[:rows], **LOGISTIC).outcome.scored_model
    # A changed column reshuffles the holdout, and the other class has become the positive one.
    today = solve(frame.assign(export="second"), positive="no", **LOGISTIC)
    duel = today.job.duel(champion, today.outcome.scored_model)
    every = np.arange(len(duel.groups))
    assert 0 < len(every) < 0.45 * len(today.job.table.scored_rows)
    assert duel.champion(every) == pytest.approx(duel.challenger(every), abs=0.15)


def test_trees_get_the_telling_numbers_of_a_wide_table_and_learn_that_inside_folds(solve):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 900)).round(3)).add_prefix("x")
    noise, options = random.normal(size=400), {"target": "y", "algorithms": "lightgbm", "trials": 1}
    solved = solve(frame.assign(y=3 * frame.x850.abs() + noise), **options)
    used = [feature.name for feature in solved.outcome.model.members[0][1].encoder.features]
    assert len(used) == 400 and "x850" in used
    assert solved.outcome.metrics["r2"] > 0.5
    scores = {
        e.algorithm: e.score for e in solve(frame.assign(y=noise), **options).findings.leaderboard
    }
    assert scores["lightgbm"] > 0.97 * scores["baseline"]


def test_heavy_members_are_refitted_before_light_ones_and_extra_seeds_last(solve, monkeypatch):
    solved = solve(table_for("spend", 300), target="spend", algorithms="lightgbm,mlp", trials=2)
    trials, order = {trial.algorithm: trial for trial in solved.findings.trials}, []
    monkeypatch.setattr(
        "assay.problems.tables.fitting.TableWork.refit",
        lambda work, learner, params, lessons, repeat, *_: order.append((learner.name, repeat)),
    )
    workers = InlineWorkers()
    workers.share(solved.job.workload)
    weights = {trials["mlp"]: 0.05, trials["lightgbm"]: 0.3, trials["baseline"]: 0.65}
    Refits(solved.job.table, weights).start(workers, Budget(None))
    assert order == [("lightgbm", 0), ("baseline", 0), ("mlp", 0), ("lightgbm", 1)]
