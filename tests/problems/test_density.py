import numpy as np
import pandas as pd
import pytest
from scipy import stats

from assay.configs.density import readings
from assay.errors import DataError
from assay.exhibits import Contours, Table


def tables(solved):
    return {e.file: e.frame for e in solved.outcome.exhibits if isinstance(e, Table)}


def two_humps(rows=600):
    random = np.random.default_rng(0)
    high = random.random(rows) < 0.5
    size = random.normal(1000 * high, 100)
    return pd.DataFrame({"size": size, "kind": np.where(high, "large", "small")})


def test_points_on_a_line_have_one_principal_component(solve):
    line = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]})
    found = tables(solve(line, problem="density", standardise=False))
    np.testing.assert_allclose(found["loadings.csv"].PC1, np.array([1, 2]) / np.sqrt(5))
    np.testing.assert_allclose(found["components.csv"].explained, [1, 0], atol=1e-12)
    standardised = tables(solve(line, problem="density"))
    np.testing.assert_allclose(standardised["loadings.csv"].PC1, np.sqrt([0.5, 0.5]))


def test_the_likelihood_is_in_the_users_units_and_near_the_true_one(solve):
    frame = two_humps()
    solved = solve(frame, problem="density")
    outcome, held = solved.outcome, frame.iloc[solved.job.holdout]
    true = np.log(stats.norm.pdf(held["size"], 1000 * (held.kind == "large"), 100) / 2).mean()
    low, high = outcome.intervals["log_likelihood"]
    assert outcome.metrics["log_likelihood"] == pytest.approx(true, abs=0.06)
    assert outcome.baseline["log_likelihood"] < low < true < high
    assert not set(solved.job.holdout) & set(solved.job.training)


@pytest.mark.parametrize("name", ["kde", "gaussian_mixture"])
def test_the_density_integrates_to_one_and_a_gap_drops_out(solve, name):
    solved = solve(two_humps(), problem="density", algorithms=name, trials=1)
    sizes = np.arange(-2000, 3000, 10.0)
    each = [
        np.exp(solved.predict(pd.DataFrame({"size": sizes, "kind": kind})).log_density)
        for kind in ("large", "small", "new", None)
    ]
    assert 10 * np.sum(each[:3]) == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(np.sum(each[:3], axis=0), each[3])
    unsized = solved.predict(pd.DataFrame({"size": [np.nan], "kind": ["large"]}))
    assert np.exp(unsized.log_density[0]) == pytest.approx(10 * each[0].sum(), abs=1e-4)


def test_whole_numbers_do_not_reward_spikes(solve):
    frame = pd.DataFrame({"die": np.random.default_rng(0).integers(1, 4, 400)})
    likelihood = solve(frame, problem="density", trials=5).outcome.metrics["log_likelihood"]
    assert likelihood == pytest.approx(np.log(1 / 3), abs=0.15)


def test_the_contours_are_a_density_in_the_plane(solve):
    figure = solve(readings(), problem="density", trials=1).outcome.exhibits[0]
    (drawn,) = (layer for layer in figure.layers if isinstance(layer, Contours))
    assert np.trapezoid(np.trapezoid(drawn.z, drawn.x), drawn.y) == pytest.approx(1, abs=0.02)


def test_the_holdout_ignores_the_seed_and_keeps_an_ids_rows_together(solve):
    frame = two_humps().assign(owner=np.arange(600) // 10)
    first, second = (solve(frame, problem="density", id="owner", seed=s, trials=1) for s in (1, 2))
    assert first.job.holdout_digest == second.job.holdout_digest
    assert not set(frame.owner[first.job.holdout]) & set(frame.owner[first.job.training])


def test_a_duel_compares_likelihoods_on_rows_new_to_both(solve):
    champion = solve(two_humps()[:300], problem="density", algorithms="pca", trials=1)
    challenger = solve(two_humps(), problem="density", trials=1)
    duel = challenger.job.duel(champion.outcome.scored_model, challenger.outcome.scored_model)
    cases = np.arange(len(duel.groups))
    assert duel.challenger(cases) == pytest.approx(-challenger.outcome.metrics["log_likelihood"])
    assert duel.champion(cases) > duel.challenger(cases) + 1


def test_categories_alone_are_refused(solve):
    with pytest.raises(DataError, match="needs a column of numbers"):
        solve(two_humps()[["kind"]], problem="density")
