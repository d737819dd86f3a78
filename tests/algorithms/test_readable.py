"""A reader who follows the printed form gets the predictions of the model that ships."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from assay.algorithms.tables.base import Training
from assay.data.cells import Feature
from assay.problems import problem_named
from tests.samples import table_for


@pytest.fixture
def ship(solve):
    """The tables by file name, new rows as the tables read them, and the shipped predictions."""

    def ship(name, target, frame=None, new_city=False, **settings):
        frame = table_for(target) if frame is None else frame
        solved = solve(frame, target=target, algorithms=name, **{"trials": 1} | settings)
        assert solved.outcome.best == name
        found = [e for e in solved.outcome.exhibits if e.section == "explanation"]
        tables = {e.file: e for e in found if getattr(e, "file", None)}
        new = table_for(target, 150, seed=1).drop(columns=target)
        new.loc[:9, "city"] = "Rome" if new_city else "Oslo"
        rows = new.assign(gap=new.income.isna())
        if filled := re.search(r"income as ([\d.]+)\.", " ".join(e.caption for e in found)):
            rows = rows.fillna({"income": float(filled[1])})
        return {file: e.frame for file, e in tables.items()}, rows, solved.predict(new)

    return ship


def value(text, rows):
    """A printed term, formula or condition on each row."""
    text = re.sub(r"city = (\w+)", r"(city == '\1')", text)
    text = re.sub(r"city ≠ (\w+)", r"(city != '\1')", text)
    text = re.sub(r"city in \{(.*?)\}", lambda m: f"(city in {m[1].split(', ')})", text)
    words = {
        "(intercept)": "1",
        "any row": "True",
        "city is a new value": "(city == 'Rome')",
        "income is missing": "gap",
        "income is not missing": "not gap",
    }
    for word, code in (words | {"AND": "and", "≤": "<=", "×": "*", "−": "-", "^": "**"}).items():
        text = text.replace(word, code)
    code = compile(text, "form", "eval")
    return np.array([eval(code, {"exp": np.exp}, row) for row in rows.to_dict("records")], float)


def total(table, rows, column="coefficient"):
    return np.column_stack([value(term, rows) for term in table.term]) @ table[column].to_numpy()


@pytest.mark.parametrize("name", ["linear", "ridge", "elastic_net", "pcr", "pls", "stepwise"])
def test_coefficients_add_up_to_the_prediction(ship, name):
    tables, rows, shipped = ship(name, "spend", new_city=True)
    np.testing.assert_allclose(total(tables["coefficients.csv"], rows), shipped.prediction)


def test_the_coefficients_of_products_are_in_the_users_units():
    x = np.random.default_rng(0).normal([50, 4], [10, 2], (100, 2))
    y = 7 + 2 * x[:, 0] - 0.5 * x[:, 0] * x[:, 1] + 3 * x[:, 1] ** 2
    data = Training(x, y, features=[Feature("a", "a"), Feature("b", "b")])
    linear = problem_named("regression").algorithms()["linear"]
    (table,) = linear.readable(linear.fit({"products": True}, data), data)
    found = dict(zip(table.frame.term, table.frame.coefficient.round(6), strict=True))
    assert found == {"(intercept)": 7, "a": 2, "b": 0, "a × a": 0, "a × b": -0.5, "b × b": 3}


def test_vif_and_r_squared_agree_with_statsmodels(solve):
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    frame = table_for("spend").dropna().assign(income=lambda rows: rows.income + rows.age)
    exhibits = solve(frame, target="spend", algorithms="linear", trials=1).outcome.exhibits
    (table,) = (e for e in exhibits if e.title == "Coefficients")
    terms = table.frame[table.frame.vif.notna() | (table.frame.term == "(intercept)")]
    design = np.column_stack([value(term, frame) for term in terms.term])
    reference = OLS(frame.spend.to_numpy(), design).fit()
    np.testing.assert_allclose(terms.coefficient, reference.params)
    expected = [variance_inflation_factor(design, at) for at in range(1, 6)]
    np.testing.assert_allclose(terms.vif[1:], expected)
    assert f"R² is {reference.rsquared:.3f}" in table.caption


@pytest.mark.parametrize(("name", "trials"), [("glm", 1), ("ridge", 2)])
def test_the_factors_of_a_log_model_multiply_to_the_prediction(ship, name, trials):
    frame = table_for("spend").assign(spend=lambda rows: np.exp(rows.spend / 40))
    tables, rows, shipped = ship(name, "spend", frame, trials=trials)
    table = tables["coefficients.csv"].assign(logs=lambda table: np.log(table.factor))
    np.testing.assert_allclose(np.exp(total(table, rows, "logs")), shipped.prediction)


def test_the_curves_add_up_to_the_prediction(ship):
    frame = table_for("spend")
    frame["spend"] += 60 * np.tanh((frame.age - 40) / 5) + 90 / (1 + frame.visits)
    tables, rows, shipped = ship("nonlinear", "spend", frame)
    table = tables["curves.csv"]
    assert list(table.curve[1:3]) == ["logistic", "hyperbolic"]
    for at, name in enumerate(["age", "visits", "income"], 1):
        rows[name] = rows[name].clip(table["from"][at], table["to"][at])
    np.testing.assert_allclose(total(table, rows), shipped.prediction, atol=1e-2)


@pytest.mark.parametrize("target", ["churn", "tier"])
@pytest.mark.parametrize("name", ["logistic", "stepwise"])
def test_odds_ratios_multiply_to_the_odds(ship, name, target):
    tables, rows, shipped = ship(name, target, new_city=True)
    table = tables["coefficients.csv"].assign(logs=lambda table: np.log(table.odds_ratio))
    logs = {label: total(part, rows, "logs") for label, part in table.groupby("class")}
    expected = softmax(np.column_stack([np.zeros(len(rows)), *logs.values()]), axis=1)[:, 1:]
    np.testing.assert_allclose(expected, shipped[[f"probability_{k}" for k in logs]], atol=1e-5)


@pytest.mark.parametrize("target", ["churn", "tier"])
def test_discriminant_scores_give_the_probabilities(ship, target):
    tables, rows, shipped = ship("lda", target)
    table = tables["coefficients.csv"]
    scores = list(table.columns[1:])
    columns = [score.replace("score", "probability") for score in scores]
    expected = softmax(total(table, rows, scores), axis=1)
    np.testing.assert_allclose(expected, shipped[columns], atol=1e-5)


def test_stepwise_lists_whole_columns_in_order(ship):
    tables, _, _ = ship("stepwise", "spend")
    steps = tables["steps.csv"]
    assert (steps.added[0], set(steps.added[1:3])) == ("age", {"visits", "city"})
    assert steps.rmse.is_monotonic_decreasing


@pytest.mark.parametrize(
    ("name", "target", "file"),
    [
        ("cart", "spend", "tree_rules.csv"),
        ("cart", "tier", "tree_rules.csv"),
        ("id3", "churn", "tree_rules.csv"),
        ("c45", "tier", "tree_rules.csv"),
        ("cart_twoing", "tier", "tree_rules.csv"),
        ("rule_list", "churn", "rule_list.csv"),
        ("lookup_table", "spend", "lookup_table.csv"),
        ("lookup_table", "tier", "lookup_table.csv"),
    ],
)
def test_the_first_rule_that_matches_gives_the_prediction(ship, name, target, file):
    tables, rows, shipped = ship(name, target)
    table = tables[file]
    matches = np.column_stack([value(rule, rows) for rule in table["if"]])
    matched, columns = matches.any(axis=1), table.columns.intersection(shipped.columns)
    assert matched[~rows.gap].all()
    assert len(table) > 3
    expected = table[columns].to_numpy()[matches.argmax(axis=1)]
    np.testing.assert_allclose(expected[matched], shipped[columns][matched], atol=1e-5)


def test_support_confidence_and_lift_are_those_of_the_rows(ship):
    frame = table_for("churn").dropna().assign(gap=False)
    first = ship("rule_list", "churn", frame)[0]["rule_list.csv"].iloc[0]
    matched, right = value(first["if"], frame) > 0, (frame.churn == first.then).to_numpy()
    confidence = right[matched].mean()
    expected = (matched & right).mean(), confidence, confidence / right.mean()
    assert (first.support, first.confidence, first.lift) == pytest.approx(expected)


@pytest.mark.parametrize("target", ["spend", "churn"])
def test_fuzzy_rules_and_sets_give_the_prediction(ship, target):
    tables, rows, shipped = ship("anfis", target)
    degrees = {
        name: np.exp(-(((value(name.rsplit(" is ", 1)[0], rows) - centre) / width) ** 2) / 2)
        for name, centre, width in tables["fuzzy_sets.csv"].to_numpy()
    }
    rules = tables["fuzzy_rules.csv"]
    strengths = [np.prod([degrees[s] for s in rule.split(" AND ")], axis=0) for rule in rules["if"]]
    equations = [value(then.split(" = ", 1)[1], rows) for then in rules.then]
    mean = np.average(equations, axis=0, weights=strengths)
    if target == "spend":
        np.testing.assert_allclose(mean, shipped.prediction, atol=1e-2)
    else:
        np.testing.assert_allclose(1 / (1 + np.exp(-mean)), shipped.probability_yes, atol=1e-4)


def test_the_edges_name_the_columns_that_depend_on_each_other(ship):
    frame = table_for("churn").assign(income=lambda rows: rows.income + 10 * rows.visits)
    edges = ship("bayes_network", "churn", frame)[0]["edges.csv"]
    assert {edges["from"][0], edges.to[0]} == {"visits", "income"}
    assert list(edges.to[edges["from"] == "churn"][:1]) == ["age"]


def test_naive_bayes_shows_each_class_in_the_users_units(ship):
    table = ship("naive_bayes", "churn")[0]["likelihoods.csv"].set_index("term")
    expected = table_for("churn").groupby("churn").age.mean().add_prefix("given_")
    pd.testing.assert_series_equal(table.loc["age: mean"], expected, check_names=False)
