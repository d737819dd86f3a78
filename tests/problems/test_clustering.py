import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from assay.configs.clustering import customers
from assay.errors import DataError, UsageError
from assay.exhibits import Figure, Table
from assay.problems.clustering import job


def blobs(rows=150, centres=((0, 0), (9, 0), (0, 9))):
    x, groups = datasets.make_blobs(rows, centers=centres, random_state=0)
    return pd.DataFrame(x, columns=["x", "y"]).assign(group=groups)


def tables(solved):
    return {e.file: e.frame for e in solved.outcome.exhibits if isinstance(e, Table)}


def test_it_finds_and_profiles_segments_in_mixed_columns(solve):
    frame = customers(200)
    solved = solve(frame, problem="clustering", target="kind")
    written, metrics = solved.outcome.outputs["clusters.csv"], solved.outcome.metrics
    assert list(written) == ["customer", "cluster"]
    assert written.customer.tolist() == frame.customer.tolist()
    assert metrics["clusters"] == 4
    assert min(metrics["ari"], metrics["kappa"], metrics["stability"]) > 0.95
    assert "unrelated" in solved.job.excluded["region"]
    assert "proxy" in solved.notes
    assert solved.predict(frame.drop(columns="region")).to_dict() == written.to_dict()
    summary, profiles = tables(solved)["cluster_summary.csv"], tables(solved)["profiles.csv"]
    assert summary.rows.tolist() == written.cluster.value_counts().tolist()
    retired = written.cluster[frame.kind == "retired"].iloc[0]
    assert summary["what sets it apart"][retired].startswith("age high at")
    baskets = profiles[profiles.feature == "basket"]
    np.testing.assert_allclose(baskets["mean"], frame.basket.groupby(written.cluster).mean())
    elbow = tables(solved)["elbow.csv"].set_index("clusters")
    within, between = metrics["within_variation"], metrics["between_variation"]
    assert elbow.within_share[4] == pytest.approx(within / (within + between))
    assert tables(solved)["dendrogram.csv"].rows.iloc[0] == 200
    drawn = {e.title for e in solved.outcome.exhibits if isinstance(e, Figure)}
    assert drawn == {"Profiles", "The clusters in a plane", "The elbow", "Dendrogram"}


def test_it_finds_clusters_that_are_not_round(solve):
    x, moons = datasets.make_moons(250, noise=0.05, random_state=0)
    frame = pd.DataFrame(x, columns=["x", "y"]).assign(moon=moons)
    assert solve(frame, problem="clustering", target="moon").outcome.metrics["ari"] == 1


def test_the_target_changes_nothing_but_the_scores(solve):
    frame = blobs().assign(group=np.arange(150) % 2)
    told = solve(frame, problem="clustering", target="group", trials=2).outcome
    blind = solve(frame.drop(columns="group"), problem="clustering", trials=2).outcome
    pd.testing.assert_frame_equal(told.outputs["clusters.csv"], blind.outputs["clusters.csv"])
    assert abs(told.metrics["ari"]) < 0.05
    assert "ari" not in blind.metrics


def test_the_users_number_of_clusters_binds_every_algorithm(solve):
    solved = solve(blobs(), exclude="group", clusters=5, algorithms="all", trials=7)
    assert solved.question.problem.name == "clustering"
    assert {t.results[0].data.count for t in solved.findings.trials if t.results} == {5}
    assert set(solved.outcome.outputs["clusters.csv"].cluster) - {-1} == set(range(5))
    (hdbscan,) = (e for e in solved.findings.leaderboard if e.algorithm == "hdbscan")
    assert (hdbscan.status, hdbscan.reason) == ("declined", "it found no partition into 5 clusters")


@pytest.mark.parametrize(
    ("name", "far"), [("dbscan", True), ("hdbscan", True), ("hierarchical", False)]
)
def test_new_rows_are_assigned_and_far_ones_are_noise_where_there_is_noise(solve, name, far):
    frame = blobs()
    solved = solve(frame, problem="clustering", target="group", algorithms=name, trials=1)
    found = solved.outcome.outputs["clusters.csv"].cluster.groupby(frame.group).median()
    new = solved.predict(pd.DataFrame({"y": [0.1, 0.1, 9.1, 90], "x": [0.1, 9.1, 0.1, 0]}))
    assert new.cluster.tolist() == [*found, -1 if far else found[2]]


def test_a_long_table_is_clustered_on_a_sample_and_every_row_is_assigned(solve, monkeypatch):
    monkeypatch.setattr(job, "SAMPLE", 300)
    frame = blobs(50_000).sort_values("group")
    solved = solve(frame, problem="clustering", target="group", algorithms="hierarchical", trials=1)
    assert solved.job.shape.rows == 300
    assert len(solved.outcome.outputs["clusters.csv"]) == 50_000
    assert solved.outcome.metrics["ari"] > 0.99
    assert "sample of 300 rows" in solved.notes


def test_one_typo_does_not_become_the_clustering(solve):
    frame = blobs()
    frame.loc[0, "x"] = 1e9
    assert solve(frame, problem="clustering", target="group").outcome.metrics["ari"] > 0.95


def test_categories_alone_can_be_clustered(solve):
    random, group = np.random.default_rng(0), np.arange(240) % 3
    answers = np.where(
        random.random((240, 6)) < 0.85, group[:, None], random.integers(3, size=(240, 6))
    )
    frame = pd.DataFrame(np.array(["yes", "no", "maybe"])[answers]).add_prefix("q")
    solved = solve(frame.assign(group=group), problem="clustering", target="group")
    assert solved.outcome.metrics["ari"] > 0.9


def test_rows_with_no_clusters_bring_a_warning(solve):
    assert "one mass" in solve(blobs(200, [(0, 0)]), problem="clustering").notes
    assert "one mass" not in solve(blobs(), problem="clustering", target="group", trials=1).notes


def test_impossible_requests_are_refused(solve):
    with pytest.raises(UsageError, match="at most 2"):
        solve(pd.DataFrame({"x": [1.5, 2.5] * 10}), clusters=3)
    with pytest.raises(DataError, match=r"No column is left.*'x': constant"):
        solve(pd.DataFrame({"x": [1.5] * 10}), problem="clustering")
    with pytest.raises(UsageError, match="does not apply to density"):
        solve(blobs(), problem="density", clusters=3)
