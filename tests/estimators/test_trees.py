import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from assay.estimators.quinlan import C45, Id3
from assay.estimators.twoing import TwoingTree


def weather():
    """Quinlan's 14 days: outlook, temperature, humidity, wind, and whether to play."""
    days = "shhfn shhtn ohhfy rmhfy rcnfy rcntn ocnty smhfn scnfy rmnfy smnty omhty ohnfy rmhtn"
    cells = np.array([list(day) for day in days.split()])
    codes = [np.unique(column, return_inverse=True)[1] for column in cells.T[:4]]
    return np.column_stack(codes).astype(float), cells[:, 4]


def table(*groups):
    """Rows from (count, inputs..., class)."""
    rows = np.repeat([group[1:] for group in groups], [group[0] for group in groups], axis=0)
    return rows[:, :-1].astype(float), rows[:, -1].astype(int)


@pytest.mark.parametrize(("kind", "merit"), [(Id3, 0.247), (C45, 0.156)])
def test_the_weather_table_splits_three_ways_on_outlook(kind, merit):
    x, y = weather()
    tree = kind(categorical=range(4), smoothing=0.01).fit(x, y)
    assert (tree.root_.split.column, len(tree.root_.children)) == (0, 3)
    assert tree.root_.split.merit == pytest.approx(merit, abs=5e-4)
    overcast, rain, sunny = tree.root_.children
    assert (overcast.split, rain.split.column, sunny.split.column) == (None, 3, 2)
    assert list(tree.predict(x)) == list(y)


def test_gain_prefers_a_column_of_many_values_and_gain_ratio_does_not():
    rows = np.arange(120)
    y = (rows >= 60).astype(int)
    x = np.column_stack([rows // 3, y ^ (rows == 0), rows % 2])
    assert Id3(categorical=range(3)).fit(x, y).root_.split.column == 0
    assert C45(categorical=range(3)).fit(x, y).root_.split.column == 1


def test_c45_raises_a_branch_that_does_better_than_the_split_above_it():
    rows = np.arange(120)
    y = (rows >= 60).astype(int)
    x = np.column_stack([rows // 30, y ^ (rows % 20 == 0), rows % 2])

    class Unpruned(C45):
        def _prune(self, node, cases):
            return 0

    assert Unpruned(categorical=range(3)).fit(x, y).root_.split.column == 1
    assert C45(categorical=range(3)).fit(x, y).root_.split.column == 0


def test_id3_leaves_a_value_without_a_branch_at_the_node():
    tree = Id3(categorical=range(4)).fit(*weather())
    np.testing.assert_allclose(
        tree.predict_proba([[7, 0, 0, 0], [np.nan, 0, 0, 0]]), [[5 / 14, 9 / 14]] * 2
    )


def test_id3_makes_no_split_that_chance_explains():
    assert Id3(categorical=range(4), significance=0.05).fit(*weather()).root_.split is None


def test_c45_shares_a_row_with_a_gap_among_the_branches():
    x, y = table((30, 1, 0), (10, 5, 1), (4, np.nan, 1))
    tree = C45(smoothing=1e-9).fit(x, y)
    np.testing.assert_allclose([c.counts for c in tree.root_.children], [[30, 3], [0, 11]])
    expected = [3 / 33, 1, 0.75 * 3 / 33 + 0.25]
    np.testing.assert_allclose(tree.predict_proba([[2], [4], [np.nan]])[:, 1], expected)


def test_c45_prunes_a_split_whose_pessimistic_errors_exceed_a_leafs():
    # At 25% confidence the leaves are charged 6(0.206) + 9(0.143) + 0.75 errors, one leaf 2.5.
    x, y = table((6, 0, 0), (9, 1, 0), (1, 2, 1))
    assert C45(categorical=[0]).fit(x, y).root_.split is None
    assert len(C45(categorical=[0], confidence=0.9).fit(x, y).root_.children) == 3


def test_twoing_halves_the_classes_where_gini_peels_off_the_largest():
    x, y = table((40, 0, 0, 0), (10, 1, 0, 1), (25, 1, 1, 2), (25, 1, 1, 3))
    assert DecisionTreeClassifier(max_depth=1).fit(x, y).tree_.feature[0] == 0
    split = TwoingTree().fit(x, y).root_.split
    assert (split.column, split.merit) == (1, pytest.approx(0.25))


@pytest.mark.parametrize(("levels", "classes"), [(6, 2), (6, 4), (14, 4)])
def test_twoing_parts_a_category_into_subsets_in_one_split(levels, classes):
    level = np.arange(840) % levels
    y = level % 2 + 2 * (np.arange(840) >= 420) * (classes > 2)
    root = TwoingTree(categorical=[0]).fit(level[:, None], y).root_
    assert abs(np.diff(root.split.branch[:levels])).tolist() == [1] * (levels - 1)
    assert not any(child.split for child in root.children)


def test_a_surrogate_routes_a_row_that_lacks_the_splitting_input():
    random = np.random.default_rng(0)
    first = random.normal(size=400)
    x = np.column_stack([first, random.normal(-first, 0.3), random.normal(size=400)])
    y, gaps = first > 0.4, x * [np.nan, 1, 1]
    assert TwoingTree().fit(x, y).score(gaps, y) > 0.88
    assert DecisionTreeClassifier().fit(x, y).score(gaps, y) < 0.7


def test_for_two_classes_twoing_and_its_pruning_agree_with_scikit_learns_gini():
    random = np.random.default_rng(1)
    x = random.integers(30, size=(600, 3))
    y = x[:, 0] + random.normal(0, 6, 600) > x[:, 1]
    ours = TwoingTree(complexity=0.004, leaf=15, smoothing=1e-9).fit(x, y)
    theirs = DecisionTreeClassifier(ccp_alpha=0.004, min_samples_leaf=15).fit(x, y)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-6)
