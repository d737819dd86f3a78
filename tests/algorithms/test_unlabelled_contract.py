"""What every algorithm of clustering, outliers and density must do."""

import pickle

import numpy as np
import pandas as pd
import pytest

from assay.algorithms.unlabelled import Shape
from assay.problems import problem_named
from assay.search.tuning import within

ALGORITHMS = [
    pytest.param(problem, algorithm, id=f"{problem}-{name}")
    for problem in ("clustering", "outliers", "density")
    for name, algorithm in problem_named(problem).algorithms().items()
]


def groups(strange):
    """Three groups in mixed columns with gaps. Strange rows are far off, in new levels."""
    random = np.random.default_rng(0)
    group = np.arange(180) % 3
    x = random.normal(size=(180, 3)) + 9 * np.eye(3)[group]
    frame = pd.DataFrame(x).add_prefix("x").assign(plan=np.array(["a", "b", "NA"])[group])
    frame.loc[100:103, "x1"] = np.nan
    if not strange:
        return frame.assign(label=group)
    frame.iloc[:3, :3] = [[40, -30, 5], [-35, 4, 30], [3, 45, -30]]
    frame.loc[:2, "plan"] = ["p", "q", "r"]
    return frame.assign(label=frame.index < 3)


@pytest.mark.parametrize(("problem", "algorithm"), ALGORITHMS)
def test_it_finds_the_structure_and_treats_a_row_the_same_in_any_batch(solve, problem, algorithm):
    frame = groups(strange=problem == "outliers")
    solved = solve(frame, problem=problem, target="label", algorithms=algorithm.name, trials=1)
    outcome = solved.outcome
    (entry,) = (e for e in solved.findings.leaderboard if e.algorithm == algorithm.name)
    assert (entry.status, entry.reason) == ("scored", None)
    if problem == "density":
        # The density that made the rows has a mean log of -5.36; the best round Gaussian, -9.8.
        assert -9.8 < entry.score < -5
    else:
        assert outcome.best == algorithm.name
        assert outcome.metrics["ari" if problem == "clustering" else "auc"] > 0.9
    model, (written,) = pickle.loads(pickle.dumps(outcome.model)), outcome.outputs.values()
    pd.testing.assert_frame_equal(model.score(frame).frame, written)
    for row in 1, 50, 101:
        alone = model.score(frame[row : row + 1]).frame
        pd.testing.assert_frame_equal(alone, written[row : row + 1], atol=1e-5)
    assert list(model.score(frame[:0]).frame) == list(written)


@pytest.mark.parametrize(("problem", "algorithm"), ALGORITHMS)
def test_its_starts_lie_in_its_space_and_have_a_cost(problem, algorithm):
    for shape in Shape(5, 1, 1, 0, 5), Shape(900, 20, 9, 3, 900), Shape(4000, 400, 400, 0, 10**6):
        starts = algorithm.starts(shape)
        for start in starts:
            params = {**starts[0].params, **start.params}
            assert within(algorithm.space(shape), params)
            assert 0 < algorithm.cost(shape, params) < np.inf
    assert algorithm.summary.endswith(".")


AWKWARD = {
    "five rows": pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]}),
    "repeats": pd.DataFrame({"x": [0.5] * 30 + [2.5] * 10, "y": ["a"] * 30 + ["b"] * 10}),
    "wide": pd.DataFrame(np.random.default_rng(0).normal(size=(12, 60))).add_prefix("x"),
    "one column": pd.DataFrame({"x": np.random.default_rng(0).normal(1e12, 1e3, 30)}),
    "dates, text and gaps": pd.DataFrame(
        {
            "day": pd.date_range("2024-01-01", periods=40).astype(str),
            "note": [f"the parcel {n} came {'late' if n % 2 else 'on time'}" for n in range(40)],
            "seldom": [3.5] + [None] * 39,
        }
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("problem", ["clustering", "outliers", "density"])
@pytest.mark.parametrize("table", AWKWARD)
def test_none_fails_on_an_awkward_table(solve, problem, table):
    count = len(problem_named(problem).algorithms())
    solved = solve(AWKWARD[table], problem=problem, algorithms="all", trials=count)
    assert [e.reason for e in solved.findings.leaderboard if e.status == "failed"] == []
    (written,) = solved.outcome.outputs.values()
    assert len(written) == len(AWKWARD[table])
    assert np.isfinite(written.select_dtypes("number")).all(axis=None)
