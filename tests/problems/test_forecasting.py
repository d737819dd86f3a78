import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from assay.errors import DataError
from assay.lifecycle.paired import paired_test
from assay.problems.forecasting.weights import weigh
from assay.search.budget import Budget
from tests.series import dated, noise, seasonal, shops

ASK = {"target": "y", "time": "t", "horizon": 6}
QUICK = ASK | {"algorithms": "theta", "trials": 1}


def test_a_seasonal_series_is_forecast_and_scored_on_its_last_steps(solve):
    whole = dated(seasonal(78))
    values, outcome = whole["y"].to_numpy(), solve(whole[:72], **ASK).outcome
    forecast, held = outcome.outputs["forecast.csv"], outcome.outputs["holdout.csv"]
    assert forecast["time"].tolist() == whole["t"][72:].tolist()
    assert forecast["forecast"].to_numpy() == pytest.approx(values[72:], rel=0.04)
    ordered = forecast[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]]
    assert (np.diff(ordered) > 0).all()
    scale = np.abs(values[12:66] - values[:54]).mean()
    errors = np.abs(values[66:72] - held["forecast"])
    assert outcome.metrics["mase"] == pytest.approx(errors.mean() / scale)
    assert outcome.baseline["mae"] == pytest.approx(np.abs(values[66:72] - values[54:60]).mean())
    assert outcome.metrics["mase"] < outcome.baseline["mase"] / 2


def test_a_new_series_in_two_spellings_is_one_series(solve):
    solved = solve(shops(3), **QUICK, id="shop")
    clean = dated(seasonal(48)).assign(shop="Harbour")
    mixed = clean.assign(shop=np.where(np.arange(48) % 5, "Harbour", "HARBOUR"))
    pd.testing.assert_frame_equal(solved.predict(mixed), solved.predict(clean))


def test_the_holdout_has_no_say_in_its_own_forecast(solve):
    frame = shops(20)
    changed = frame.assign(y=frame["y"].mask(frame["t"] >= "2018-07-01", 3 * frame["y"]))
    one, other = (
        solve(each, **ASK, id="shop", algorithms="theta,lag_boosting", trials=2)
        .outcome.outputs["holdout.csv"]
        .drop(columns="actual")
        for each in (frame, changed)
    )
    pd.testing.assert_frame_equal(one, other)


def test_intervals_cover_the_future_of_random_walks(solve):
    walks = 100 + noise((300, 46)).cumsum(axis=1)
    frame = pd.DataFrame({"walk": np.repeat(np.arange(300), 40), "y": walks[:, :40].ravel()})
    forecast = solve(frame, **QUICK | {"time": None}, id="walk").predict()
    for level in 80, 95:
        bounds = forecast[f"lower_{level}"], forecast[f"upper_{level}"]
        inside = pd.Series(walks[:, 40:].ravel()).between(*bounds)
        assert 100 * inside.mean() == pytest.approx(level, abs=4)


def test_white_noise_is_forecast_by_its_mean(solve):
    values = 50 + noise(200, 3)
    solved = solve(dated(values, "D"), **ASK)
    assert solved.outcome.best == "mean" and "white noise" in solved.notes
    assert solved.predict()["forecast"].to_numpy() == pytest.approx(values.mean())


def test_noise_that_finds_a_new_level_in_the_holdout_leaves_its_mean(solve):
    values = np.repeat([10, 50], [50, 5]) + noise(55, 3)
    solved = solve(dated(values), **ASK)
    assert solved.job.shape.noise == 1 and solved.predict()["forecast"].min() > 35


def test_noise_among_patterned_series_keeps_its_mean(solve):
    flat = [dated(50 + noise(48, seed), shop=f"flat{seed}") for seed in range(15)]
    solved = solve(pd.concat([shops(20), *flat]), **ASK, id="shop", algorithms="theta,mean")
    found = solved.outcome.outputs["diagnostics.csv"]
    assert found.groupby("kind")["model"].agg(set).to_dict() == {
        "noise": {"mean"},
        "regular": {"theta"},
    }


def test_a_label_in_another_case_is_the_same_series(solve):
    frame = shops(2).reset_index(drop=True)
    frame.loc[5, "shop"] = "S0"
    solved = solve(frame, **QUICK, id="shop")
    assert solved.predict()["id"].unique().tolist() == ["s0", "s1"]
    pd.testing.assert_frame_equal(solved.predict(frame.rename(columns=str.upper)), solved.predict())


def test_a_stationary_series_tries_arma_first(solve):
    values = lfilter([1], [1, -0.6], noise(120))
    solved = solve(pd.DataFrame({"y": values}), target="y", horizon=20, trials=1)
    assert [trial.algorithm for trial in solved.findings.trials] == ["seasonal_naive", "arma"]
    assert solved.predict()["time"].tolist() == list(range(121, 141))


def test_whole_number_times_take_their_season_from_the_config(solve):
    values = seasonal(66, period=5)
    frame = pd.DataFrame({"t": 1900 + 2 * np.arange(60), "y": values[:60]})
    forecast = solve(frame, **QUICK, season=5).predict()
    assert forecast["time"].tolist() == list(range(2020, 2032, 2))
    assert forecast["forecast"].to_numpy() == pytest.approx(values[60:], rel=0.05)


