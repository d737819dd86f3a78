"""Awkward series."""

import numpy as np
import pandas as pd
import pytest

from assay.config.loading import make_config
from assay.errors import DataError, UsageError
from assay.problems.question import pose
from tests.series import dated, noise, seasonal, shops

ASK = {"target": "y", "time": "t", "horizon": 6}
QUICK = ASK | {"algorithms": "theta", "trials": 1}
SEASONS = {"MS": 12, "ME": 12, "BME": 12, "BMS": 12, "SMS": 24, "QE": 4, "QS-FEB": 4, "YE": 1}
SEASONS |= {"W-FRI": 52, "D": 7, "B": 5, "h": 24, "bh": 8, "15min": 96}


@pytest.fixture
def prepare(tmp_path):
    def prepare(frame, **settings):
        frame.to_csv(tmp_path / "data.csv", index=False)
        question = pose(make_config({"data": tmp_path / "data.csv", **ASK, **settings}))
        return question.problem.prepare(question.config, question.dataset)

    return prepare


def tables(solved):
    return (solved.outcome.outputs[f"{name}.csv"] for name in ("forecast", "diagnostics"))


def test_five_point_series_fall_back_under_the_simple_models_name(solve):
    new = dated([5.0, 6, 7, 8, 9], start="2018-08-01", shop="new")
    forecast, found = tables(solve(pd.concat([shops(12), new]), id="shop", **QUICK))
    assert found["model"].tolist() == ["theta"] * 12 + ["naive"]
    assert forecast.query("id == 'new'")["forecast"].tolist() == [9] * 6
    assert forecast.notna().all(axis=None)


@pytest.mark.parametrize("values", [[4.5] * 40, [0] * 40, [3, 5, 4], [3, 5, 4, 6, 5, 7, 6]])
def test_a_constant_or_very_short_series_is_forecast_and_not_tested(solve, values):
    solved = solve(dated(values), **ASK)
    forecast, found = tables(solved)
    assert forecast["forecast"].between(min(values) - 1e-9, max(values) + 2 * np.ptp(values)).all()
    assert forecast.notna().all(axis=None)
    assert found.loc[0, "white_noise"] == "not applicable" and "not applicable" in solved.notes


def test_intermittent_demand_gets_croston_and_its_mean_rate(solve):
    values = np.random.default_rng(0).poisson(5, 150) * (noise(150) > 0.7)
    solved = solve(dated(values, "D"), **ASK)
    forecast, found = tables(solved)
    assert "croston" in {part.algorithm for part in solved.outcome.recipe}
    assert found.loc[0, "kind"] == "intermittent"
    assert forecast["forecast"].mean() == pytest.approx(values.mean(), rel=0.5)
    assert forecast["lower_95"].min() == 0


@pytest.mark.parametrize(("last", "negative"), [(1, False), (-3, True)])
def test_only_a_series_that_has_been_negative_is_forecast_below_zero(solve, last, negative):
    values = np.linspace(80, last, 40) + 0.1 * noise(40)
    forecast, _ = tables(solve(dated(values), **ASK, algorithms="trend,ets"))
    assert (forecast["forecast"].min() < 0, forecast["lower_95"].min() < 0) == (negative, negative)


@pytest.mark.parametrize(("freq", "season"), SEASONS.items())
def test_the_frequency_survives_missing_and_unsorted_rows(prepare, freq, season):
    whole = dated(seasonal(126), freq)
    job = prepare(whole[:120].drop([17, 50, 51, 118]).sample(frac=1, random_state=0))
    assert job.panel.layout.seasons[0] == season
    assert (job.panel.times(0, 0, 126) == whole["t"]).all()
    assert np.flatnonzero(np.isnan(job.holdout.actual)).tolist() == [4]
    assert "Filled 4 gaps" in str([note.text for note in job.notes])


@pytest.mark.parametrize("start", ["2023-03-23", "2023-10-26"])
@pytest.mark.parametrize(("freq", "season"), [("h", 24), ("D", 7)])
@pytest.mark.parametrize("offsets", [True, False])
def test_clock_changes_keep_the_frequency(prepare, start, freq, season, offsets):
    times = pd.date_range(start, periods=150, freq=freq, tz="Europe/Berlin")
    frame = pd.DataFrame({"t": times if offsets else times.tz_localize(None), "y": seasonal(150)})
    panel = prepare(frame).panel
    assert panel.layout.seasons[0] == season and abs(len(panel.series[0]) - 150) <= 1


def test_nothing_after_an_origin_touches_its_history(prepare):
    frame = dated(seasonal(), price=noise(72))
    frame.loc[[40, 58, 59], "y"] = np.nan
    changed = frame.copy()
    changed.loc[60:, ["y", "price"]] *= 9
    one, other = (prepare(each).panel.history(0, 60, 6) for each in (frame, changed))
    assert (one.values == other.values).all() and (one.lagged == other.lagged).all()
    assert one.values == pytest.approx(seasonal()[:60], abs=8)


