"""What every forecasting algorithm must do."""

import pickle

import numpy as np
import pytest

from assay.algorithms.base import Choice
from assay.algorithms.series.base import History, Shape
from assay.problems import problem_named
from assay.search.tuning import within

ALGORITHMS = problem_named("forecasting").algorithms()
SHAPE = Shape(series=1, length=64, horizon=6, seasons=(4,))
SEASONLESS = {"naive", "mean", "moving_average", "croston"}
STEPS = np.arange(70)
TRUTH = 100 + np.array([20, 5, -30, 5])[STEPS % 4]
VALUES = (TRUTH + np.random.default_rng(0).normal(0, 1, 70))[:64]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
every = pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)


def settings(algorithm):
    """Every start, and each option and bound of the space in turn."""
    starts = algorithm.starts(SHAPE)
    changes = [start.params for start in starts]
    for key, values in algorithm.space(SHAPE).items():
        options = values.options if isinstance(values, Choice) else (values.low, values.high)
        changes += [{key: option} for option in options]
    found = [{**starts[0].params, **change} for change in changes]
    return list({str(params): params for params in found}.values())


def forecast(algorithm, values, params=None):
    params = params or algorithm.starts(SHAPE)[0].params
    learned = pickle.loads(pickle.dumps(algorithm.learn([History(VALUES, 6, (4,))], params, 0)))
    return algorithm.forecasts([History(values, 6, (4,))], params, learned)[0]


def test_the_catalogue_is_complete():
    names = "naive seasonal_naive mean moving_average ets theta ces trend decomposition ar ma arma"
    assert set(ALGORITHMS) == {*names.split(), "arima", "croston", "lag_boosting"}


@every
def test_every_setting_forecasts_a_seasonal_series(algorithm):
    for params in settings(algorithm):
        assert within(algorithm.space(SHAPE), params)
        assert algorithm.cost(SHAPE, params) > 0
        found = forecast(algorithm, VALUES, params)
        limit = 45 if algorithm.name in SEASONLESS else 4
        assert np.abs(found.mean - TRUTH[64:]).max() < limit, params
        errors = VALUES[-len(found.fitted) :] - found.fitted
        assert np.nanmedian(np.abs(errors)) < limit, params
        assert found.growth.shape == (6,) and found.growth.min() > 0.999 and found.form


@every
@pytest.mark.parametrize("unit", [1e-8, 1e9])
def test_the_unit_does_not_matter(algorithm, unit):
    plain, scaled = (forecast(algorithm, VALUES * each).mean for each in (1, unit))
    assert scaled / unit == pytest.approx(plain, rel=2e-3)


@every
def test_a_constant_stays_constant_and_a_short_series_is_passed_on(algorithm):
    assert forecast(algorithm, np.full(30, 7.0)).mean == pytest.approx(7, rel=1e-3)
    assert (forecast(algorithm, VALUES[:3]) is None) == (algorithm.fewest > 3)
