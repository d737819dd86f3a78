"""Each model of variance against a simulation or a recursion written out here."""

import numpy as np
import pytest

from assay.algorithms.volatility.base import Shape
from assay.problems import problem_named
from assay.search.tuning import within

ALGORITHMS = problem_named("volatility").algorithms()
SHAPE = Shape(1000)


def garch(c, shock, variance):
    reaction = c["alpha[1]"] + c.get("gamma[1]", 0) * (shock < 0)
    return c["omega"] + reaction * shock**2 + c.get("beta[1]", 0) * variance


def egarch(c, shock, variance):
    z = shock / np.sqrt(variance)
    news = c["alpha[1]"] * (abs(z) - np.sqrt(2 / np.pi)) + c["gamma[1]"] * z
    return np.exp(c["omega"] + news + c["beta[1]"] * np.log(variance))


PROCESSES = {
    "arch": (garch, {"omega": 0.2, "alpha[1]": 0.4}),
    "garch": (garch, {"omega": 0.02, "alpha[1]": 0.15, "beta[1]": 0.8}),
    "gjr_garch": (garch, {"omega": 0.02, "alpha[1]": 0.03, "gamma[1]": 0.2, "beta[1]": 0.8}),
    "egarch": (egarch, {"omega": -0.1, "alpha[1]": 0.2, "gamma[1]": -0.12, "beta[1]": 0.93}),
}


def simulate(name, count):
    (step, coefficients), variance, shocks = PROCESSES[name], 0.3, []
    for draw in np.random.default_rng(0).normal(size=count):
        shocks.append(draw * np.sqrt(variance))
        variance = step(coefficients, shocks[-1], variance)
    return 0.05 + np.array(shocks)


@pytest.mark.parametrize("name", PROCESSES)
def test_simulated_coefficients_are_recovered_and_give_the_variances(name):
    (step, truth), returns = PROCESSES[name], simulate(name, 10_000)
    fit = ALGORITHMS[name].fit(returns, len(returns), 1, {"shocks": 1, "memory": 1})
    assert fit.coefficients == pytest.approx(truth | {"mu": 0.05}, abs=0.025, rel=0.15)
    expected = step(fit.coefficients, returns - fit.mean, fit.variance)
    assert np.append(fit.variance[1:], fit.ahead) == pytest.approx(expected, rel=1e-6)


def test_garch_returns_to_its_long_run_variance():
    fit = ALGORITHMS["garch"].fit(simulate("garch", 2000), 2000, 30, {"shocks": 1, "memory": 1})
    c = fit.coefficients
    persistence = c["alpha[1]"] + c["beta[1]"]
    level = c["omega"] / (1 - persistence)
    assert fit.ahead == pytest.approx(level + (fit.ahead[0] - level) * persistence ** np.arange(30))


def test_ewma_and_constant_by_hand():
    returns = simulate("garch", 300)
    fit = ALGORITHMS["ewma"].fit(returns, 300, 1, {"decay": 0.9})
    expected = 0.9 * fit.variance + 0.1 * (returns - fit.mean) ** 2
    assert np.append(fit.variance[1:], fit.ahead) == pytest.approx(expected)
    assert ALGORITHMS["constant"].fit(np.array([1.0, 5, 99]), 2, 2, {}).ahead.tolist() == [4, 4]


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_every_start_fits_in_any_unit_and_never_looks_ahead(algorithm):
    returns, starts = simulate("garch", 600), algorithm.starts(SHAPE)
    crashed = np.concatenate([returns[:550], 9 * returns[550:]])
    for params in ({**starts[0].params, **start.params} for start in starts):
        assert within(algorithm.space(SHAPE), params)
        plain, other = (algorithm.fit(r, 500, 3, params) for r in (returns, crashed / 1000))
        assert other.variance[:551] * 1e6 == pytest.approx(plain.variance[:551], rel=1e-2)
        assert other.ahead * 1e6 == pytest.approx(plain.ahead, rel=1e-2)
