import numpy as np
import pytest
from sklearn import metrics as reference

from assay.metrics import classification, ranking, regression
from assay.metrics.bootstrap import Bootstrap

random = np.random.default_rng(0)
WEIGHTS = random.uniform(0.5, 2, (1, 200))
ONES = np.ones((1, 20))


def scored_classes(count):
    actual = random.integers(count, size=200)
    shares = random.integers(1, 5, (200, count)) + 2.0 * np.eye(count)[actual]
    return actual, shares / shares.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("count", [2, 4])
def test_class_metrics_agree_with_scikit_learn(count):
    actual, shares = scored_classes(count)
    chosen, weights = shares.argmax(axis=1), {"sample_weight": WEIGHTS[0]}
    matrix = classification.confusion(actual, chosen, count, WEIGHTS)
    average = "binary" if count == 2 else "macro"
    scores = shares[:, 1] if count == 2 else shares
    brier = reference.brier_score_loss(actual, shares, scale_by_half=False, **weights)
    pairs = [
        (classification.accuracy(matrix), reference.accuracy_score(actual, chosen, **weights)),
        (classification.kappa(matrix), reference.cohen_kappa_score(actual, chosen, **weights)),
        (
            classification.weighted_kappa(matrix),
            reference.cohen_kappa_score(actual, chosen, weights="quadratic", **weights),
        ),
        (classification.f1(matrix), reference.f1_score(actual, chosen, average=average, **weights)),
        (
            classification.log_loss(actual, shares, WEIGHTS),
            reference.log_loss(actual, shares, **weights),
        ),
        (
            classification.auc(actual, shares, WEIGHTS),
            reference.roc_auc_score(actual, scores, multi_class="ovr", **weights),
        ),
        (classification.rmse(actual, shares, WEIGHTS), np.sqrt(brier / count)),
    ]
    for ours, theirs in pairs:
        assert ours[0] == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("name", "theirs", "factor"),
    [
        ("mae", reference.mean_absolute_error, 1),
        ("mse", reference.mean_squared_error, 1),
        ("rmse", reference.root_mean_squared_error, 1),
        ("r2", reference.r2_score, 1),
        ("mape", reference.mean_absolute_percentage_error, 100),
    ],
)
def test_number_metrics_agree_with_scikit_learn(name, theirs, factor):
    actual = random.normal(5, 3, 200)
    predicted = actual + random.normal(size=200)
    expected = factor * theirs(actual, predicted, sample_weight=WEIGHTS[0])
    assert regression.METRICS[name](actual, predicted, WEIGHTS)[0] == pytest.approx(expected)


def test_mape_skips_zeros_and_says_how_many():
    args = np.array([0.0, 10, 20, 0]), np.array([5.0, 11, 14, 0]), np.ones((1, 4))
    assert regression.mape(*args) == pytest.approx(20)
    assert regression.mape_left_out(*args) == 0.5
    with np.errstate(all="ignore"):
        assert np.isnan(regression.mape(np.zeros(4), *args[1:]))


def test_lift_counts_ties_at_the_boundary_pro_rata():
    # The top tenth is the first row, and one third of the three that tie after it.
    scores, response = np.array([9, 5, 5, 5] + [1] * 16), np.array([1, 1, 0, 0, 1, 1] + [0] * 14)
    assert ranking.lift(response, scores, ONES) == pytest.approx((1 + 1 / 3) / 2 / 0.2)
    assert ranking.lift(response, np.zeros(20), ONES) == pytest.approx(1)
    assert np.isnan(ranking.lift(-response, scores, ONES))


@pytest.mark.parametrize(("most_rows", "repeats"), [(4000, 1), (500, 1), (16_000, 4)])
def test_the_interval_of_a_mean_has_its_textbook_width(most_rows, repeats):
    values = np.repeat(np.random.default_rng(1).normal(size=4000), repeats)
    bootstrap = Bootstrap.of(np.repeat(np.arange(4000), repeats), most_rows)
    resampled = regression.mean(values[bootstrap.rows], bootstrap.counts)
    low, high = bootstrap.interval(values.mean(), resampled)
    assert high - low == pytest.approx(2 * 1.96 / np.sqrt(4000), rel=0.15)
