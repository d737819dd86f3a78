"""Each forecasting algorithm against another library, a simulation or a value worked by hand."""

import numpy as np
import pytest
from scipy.signal import lfilter
from statsforecast import models
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from assay.algorithms.series.arima import airline, searched
from assay.algorithms.series.base import History, Shape
from assay.problems import problem_named

ALGORITHMS = problem_named("forecasting").algorithms()
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")


def forecast(name, values, horizon=4, seasons=(1,), extra=None, **params):
    algorithm = ALGORITHMS[name]
    params = {**algorithm.starts(Shape(1, len(values), horizon, seasons))[0].params, **params}
    history = History(np.asarray(values, float), horizon, seasons, **extra or {})
    return algorithm.forecasts([history], params, algorithm.learn([history], params, 0))[0]


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


@pytest.mark.parametrize(
    ("name", "params", "expected"),
    [
        ("naive", {}, [12, 12, 12, 12]),
        ("naive", {"drift": True}, [14, 16, 18, 20]),
        ("seasonal_naive", {}, [5, 7, 12, 5]),
        ("mean", {}, [6, 6, 6, 6]),
        ("moving_average", {"window": 3}, [8, 8, 8, 8]),
    ],
)
def test_the_simple_methods_by_hand(name, params, expected):
    found = forecast(name, [2, 4, 6, 5, 7, 12], seasons=(3,), **params)
    assert found.mean == pytest.approx(expected)


@pytest.mark.parametrize(
    ("curve", "params"),
    [
        (lambda t: 3 - 2 * t, {}),
        (lambda t: 5 + t - 0.3 * t**2, {"degree": 2}),
        (lambda t: 2 * 1.1**t, {"log": True}),
    ],
)
def test_a_trend_continues_its_curve(curve, params):
    path = curve(np.arange(24.0))
    assert forecast("trend", path[:20], **params).mean == pytest.approx(path[20:])


@pytest.mark.parametrize(("trend", "slope"), [("none", 0), ("linear", 1), ("damped", 1)])
def test_ets_agrees_with_statsmodels(trend, slope):
    drift = lfilter([0.4], [1, -0.9], noise(150, 2))
    values = 200 + np.cumsum(0.5 * noise(150) + slope * drift) + noise(150, 1)
    model = ExponentialSmoothing(values, "add" if slope else None, trend == "damped")
    expected = model.fit().forecast(4)
    assert forecast("ets", values, trend=trend).mean == pytest.approx(expected, abs=0.6)


def test_holt_winters_agrees_with_statsmodels():
    values = 50 + np.arange(80) + np.tile([9, -3, -10, 4], 20) + noise(80)
    model = ExponentialSmoothing(values, "add", seasonal="add", seasonal_periods=4)
    found = forecast("ets", values, seasons=(4,), season="smooth")
    assert found.mean == pytest.approx(model.fit().forecast(4), abs=0.5)
    assert found.form.startswith("ETS(A,A,A)")


def test_theta_agrees_with_statsmodels():
    values = 100 + np.cumsum(0.8 + noise(100)) + noise(100, 1)
    expected = ThetaModel(values, deseasonalize=False).fit().forecast(8).to_numpy()
    assert forecast("theta", values, 8, variant="standard").mean == pytest.approx(expected, abs=0.3)


def test_ces_agrees_with_statsforecast_and_follows_growth():
    truth = 100 * 1.02 ** np.arange(64)
    values = truth[:60] + noise(60)
    found = forecast("ces", values).mean
    assert found == pytest.approx(models.AutoCES().forecast(values, 4)["mean"], rel=1e-3)
    assert found == pytest.approx(truth[60:], rel=0.015)


def test_ar_agrees_with_least_squares():
    values = 10 + lfilter([1], [1, -0.6, 0.3], noise(900))
    found = forecast("ar", values, criterion="bic")
    expected = AutoReg(values, 2).fit().get_prediction(900, 903)
    assert found.form.startswith("AR(2)")
    assert found.mean == pytest.approx(expected.predicted_mean, abs=0.02)
    assert found.growth == pytest.approx(expected.se_mean / expected.se_mean[0], abs=0.01)


@pytest.mark.parametrize(
    ("name", "order", "ar", "ma"),
    [("ma", (0, 0, 1), 0, 0.7), ("arma", (1, 0, 1), 0.7, 0.5), ("arima", (1, 1, 0), 0.6, 0)],
)
def test_the_arima_family_finds_the_order_and_agrees_with_statsmodels(name, order, ar, ma):
    values = lfilter([1, ma], [1, -ar], noise(400))
    values = 100 + (np.cumsum(values) if order[1] else values)
    found = forecast(name, values, criterion="bic")
    expected = ARIMA(values, order=order).fit().get_forecast(4)
    assert found.form.startswith("ARIMA({},{},{})".format(*order))
    assert found.mean == pytest.approx(expected.predicted_mean, abs=0.1)
    assert found.growth == pytest.approx(expected.se_mean / expected.se_mean[0], rel=0.02)


