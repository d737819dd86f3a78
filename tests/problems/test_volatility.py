from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from assay.errors import DataError
from assay.lifecycle.paired import paired_test
from assay.search.budget import Budget
from tests.series import dated, noise
from tests.solving import InlineWorkers

PRICES = pd.read_csv(Path(__file__).parents[2] / "configs/volatility.csv", parse_dates=["date"])
SHARE = {"problem": "volatility", "target": "close", "time": "date"}
GARCH = SHARE | {"algorithms": "garch", "trials": 1}


def test_clustered_variance_is_modelled_and_the_value_at_risk_holds(solve):
    solved = solve(PRICES, **SHARE, horizon=5)
    outcome, forecast = solved.outcome, solved.predict()
    assert "garch" in outcome.best and "periods cluster" in solved.notes
    assert outcome.metrics["qlike"] < outcome.baseline["qlike"]
    assert outcome.metrics["breach_rate"] == pytest.approx(0.05, abs=0.025)
    assert list(forecast) == ["time", "volatility", "value_at_risk"]
    assert forecast["time"].tolist() == list(pd.bdate_range(PRICES["date"].max(), periods=6)[1:])


def test_prices_and_their_returns_give_one_forecast(solve):
    returns = PRICES.assign(close=100 * np.log(PRICES["close"]).diff())
    one, other = (solve(frame, **GARCH).predict() for frame in (PRICES, returns))
    pd.testing.assert_frame_equal(one, other, rtol=1e-3)


@pytest.mark.parametrize(("level", "quantile"), [(0.95, 1.645), (0.99, 2.326)])
def test_steady_noise_has_a_constant_variance_and_normal_quantiles(solve, level, quantile):
    frame = pd.DataFrame({"y": 0.02 * noise(3000)})
    solved = solve(frame, problem="volatility", target="y", risk_level=level, trials=1)
    assert solved.outcome.best == "constant"
    first = solved.predict().loc[0, ["volatility", "value_at_risk"]]
    assert first.tolist() == pytest.approx([0.02, 0.02 * quantile], rel=0.08)


def test_a_crash_in_newer_history_raises_the_forecast(solve):
    solved = solve(PRICES[:-5], **GARCH)
    after = solved.predict(PRICES[-5:].assign(close=PRICES["close"][-5:] * [1, 1, 1, 1, 0.9]))
    assert after["time"][0] > PRICES["date"].max()
    assert after["volatility"][0] > 2 * solved.predict()["volatility"][0]


def test_a_short_series_among_others_gets_a_constant_variance_under_that_name(solve):
    frame = pd.concat([PRICES.assign(share="old"), PRICES[-9:].assign(share="new")])
    solved = solve(frame, **GARCH, id="share")
    assert solved.outcome.outputs["diagnostics.csv"]["model"].tolist() == ["garch", "constant"]
    assert solved.predict().groupby("id").size().tolist() == [10, 10]


def test_a_champion_is_compared_on_todays_holdout(solve):
    flat = solve(PRICES[:1000], **SHARE, algorithms="constant").outcome
    today = solve(PRICES, **GARCH)
    duel = today.job.duel(flat.scored_model, today.outcome.scored_model)
    every = np.arange(len(duel.groups))
    assert duel.champion(every) == pytest.approx(today.outcome.baseline["qlike"])
    assert duel.challenger(every) == pytest.approx(today.outcome.metrics["qlike"])
    assert paired_test(duel, today.job.metric).p_value < 0.5


def test_a_reproduction_keeps_the_recorded_winner(solve):
    workers = InlineWorkers()
    solved = solve(PRICES, workers, **SHARE, trials=1)
    solved.job.fixed = {solved.findings.trials[0]: 1.0}
    assert solved.job.conclude(solved.findings.trials, workers, Budget(None)).best == "constant"


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (np.arange(100.0), {"prices": True}, "price is 0 at 2015-01-01"),
        (noise(40), {}, "has 40 returns, and volatility needs 60"),
        (noise(100), {"horizon": 5000}, "too long"),
    ],
)
def test_a_mistake_is_explained(solve, values, settings, message):
    with pytest.raises(DataError, match=message):
        solve(dated(values, "B"), problem="volatility", target="y", time="t", **settings)
