"""Families that a library fits, against references that do not use that library."""

import itertools

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from assay.algorithms.tables.base import Shape, Training
from assay.data.cells import Feature
from assay.problems import problem_named


@pytest.fixture
def x():
    random = np.random.default_rng(0)
    return random.normal(size=(300, 4)) @ random.normal(size=(4, 4)) * [1, 10, 0.1, 3] + 5


@pytest.fixture
def noise():
    return np.random.default_rng(1).normal(size=300)


def standard(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def fit(name, x, y, **params):
    labels = [str(k) for k in np.unique(y)] if y.dtype == int else []
    learner = problem_named("classification" if labels else "regression").algorithms()[name]
    shape = Shape(len(y), x.shape[1], 0, x.shape[1], len(labels))
    features = [Feature(f"x{at}", f"x{at}") for at in range(x.shape[1])]
    data = Training(x, y, features=features, labels=labels)
    return learner.fit({**learner.starts(shape)[0].params, **params}, data)


def least_squares(inputs, y):
    return y.mean() + inputs @ np.linalg.lstsq(inputs, y - y.mean())[0]


def test_elastic_net_meets_its_conditions_of_optimality_in_any_units(x, noise):
    y = 1000 * (x[:, 0] + noise)
    coef = fit("elastic_net", x, y, alpha=0.2, l1_ratio=0.7)[-1].coef_ / y.std()
    pull = standard(x).T @ (standard(y) - standard(x) @ coef) / len(y) - 0.2 * 0.3 * coef
    assert 0 < np.count_nonzero(coef) < 4
    np.testing.assert_allclose(pull[coef != 0], 0.14 * np.sign(coef[coef != 0]), atol=2e-3)
    assert (abs(pull[coef == 0]) <= 0.14).all()


@pytest.mark.parametrize("classes", [0, 3])
def test_a_forests_trees_answer_as_the_forest_does(classes, x, noise):
    y = x[:, 0] + noise
    y = np.digitize(y, np.quantile(y, [0.3, 0.7])) if classes else y
    ours = fit("random_forest", x, y, trees=40, features=0.5, leaf=3)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(40, max_features=0.5, min_samples_leaf=3, random_state=0).fit(x, y)
    method = "predict_proba" if classes else "predict"
    np.testing.assert_allclose(getattr(ours, method)(x + 0.1), getattr(forest, method)(x + 0.1))


def test_pcr_is_least_squares_on_the_leading_singular_vectors(x, noise):
    y, leading = x[:, 0] + noise, np.linalg.svd(standard(x))[0][:, :2]
    np.testing.assert_allclose(fit("pcr", x, y, components=2).predict(x), least_squares(leading, y))


def test_pls_is_least_squares_in_the_krylov_space(x, noise):
    y, z = x[:, 0] + noise, standard(x)
    krylov = z @ np.column_stack([z.T @ y, z.T @ z @ z.T @ y])
    np.testing.assert_allclose(fit("pls", x, y, components=2).predict(x), least_squares(krylov, y))


@pytest.mark.parametrize("name", ["pcr", "pls"])
def test_components_stop_at_the_rank_of_the_inputs(name, x, noise):
    y, twice = x[:, 0] + noise, np.hstack([x, x])
    predicted = fit(name, twice, y, components=8).predict(twice)
    np.testing.assert_allclose(predicted, least_squares(standard(x), y), atol=1e-8)


@pytest.mark.parametrize(("family", "power"), [("poisson", 1), ("tweedie", 1.5), ("gamma", 2)])
def test_glm_agrees_with_statsmodels_on_a_target_in_tiny_units(family, power, x, noise):
    from statsmodels.genmod.families import Tweedie
    from statsmodels.genmod.generalized_linear_model import GLM

    y = np.exp(0.5 * standard(x)[:, 0] + 0.3 * noise)
    expected = GLM(y, np.column_stack([np.ones(300), x]), Tweedie(var_power=power)).fit().mu
    model = fit("glm", x, 1e-6 * y, family=family, alpha=1e-9)
    np.testing.assert_allclose(model.predict(x), 1e-6 * expected, rtol=5e-3)


def test_one_far_input_does_not_blow_up_a_glm(x, noise):
    y = np.exp(0.5 * standard(x)[:, 0] + 0.3 * noise)
    assert fit("glm", x, y).predict(x[:1] + np.array([1e6, 0, 0, 0])) == pytest.approx(2 * y.max())


def test_glm_declines_a_negative_target():
    glm = problem_named("regression").algorithms()["glm"]
    assert "never negative" in glm.declines(Shape(100, 3, 0, 3, 0, lowest=-1))


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_discriminants_are_bayes_rule_on_normal_classes(name, x, noise):
    y = np.digitize(standard(x)[:, 0] + noise, [-1, 0.5])
    parts, priors = [x[y == k] for k in range(3)], np.bincount(y) / len(y)
    spreads = [np.cov(part.T, bias=True) for part in parts]
    if name == "lda":
        spreads = [np.average(spreads, axis=0, weights=priors)] * 3
    normals = map(multivariate_normal, [part.mean(axis=0) for part in parts], spreads)
    expected = softmax(np.transpose([n.logpdf(x) for n in normals]) + np.log(priors), axis=1)
    np.testing.assert_allclose(fit(name, x, y, shrinkage=0).predict_proba(x), expected, atol=1e-7)


@pytest.mark.parametrize("name", ["lda", "qda", "stepwise"])
def test_a_class_of_one_row_is_learned(name, x):
    y = np.append(2, x[1:, 0] > 5)
    assert fit(name, x, y).predict_proba(x).shape == (300, 3)


def test_floating_and_backward_selection_drop_the_decoy_that_forward_takes_first():
    a, b, c, blur, noise = np.random.default_rng(0).normal(size=(5, 2000))
    x = np.column_stack([a, b, c, a + b + c + blur])
    y = a + b + c + 0.01 * noise
    forward = fit("stepwise", x, y)
    assert forward.steps[0].columns == ["x3"]
    assert forward.inputs == [0, 1, 2, 3]
    for settings in {"floating": True}, {"direction": "backward"}:
        assert fit("stepwise", x, y, **settings).inputs == [0, 1, 2]


@pytest.mark.parametrize("name", ["perceptron", "mlp"])
def test_the_majority_of_three_is_learned(name):
    x = np.array(list(itertools.product([0.0, 1], repeat=3)))
    y = (x.sum(axis=1) >= 2).astype(int)
    model = fit(name, x, y)
    found = model.predict(x) if name == "perceptron" else model.predict_proba(x).argmax(axis=1)
    assert found.tolist() == y.tolist()
