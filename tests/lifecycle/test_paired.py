import numpy as np
import pytest
from scipy import stats

from assay.lifecycle.paired import paired_test
from assay.problems.base import Duel
from assay.search.trials import Metric


def contest(champion, challenger, groups=None, metric=Metric("mae")):  # noqa: B008
    groups = np.arange(len(champion)) if groups is None else groups
    duel = Duel(groups, lambda rows: champion[rows].mean(), lambda rows: challenger[rows].mean())
    return paired_test(duel, metric)


@pytest.mark.parametrize(("cases", "gain"), [(8, 0.6), (300, 0.1), (300, -0.1), (20_000, 0.015)])
def test_it_agrees_with_a_paired_t_test_on_mean_losses(cases, gain):
    random = np.random.default_rng(1)
    champion = random.gamma(2, 5, cases)
    challenger = champion - gain + random.normal(0, 1, cases)
    expected = stats.ttest_rel(champion, challenger, alternative="greater").pvalue
    found = contest(champion, challenger).p_value
    assert stats.norm.ppf(found) == pytest.approx(stats.norm.ppf(expected), rel=0.1)


def test_a_customers_rows_count_once():
    gains = np.random.default_rng(0).normal(0.15, 1, 30)
    groups = np.repeat(np.arange(30), 100)
    champion, challenger = 5 + gains[groups] - gains.mean() + 0.15, np.full(3000, 5.0)
    assert contest(champion, challenger).p_value < 1e-6
    assert contest(champion, challenger, groups).p_value > 0.1


def test_equal_models_tie_and_one_group_is_no_evidence():
    losses = np.linspace(1, 2, 50)
    assert contest(losses, losses).p_value == 0.5
    assert contest(losses, losses - 1, np.zeros(50)) is None
    assert contest(losses[:0], losses[:0]) is None


def test_scores_are_in_the_metrics_own_direction():
    found = contest(np.full(9, -0.7), np.full(9, -0.9), metric=Metric("auc", True))
    assert (found.champion, found.challenger) == pytest.approx((0.7, 0.9))
    assert found.p_value < 0.01
