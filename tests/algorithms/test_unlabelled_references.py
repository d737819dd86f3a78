"""Each algorithm that is more than a call of its library, against an independent value."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn import cluster, datasets
from sklearn.covariance import MinCovDet
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import LocalOutlierFactor

from assay.algorithms.unlabelled import Shape
from assay.estimators.gaussians import Gaussians, log_parts, log_sum
from assay.problems import problem_named

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 3)) @ [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]]
NEW = 2 * RANDOM.normal(size=(20, 3))


def fitted(problem, name, x=X, **params):
    shape = Shape(len(x), x.shape[1], x.shape[1], 0, len(x))
    algorithm = problem_named(problem).algorithms()[name]
    return algorithm.fit(x, {**algorithm.starts(shape)[0].params, **params}, shape, 0)


def partitions(name, x, counts, **params):
    return list(problem_named("clustering").algorithms()[name].partitions(x, params, counts, 0))


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_hierarchical_cuts_agree_with_scikit_learn(linkage):
    (found,) = partitions("hierarchical", X, [5], linkage=linkage)
    expected = cluster.AgglomerativeClustering(5, linkage=linkage).fit_predict(X)
    assert adjusted_rand_score(found.labels, expected) == 1


def test_divisive_agrees_with_bisecting_kmeans():
    x, _ = datasets.make_blobs(200, centers=[[0, 0], [9, 0], [40, 0], [40, 20]], random_state=0)
    for found in partitions("divisive", x, [2, 3, 4], restarts=3):
        expected = cluster.BisectingKMeans(found.count, n_init=3, random_state=0).fit_predict(x)
        assert adjusted_rand_score(found.labels, expected) == 1


def test_dbscan_counts_repeated_rows_as_scikit_learn_does():
    x = np.vstack([X, X[:40]])
    for found in partitions("dbscan", x, [], neighbours=5):
        expected = cluster.DBSCAN(found.reach, min_samples=5).fit_predict(x)
        np.testing.assert_array_equal(found.labels < 0, expected < 0)
        assert found.count == expected.max() + 1


def test_bic_finds_the_number_of_gaussians():
    x, _ = datasets.make_blobs(400, centers=8 * np.eye(4), random_state=0)
    assert [
        p.count for p in partitions("gaussian_mixture", x, range(2, 12), covariance="full")
    ] == [4]


@pytest.mark.parametrize("width", [3, 9])
def test_lof_agrees_with_scikit_learn_on_stored_and_new_rows(width):
    x, new = np.split(np.random.default_rng(0).normal(size=(220, width)), [200])
    reference, scorer = LocalOutlierFactor(20, novelty=True).fit(x), fitted("outliers", "lof", x)
    np.testing.assert_allclose(scorer(x), -reference.negative_outlier_factor_, rtol=1e-6)
    np.testing.assert_allclose(scorer(new), -reference.score_samples(new), rtol=1e-6)


def test_knn_is_the_mean_distance_to_other_rows():
    scorer = fitted("outliers", "knn", neighbours=3)
    np.testing.assert_allclose(scorer(X), np.sort(cdist(X, X))[:, 1:4].mean(axis=1))
    np.testing.assert_allclose(scorer(NEW), np.sort(cdist(NEW, X))[:, :3].mean(axis=1))


def test_the_dbscan_detector_puts_dbscans_noise_beyond_its_radius():
    radius = np.quantile(np.sort(cdist(X, X))[:, 5], 0.8)
    noise = cluster.DBSCAN(radius, min_samples=6).fit_predict(X) < 0
    scores = fitted("outliers", "dbscan", neighbours=5)(X)
    assert noise.any()
    assert (scores[noise] > radius).all()
    assert (scores[~noise] <= radius).mean() > 0.98


def test_zscore_agrees_with_scipy():
    spread = stats.median_abs_deviation(X, scale="normal")
    expected = np.abs((NEW - np.median(X, axis=0)) / spread).max(axis=1)
    np.testing.assert_allclose(fitted("outliers", "zscore")(NEW), expected, rtol=1e-4)


def test_mahalanobis_agrees_with_the_minimum_covariance_determinant():
    x = np.vstack([X, X[:30] / 5 + [6, -6, 6]])
    expected = MinCovDet(support_fraction=0.75, random_state=0).fit(x).mahalanobis(x) ** 0.5
    assert np.corrcoef(fitted("outliers", "mahalanobis", x)(x), expected)[0, 1] > 0.99


@pytest.mark.parametrize("name", ["mahalanobis", "mixture", "cluster_distance", "small_cluster"])
def test_a_clump_of_outliers_does_not_hide_itself(name):
    x = np.vstack([X, X[:8] / 20 + 9])
    scores = fitted("outliers", name, x)(x)
    assert scores[200:].min() > scores[:200].max()


def test_a_relative_distance_allows_for_each_clusters_size():
    x = np.vstack([X / 10, X + 30])
    beside = np.array([[1.0, 0, 0], [32, 30, 30]])
    plain, relative = (
        fitted("outliers", "cluster_distance", x, clusters=2, trim=0, relative=relative)(beside)
        for relative in (False, True)
    )
    np.testing.assert_allclose(plain, [1, 2], atol=0.2)
    assert relative[0] > 3 * relative[1]


def test_rare_category_is_the_surprise_beyond_the_columns_usual_one():
    codes = np.array([[2]] * 90 + [[3]] * 10)
    surprise = -np.log(np.array([90.5, 10.5, 0.5]) / 100)
    expected = surprise - surprise @ [0.9, 0.1, 0]
    scores = fitted("outliers", "rare_category", codes)(np.array([[2], [3], [7]]))
    np.testing.assert_allclose(scores, expected)


@pytest.mark.parametrize(
    ("name", "params", "expected"),
    [
        (
            "gaussian",
            {},
            stats.multivariate_normal(X.mean(axis=0), np.cov(X.T, ddof=0)).logpdf(NEW),
        ),
        ("kde", {}, stats.gaussian_kde(X.T).logpdf(NEW.T)),
        ("pca", {"components": 1}, PCA(1).fit(X).score_samples(NEW)),
    ],
)
def test_densities_agree_with_scipy_and_scikit_learn(name, params, expected):
    mixture = fitted("density", name, **params)
    np.testing.assert_allclose(log_sum(log_parts(mixture, NEW)), expected, rtol=1e-4)


def test_gaps_are_integrated_out():
    covariance, weights = np.cov(X.T), np.array([0.3, 0.7])
    gappy = np.where(np.random.default_rng(0).random(NEW.shape) < 0.4, np.nan, NEW)
    found = np.exp(Gaussians(weights, X[:2], covariance).log_parts(gappy))
    for row, parts in zip(gappy, found, strict=True):
        known = ~np.isnan(row)
        marginals = [
            stats.multivariate_normal.pdf(row[known], mean[known], covariance[np.ix_(known, known)])
            if known.any()
            else 1
            for mean in X[:2]
        ]
        np.testing.assert_allclose(parts, weights * marginals)