def test_weights_leave_the_fixed_combination_only_on_evidence():
    def weights(backtests):
        return weigh(np.array([np.ones(backtests), np.resize([0.8, 2], backtests)]), np.ones(2))

    assert weights(2).min() > 0.3
    assert weights(500)[0] > 0.9


def test_known_regressors_come_from_the_last_rows_or_from_a_new_file(solve):
    offer = np.append(noise(72) > 0.7, [0, 1, 0, 0, 1, 0])
    frame = dated(seasonal(78) + 50 * offer, offer=offer, visits=noise(78, 5))
    truth = frame["y"][72:].to_numpy().copy()
    frame.loc[72:, ["y", "visits"]] = np.nan
    solved = solve(frame, **QUICK)
    planned = solved.predict()["forecast"].to_numpy()
    assert planned == pytest.approx(truth, rel=0.05)
    for columns in ["t", "offer"], ["t", "offer", "y"]:
        none = solved.predict(frame[72:].assign(offer=0)[columns])["forecast"].to_numpy()
        assert planned - none == pytest.approx(50 * offer[72:], rel=0.1, abs=1)
    with pytest.raises(DataError, match="'offer' has no value for 2021-06-01"):
        solved.predict(frame[72:].assign(offer=[0, 1, 0, 0, 1, None]))


def test_a_countrys_holidays_are_learned(solve):
    frame = dated(100 + noise(1055), "D")
    thanksgiving = (frame["t"].dt.strftime("%m %a") == "11 Thu") & frame["t"].dt.day.between(22, 28)
    frame["y"] -= 60 * thanksgiving
    forecast = solve(frame, **QUICK, holidays="US").predict().set_index("time")["forecast"]
    assert forecast.pop(pd.Timestamp("2017-11-23")) == pytest.approx(40, abs=5)
    assert forecast.to_numpy() == pytest.approx(100, abs=3)


def test_attributes_tell_a_new_series_what_its_kind_does(solve):
    def shop(number, length):
        jump = (20 if number % 2 else -20) * (np.arange(length) >= 10)
        values = 200 + jump + 4 * noise(length, number)
        start = pd.Timestamp("2020-01-01") - pd.DateOffset(years=length)
        return dated(values, "YS", start, shop=f"s{number}", kind="ab"[number % 2])

    frame = pd.concat([shop(number, 10 if number < 2 else 16) for number in range(120)])
    settings = {"algorithms": "lag_boosting", "trials": 1, "attributes": "kind", "horizon": 1}
    forecast = solve(frame, **ASK | settings, id="shop").predict().set_index("id")["forecast"]
    assert forecast["s0"] < 195 < 205 < forecast["s1"]


def test_newer_history_moves_the_forecast_without_a_search(solve):
    frame = shops(3, 60)
    old = frame["t"] < "2019-01-01"
    model = pickle.loads(pickle.dumps(solve(frame[old], **QUICK, id="shop").outcome.model))
    whole, added = (model.score(each).frame for each in (frame, frame[~old]))
    pd.testing.assert_frame_equal(whole, added)
    pd.testing.assert_frame_equal(model.score(frame[old]).frame, model.score(None).frame)
    fresh = solve(frame, **QUICK, id="shop").predict()
    pd.testing.assert_frame_equal(whole.iloc[:, :3], fresh.iloc[:, :3])
    unseen = model.score(frame.query("shop == 's0'").assign(shop="other")).frame
    assert unseen["forecast"].tolist() == whole["forecast"][:6].tolist()
    with pytest.raises(DataError, match="lacks 'shop'"):
        model.score(frame.drop(columns="shop"))


def test_a_champion_meets_its_challenger_from_the_same_origins_and_is_refitted(solve):
    frame = shops(12, 60)
    old, naive = frame[frame["t"] < "2019-01-01"], ASK | {"algorithms": "naive", "trials": 1}
    weak, same = (solve(old, **ask, id="shop").outcome for ask in (naive, QUICK))
    today = solve(frame, **QUICK, id="shop")
    job, every = today.job, np.arange(12)
    duel = job.duel(same.scored_model, today.outcome.scored_model)
    assert duel.champion(every) == duel.challenger(every) == today.outcome.metrics["mase"]
    duel = job.duel(weak.scored_model, today.outcome.scored_model)
    assert paired_test(duel, job.metric).p_value < 0.01
    refitted = job.refresh(weak.model, job.workers, Budget(None)).score(None).frame
    assert refitted["time"].min() == pd.Timestamp("2020-01-01")
    assert refitted["forecast"][0] == pytest.approx(seasonal(60)[-1])


def test_a_reproduction_keeps_the_recorded_weights(solve):
    solved = solve(dated(seasonal()), **ASK, algorithms="naive,theta", trials=2)
    job, trials = solved.job, solved.findings.trials
    job.fixed = {trials[1]: 0.75, trials[2]: 0.25}
    recipe = job.conclude(trials, job.workers, Budget(None)).recipe
    assert {part.algorithm: part.weight for part in recipe} == {
        trial.algorithm: weight for trial, weight in job.fixed.items()
    }