def test_simulated_arma_coefficients_are_recovered():
    values = lfilter([1, 0.4], [1, -0.7], noise(2000))
    found = searched(values, "bic", stationary=True)["coef"]
    assert (found["ar1"], found["ma1"]) == pytest.approx((0.7, 0.4), abs=0.05)


def test_simulated_airline_coefficients_are_recovered():
    def lags(ordinary, seasonal):
        return np.convolve([1, ordinary], [1, *[0] * 11, seasonal])

    values = lfilter(lags(-0.4, -0.56), lags(-1, -1), noise(900))
    found = airline(values, 12)["coef"]
    assert (found["ma1"], found["sma1"]) == pytest.approx((-0.4, -0.56), abs=0.07)
    exact = ARIMA(values[-100:], order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit().params
    assert list(airline(values[-100:], 12)["coef"].values()) == pytest.approx(exact[:2], abs=0.005)


@pytest.mark.parametrize("season", ["airline", "search"])
def test_seasonal_arimax(season):
    known = np.append(noise(60, 1) > 0.8, [0, 1, 0, 1]).astype(float)
    truth = 100 + np.arange(64) + np.tile([9, -3, -10, 4], 16) + 15 * known
    extra = {"known": known[:, None]}
    found = forecast("arima", truth[:60] + 0.5 * noise(60), 4, (4,), extra, season=season)
    assert found.mean == pytest.approx(truth[60:], abs=1.5)


@pytest.mark.parametrize("name", ["arima", "ets", "theta", "decomposition", "lag_boosting"])
def test_a_known_regressor_moves_the_forecast_by_its_effect(name):
    known = (noise(124, 1) > 0.8).astype(float)
    known[120:] = [0, 1, 0, 1]
    values = 100 + np.cumsum(0.2 * noise(120)) + 15 * known[:120] + 0.5 * noise(120, 2)
    found = forecast(name, values, extra={"known": known[:, None]}).mean
    assert found[1::2] - found[::2] == pytest.approx(15, abs=1)


@pytest.mark.parametrize(("parts", "join"), [("added", np.array), ("multiplied", np.exp)])
def test_decomposition_carries_two_seasons_forward(parts, join):
    steps = np.arange(330)
    truth = 3 + 0.002 * steps + 0.4 * np.sin(steps * np.pi / 15) + 0.3 * (steps % 7 == 0)
    values = join(truth + 0.01 * noise(330))[:300]
    found = forecast("decomposition", values, 30, (7, 30), parts=parts)
    assert found.mean == pytest.approx(join(truth)[300:], rel=0.05)


def test_decomposition_carries_a_cycle_apart_from_the_trend():
    truth = 50 + 0.2 * np.arange(212) + 8 * np.sin(np.arange(212) / 3)
    found = forecast("decomposition", truth[:200] + 0.2 * noise(200), 12, cycle="apart")
    assert found.mean == pytest.approx(truth[200:], abs=3)


@pytest.mark.parametrize(
    ("variant", "model"),
    [
        ("classic", models.CrostonClassic()),
        ("sba", models.CrostonSBA()),
        ("tsb", models.TSB(alpha_d=0.1, alpha_p=0.05)),
    ],
)
def test_croston_agrees_with_statsforecast(variant, model):
    values = np.random.default_rng(0).poisson(4, 400) * (noise(400, 1) > 0.5).astype(float)
    expected = model.forecast(values, 4)["mean"]
    assert forecast("croston", values, variant=variant).mean == pytest.approx(expected, rel=1e-3)


def test_lag_boosting_learns_from_a_column_that_leads_the_target():
    def history(seed):
        lead = noise(61, seed)
        values = 50 + 5 * np.append(0, lead)
        return History(values[:60], 1, lagged=lead[:60, None]), values[60]

    histories, actual = zip(*map(history, range(30)), strict=True)
    algorithm = ALGORITHMS["lag_boosting"]
    params = algorithm.starts(Shape(30, 60, 1, (1,)))[0].params
    found = algorithm.forecasts(histories, params, algorithm.learn(histories, params, 0))
    assert np.std(np.concatenate([f.mean for f in found]) - actual) < 0.4 * np.std(actual)
