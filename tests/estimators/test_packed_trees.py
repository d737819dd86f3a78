import lightgbm
import numpy as np
import pytest

from assay.estimators.packed_trees import PackedTrees


def rows(count, seed):
    """Numbers without and with gaps, zeros, and categories of 3 and 70 levels."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(count, 3)) * [1, 1, 2]
    x = np.column_stack(
        [numbers[:, :2], numbers[:, 2].round(), random.integers(0, [3, 70], (count, 2))]
    )
    x[random.random(x.shape) < [0, 0.2, 0, 0, 0.1]] = np.nan
    signal = x[:, 0] * np.isnan(x[:, 1]) + np.nansum(np.sin(x * [1, 2, 3, 4, 5]), axis=1)
    return x, signal + random.normal(size=count)


@pytest.mark.parametrize("leaves", [2, 5, 32, 300])
@pytest.mark.parametrize("classes", [0, 2, 7])
def test_the_scores_are_lightgbms_own(leaves, classes):
    x, y = rows(2000, 0)
    settings = {"num_leaves": leaves, "min_data_in_leaf": 2, "min_data_per_group": 5}
    if classes:
        y = y.round() % classes
        settings |= (
            {"objective": "multiclass", "num_class": classes}
            if classes > 2
            else {"objective": "binary"}
        )
    data = lightgbm.Dataset(x, y, categorical_feature=[3, 4])
    booster = lightgbm.train(settings | {"verbosity": -1}, data, 25)
    new = np.vstack([rows(1001, 1)[0], x[:100]])
    odd = np.random.default_rng(2).choice([np.nan, np.inf, -1, 0, 64, 500], new.shape)
    new[::3] = np.where(np.random.default_rng(3).random(new.shape) < 0.3, odd, new)[::3]
    expected = booster.predict(new, raw_score=True).reshape(len(new), -1)
    np.testing.assert_allclose(
        PackedTrees(booster.model_to_string()).scores(new), expected, atol=1e-12
    )


def test_a_model_without_a_split_gives_the_mean():
    booster = lightgbm.train({"verbosity": -1}, lightgbm.Dataset(np.ones((9, 1)), np.arange(9)))
    assert PackedTrees(booster.model_to_string()).scores(np.ones((3, 1))).tolist() == [[4]] * 3
