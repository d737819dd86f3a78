import numpy as np
import pytest

from assay.metrics.forecasting import LOSSES, naive_error, overall, variance_losses


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "mae": 3,
        "mse": 35 / 3,
        "rmse": (35 / 3) ** 0.5,
        "mase": 1.5,
        "mape": (10 + 25) / 2,
        "smape": (200 / 21 + 1000 / 35 + 200) / 3,
    }.items(),
)
def test_each_metric_by_hand(name, expected):
    losses = LOSSES[name](np.array([10.0, 20, 0]), np.array([11.0, 15, 3]), 2)
    assert overall(name, losses) == pytest.approx(expected)


def test_with_only_zeros_mape_is_absent_and_a_perfect_smape_is_zero():
    zeros = np.zeros(3)
    assert np.isnan(overall("mape", LOSSES["mape"](zeros, zeros + 1, 1)))
    assert overall("smape", LOSSES["smape"](zeros, zeros, 1)) == 0


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, 5, 2, 8, np.nan, 10], 2), ([1, 5, 1, 5], 4), ([7, 7, 7], 7), ([0, 0, 0], 1), ([3], 3)],
)
def test_the_scale_of_mase_skips_gaps_and_is_never_zero(values, expected):
    assert naive_error(np.array(values, float), 2) == expected


def test_qlike_allows_a_return_of_zero_and_is_least_at_the_true_variance():
    squares = np.array([0.0, 1, 5])
    scores = [overall("qlike", variance_losses(squares, v)["qlike"]) for v in (1.9, 2, 2.1)]
    assert scores[1] == min(scores) == pytest.approx(np.log(2) + 1)
