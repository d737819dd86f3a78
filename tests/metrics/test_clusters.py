import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.cluster import KMeans

from assay.metrics.clusters import Judge, agreement, variation


def test_the_silhouette_and_the_variation_agree_with_scikit_learn():
    x, _ = datasets.make_blobs(200, random_state=0)
    x = np.vstack([x, x[:20]])
    model = KMeans(4, random_state=0, tol=0).fit(x)
    expected = metrics.silhouette_score(x, model.labels_)
    assert Judge(x).indices(model.labels_)["silhouette"] == pytest.approx(expected, abs=1e-5)
    within, between = variation(x, model.labels_)
    assert within == pytest.approx(model.inertia_)
    assert within + between == pytest.approx(len(x) * x.var(axis=0).sum())


def test_separation_prefers_two_rings_where_the_silhouette_prefers_halves():
    x, rings = datasets.make_circles(300, noise=0.03, factor=0.5, random_state=0)
    true, halves = (Judge(x).indices(labels) for labels in (rings, (x[:, 0] > 0).astype(int)))
    assert true["silhouette"] < halves["silhouette"]
    assert true["separation"] > 5 * halves["separation"]


def test_separation_is_not_flattered_by_one_far_row_or_by_much_noise():
    x, groups = datasets.make_blobs(200, centers=[[0, 0], [7, 0]], random_state=0)
    x[0] = 50
    judge = Judge(x)
    cores = np.where(np.hypot(x[:, 0] - 7 * groups, x[:, 1]) < 1, groups, -1)
    for rival in (np.arange(200) == 0).astype(int), cores:
        assert judge.indices(groups)["separation"] > 2 * judge.indices(rival)["separation"]


def test_kappa_matches_clusters_to_groups_and_unknown_labels_are_left_out():
    known = np.array([0, 0, 0, 1, 1, 1, 1, 0, -1])
    labels = np.array([2, 2, 2, 0, 0, 1, -1, 0, 1])
    found = agreement(known, labels)
    matched = [0, 0, 0, 1, 1, 9, 9, 1]
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(known[:8], matched))
    assert found["ari"] == pytest.approx(metrics.adjusted_rand_score(known[:8], labels[:8]))
