"""The Bayes classifiers, the lookup table and the rule list."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.tree import DecisionTreeClassifier

from assay.estimators.bayes_network import TreeAugmentedBayes
from assay.estimators.bins import Bins
from assay.estimators.lookup import LookupRegressor
from assay.estimators.naive_bayes import MixedNaiveBayes
from assay.estimators.rule_list import RuleList


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_bins_have_short_edges_and_one_code_for_gaps_and_new_levels():
    x = np.array([[0.1234, 0], [0.31, 1], [7.7, 2], [np.nan, 1]])
    bins = Bins(x, np.ones(4), [1], most=5)
    assert bins.edges[0].tolist() == [0.2, 4]
    assert bins(np.array([[0.2, 2], [9, 3], [np.nan, np.nan]])).tolist() == [[0, 2], [2, 3], [3, 3]]


def test_a_missing_input_drops_out_of_the_naive_product(random):
    y = random.integers(3, size=300)
    x = np.column_stack([random.normal(y, 1 + y), random.binomial(3, 0.2 + y / 4)])
    model = MixedNaiveBayes([1], smoothing=1e-12).fit(x, y)
    for gaps, relative, kept in (
        ([1, np.nan], GaussianNB(), [0]),
        ([np.nan, 1], CategoricalNB(), [1]),
    ):
        expected = relative.fit(x[:, kept], y).predict_proba(x[:, kept])
        np.testing.assert_allclose(model.predict_proba(x * gaps), expected, atol=1e-6)


def test_the_network_finds_the_edge_that_naive_bayes_cannot_do_without(random):
    x = random.integers(2, size=(1000, 4))
    y = x[:, 1] ^ x[:, 3] ^ (random.random(1000) < 0.05)
    model = TreeAugmentedBayes(range(4), penalty=2).fit(x, y)
    (child,) = np.flatnonzero(model.parents_ != np.arange(4))
    assert {child, model.parents_[child]} == {1, 3}
    nats = sum((y == k).mean() * mutual_info_score(x[y == k, 1], x[y == k, 3]) for k in (0, 1))
    assert model.shared_[child] == pytest.approx(nats / np.log(2))
    assert model.score(x, y) > 0.92
    assert CategoricalNB().fit(x, y).score(x, y) < 0.6


def test_the_lookup_table_holds_the_means_of_the_inputs_that_matter(random):
    x = random.integers(3, size=(900, 4))
    y = 5 * x[:, 2] + x[:, 0] * x[:, 2] + random.normal(0, 0.3, 900)
    model = LookupRegressor(range(4), smoothing=1e-9).fit(x, y)
    assert [level.column for level in model.levels_] == [2, 0]
    means = pd.Series(y).groupby([x[:, 2], x[:, 0]]).transform("mean")
    np.testing.assert_allclose(model.predict(x), means, atol=1e-6)


def test_a_sparse_cell_merges_into_the_coarser_one():
    x = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [20, 20, 18, 2], axis=0)
    y = np.repeat([0, 2, 10, 20], [20, 20, 18, 2])
    model = LookupRegressor([0, 1], fewest=5, smoothing=1e-9).fit(x, y)
    np.testing.assert_allclose(model.predict([[0, 1], [1, 0], [1, 1]]), [2, 10, 11], atol=1e-6)


def test_a_list_states_alternatives_once_where_a_tree_repeats_them(random):
    x = random.integers(2, size=(2000, 6))
    y = (x[:, ::2] & x[:, 1::2]).any(axis=1)
    model = RuleList().fit(x, y)
    found = [sorted(rule.ranges) for rule in model.rules_]
    assert model.score(x, y) == 1
    assert 2 * len(found) < DecisionTreeClassifier(random_state=0).fit(x, y).get_n_leaves()
    assert found[0] in ([0, 1], [2, 3], [4, 5])
    assert found[-1] == []