@pytest.mark.parametrize(("settings", "zeros"), [({}, True), ({"gaps": "fill"}, False)])
def test_days_without_a_sale_are_zeros(prepare, settings, zeros):
    frame = dated(np.append(np.random.default_rng(0).poisson(1, 99), 2), "D")
    (series,) = prepare(frame[frame["y"] > 0], **settings).panel.series
    assert np.array_equal(series.values, frame["y"][-len(series) :]) == zeros
    assert series.observed.all() == zeros


def test_a_lone_spike_is_filtered_for_learning_but_scored_as_it_is(solve):
    values = seasonal()
    values[[30, 68]] += 500
    solved = solve(dated(values), **QUICK)
    assert solved.job.panel.history(0, 66, 6).values[30] == pytest.approx(seasonal()[30], abs=10)
    assert solved.outcome.outputs["holdout.csv"]["actual"].tolist() == pytest.approx(values[66:])
    assert "1 outlier" in solved.notes


@pytest.mark.parametrize("cause", ["december", "christmas", "promotion", "holiday"])
def test_peaks_with_a_cause_are_not_outliers(prepare, cause):
    frame = dated(100 + noise(60)) if cause == "december" else dated(100 + noise(900), "D")
    days = frame["t"].dt.strftime("%m-%d")
    peaks, settings = {
        "december": (days == "12-01", {}),
        "christmas": (days == "12-24", {}),
        "promotion": (noise(len(frame), 1) > 2, {"known": "promotion"}),
        "holiday": (frame["t"].isin(pd.to_datetime(["2015-11-26"])), {"holidays": "US"}),
    }[cause]
    frame["y"] += peaks * (80 + 20 * noise(len(frame), 2))
    if cause == "promotion":
        frame["promotion"] = peaks.astype(int)
    history = prepare(frame, **settings).panel.history(0, len(frame) - 6, 6)
    assert history.values == pytest.approx(frame["y"][:-6].to_numpy())


def test_a_late_item_is_not_padded_and_a_discontinued_one_is_not_forecast(solve):
    late, gone = dated(seasonal(48), shop="late"), dated(seasonal(20), shop="gone")
    late.loc[:29, "y"] = np.nan
    solved = solve(pd.concat([shops(3), late, gone]), id="shop", **QUICK)
    forecast, found = tables(solved)
    assert list(map(len, solved.job.panel.series)) == [48, 48, 48, 18, 20]
    assert found["status"].tolist() == ["active"] * 4 + ["ended"]
    assert set(forecast["id"]) == {"s0", "s1", "s2", "late"} and "gone" in solved.notes


def test_steep_growth_does_not_explode(solve):
    values = 10 * 1.25 ** np.arange(24) * np.exp(0.1 * noise(24))
    solved = solve(dated(values), **ASK | {"horizon": 24}, algorithms="ces", trials=1)
    forecast, found = tables(solved)
    assert found.loc[0, "model"] == solved.outcome.best == "naive" and "ran away" in solved.notes
    assert np.isfinite(forecast["upper_95"]).all()
    assert forecast["forecast"].between(values[-1] / 2, 20 * values[-1]).all()


def test_a_regressor_whose_future_is_unknown_gives_nothing_away(solve):
    values = 100 + 10 * noise(150)
    solved = solve(dated(values, "D", echo=values + 0.1 * noise(150, 1)), **ASK, trials=4)
    assert solved.outcome.metrics["mae"] > 4 and "only as lags: 'echo'" in solved.notes


def test_future_values_given_in_part_are_refused_with_the_series_and_date(prepare):
    frame = shops(2).assign(price=noise(96)).reset_index(drop=True)
    frame.loc[frame["t"] >= "2018-07-01", "y"] = np.nan
    with pytest.raises(DataError, match=r"'price' has no value for 2018-12-01 in the series 's1'"):
        prepare(frame[:-1], id="shop")


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (shops(2), {}, "Two rows are for 2015-01-01.*--id"),
        (shops(1), {"id": "t"}, "different columns"),
        (shops(1), {"horizon": 20_000}, "too long"),
        (shops(1), {"holidays": "XX"}, "no country 'XX'"),
        (shops(1), {"known": "y"}, "cannot be a regressor"),
        (dated(noise(30), size=noise(30)), {"attributes": "size"}, "changes within a series"),
        (dated(noise(30), row=range(30)), {"id": "row"}, "names the series, not the rows"),
        (dated(noise(30)).assign(t=noise(30)), {}, "a date or a whole number"),
    ],
)
def test_a_mistake_is_explained(prepare, frame, settings, message):
    with pytest.raises((DataError, UsageError), match=message):
        prepare(frame, **settings)
