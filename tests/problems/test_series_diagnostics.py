import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import pacf

from assay.problems.series.diagnostics import diagnose, diagnose_target, summary, table

NOISE = np.random.default_rng(3).normal(size=400)


@pytest.mark.parametrize(
    ("values", "period", "expected", "words"),
    [
        (NOISE, 12, (True, True, 0, 0), "looks like white noise"),
        (lfilter([1], [1, -0.6], NOISE), 1, (False, True, 0, 0), "and is stationary"),
        (NOISE.cumsum(), 1, (False, False, 1, 0), "needs 1 ordinary difference."),
        (NOISE.cumsum().cumsum(), 1, (False, False, 2, 0), "needs 2 ordinary differences"),
        (NOISE + 5 * np.sin(np.arange(400) * np.pi / 6), 12, (False, False, 0, 1), "season of 12"),
    ],
)
def test_the_verdicts_on_known_processes(values, period, expected, words):
    d = diagnose(values, period)
    assert (d.white_noise, d.stationary, d.differences, d.seasonal_differences) == expected
    assert words in summary([d])[0].text


def test_the_statistics_agree_with_statsmodels():
    found, box = diagnose(5 + 3 * NOISE, 12), acorr_ljungbox(NOISE, [10, 24])
    assert [found.ljung_box_p, found.seasonal_ljung_box_p] == pytest.approx(list(box["lb_pvalue"]))
    assert [found.acf_1, found.pacf_2] == pytest.approx(pacf(NOISE, 2, "ldb")[1:])


def test_a_pattern_at_the_seasonal_lag_alone_is_not_white_noise():
    values = lfilter([1, *[0] * 23, 0.6], [1], NOISE)
    assert (diagnose(values, 1).white_noise, diagnose(values, 24).white_noise) == (True, False)


def test_clustered_variance_is_found_only_where_it_is():
    wild = NOISE * np.tile(np.repeat([1, 6], 40), 5)
    assert [diagnose(values, 1).clustered_variance for values in (NOISE, wild)] == [False, True]


@pytest.mark.parametrize("values", [np.full(50, 0.1), np.zeros(50), NOISE[:5], NOISE[:1]])
def test_no_test_applies_to_a_constant_or_a_short_series(values):
    row = table([diagnose(values, 12)], 12).iloc[0]
    assert set(row[["white_noise", "stationary", "differences"]]) == {"not applicable"}


def test_a_tables_target_is_tested_in_time_order():
    order = np.random.default_rng(0).permutation(400)
    times = pd.date_range("2020-01-01", periods=400).to_numpy()
    found, _ = diagnose_target(times[order], NOISE.cumsum()[order])
    assert found.loc[0, ["white_noise", "differences"]].tolist() == [False, 1]
