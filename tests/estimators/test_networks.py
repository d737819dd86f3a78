"""The curves and the small networks."""

import itertools

import numpy as np
import pytest
from scipy.optimize import approx_fprime, curve_fit
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from assay.estimators.anfis import AnfisRegressor
from assay.estimators.base import with_ones
from assay.estimators.curves import CurveRegressor
from assay.estimators.gmdh import GmdhRegressor
from assay.estimators.hopfield import HopfieldClassifier
from assay.estimators.layers import GaussianUnits, Memberships
from assay.estimators.marquardt import MarquardtClassifier, MarquardtRegressor


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_each_input_gets_the_family_that_made_it(random):
    x = random.uniform(1, 10, (600, 5))
    a, b, c, d, e = x.T
    y = 9 * np.exp(-0.7 * a) + 0.05 * b**2.5 + 20 / (c + 3) + 4 * expit(2 * (d - 6)) + e
    model = CurveRegressor().fit(x, y + random.normal(0, 0.003, 600))
    families = [curve.family for curve in model.curves_]
    assert families == ["exponential", "power", "hyperbolic", "logistic", "line"]
    assert model.curves_[1].shape[0] == pytest.approx(2.5, abs=0.01)


def test_a_curve_has_the_parameters_that_scipy_finds(random):
    x = random.uniform(0, 5, 200)
    y = 2 + 7 * np.exp(-0.9 * x) + random.normal(0, 0.2, 200)
    expected = curve_fit(lambda x, a, b, c: a + b * np.exp(c * x), x, y, (1, 1, -1))[0]
    model = CurveRegressor(["exponential"]).fit(x[:, None], y)
    assert model.curves_[0].shape[0] / np.ptp(x) == pytest.approx(expected[2], rel=2e-3)
    assert model.predict([[1e9]]) == model.predict([[x.max()]])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_marquardt_steps_reach_an_exact_fit_while_gradient_steps_are_far_off(random):
    x = random.normal(size=(300, 2))
    y = np.tanh(x @ [1.5, -1]) - 2 * np.tanh(x @ [0.5, 1] + 0.5)
    ours = MarquardtRegressor(hidden=4, decay=1e-9, iterations=40).fit(x, y)
    theirs = MLPRegressor(
        hidden_layer_sizes=4, activation="tanh", solver="lbfgs", max_iter=40, random_state=0
    ).fit(x, y)
    assert 1 - ours.score(x, y) < 1e-8 < 1 - theirs.score(x, y)


def test_the_gradient_for_several_classes_is_that_of_the_loss(random):
    x, y = random.normal(size=(40, 2)), np.arange(40) % 3
    model, point = MarquardtClassifier(hidden=2, iterations=1).fit(x, y), random.normal(size=15)
    data = with_ones(x), np.eye(3)[y]
    expected = approx_fprime(point, model._loss, 1e-7, *data)
    np.testing.assert_allclose(model._derivatives(point, *data)[0], expected, atol=1e-4)


def test_gaussian_units_sit_on_the_clusters_with_widths_from_their_neighbours():
    units = GaussianUnits(3, overlap=1).fit(np.repeat([[0.0], [1], [5]], 10, axis=0))
    order = np.argsort(units.centres_[:, 0])
    squared_widths = np.array([1 + 25, 1 + 16, 16 + 25]) / 2
    expected = np.exp(-np.array([1, 0, 16]) / (2 * squared_widths))
    np.testing.assert_allclose(units.transform([[1]])[0, order], expected)


def test_a_value_between_two_peaks_belongs_to_both_sets():
    x = np.column_stack([np.repeat([0, 10, 50], 10), np.arange(30) % 2])
    degrees = Memberships(3, crisp=[1]).fit(x).transform([[20, 1], [-5, 0]])
    np.testing.assert_allclose(degrees, [[1, 0, 0.75, 0.25], [0, 1, 0, 0]])


def test_anfis_moves_its_sets_to_where_one_equation_gives_way_to_another(random):
    x = random.uniform(0, 10, (500, 2))
    gate = expit(2 * (x[:, 0] - 7))
    y = gate * (20 + 3 * x[:, 1]) + (1 - gate) * -x[:, 1]
    fixed, tuned = (AnfisRegressor(1, 2, 1e-4, epochs).fit(x, y) for epochs in (0, 60))
    assert 1 - tuned.score(x, y) < 1e-3 < 1e-2 < 1 - fixed.score(x, y)
    slopes = tuned.consequents_[:, 2, 0] / x[:, 1].std()
    np.testing.assert_allclose(slopes, [-1, 3], atol=0.1)


def test_gmdh_grows_layers_for_a_quartic_and_stops_on_noise(random):
    x = random.uniform(-1, 1, (1500, 5))
    y = (x[:, 0] * x[:, 1] + 1) * (x[:, 2] + 1.2) ** 2
    quadratic = make_pipeline(PolynomialFeatures(), LinearRegression()).fit(x, y)
    model = GmdhRegressor().fit(x, y)
    assert 1 - model.score(x, y) < (1 - quadratic.score(x, y)) / 3
    assert len(GmdhRegressor().fit(x, random.normal(size=1500)).networks_[0]) < 4


def test_a_gmdh_unit_is_the_least_squares_quadratic_of_its_pair(random):
    x = random.normal(size=(200, 4))
    y = 3 + x[:, 1] * x[:, 3] - x[:, 3] ** 2 + 2 * x[:, 1]
    model = GmdhRegressor(layers=1).fit(x, y)
    assert model.networks_[0][0].pairs[:, 0].tolist() == [1, 3]
    np.testing.assert_allclose(model.predict(x), y, atol=1e-3)


def test_hopfield_restores_a_damaged_pattern_and_so_ignores_a_mislabelled_row(random):
    patterns, y = random.choice([-1.0, 1], (3, 60)), np.arange(150) % 3
    x = patterns[y] * random.choice([1, -1], (150, 60), p=[0.88, 0.12])
    labels = np.append(1, y[1:])
    model = HopfieldClassifier(patterns=1).fit(x, labels)
    np.testing.assert_array_equal(
        model.recall(x[:, model.columns_]), patterns[y][:, model.columns_]
    )
    assert model.predict(x).tolist() == y.tolist()
    assert KNeighborsClassifier(1).fit(x, labels).predict(x[:1]) == 1


def test_recall_never_raises_the_energy(random):
    x = random.normal(size=(200, 2))
    model = HopfieldClassifier(units=10).fit(x, x.sum(axis=1) > 0)
    states = np.array(list(itertools.product([-1.0, 1], repeat=10)))
    before, after = (-(s @ model.weights_ * s).sum(axis=1) for s in (states, model.recall(states)))
    assert (after <= before + 1e-9).all()
    assert len(np.unique(model.recall(states), axis=0)) < 50
