"""What every classification and regression algorithm must do."""

import pickle

import numpy as np
import pytest

from assay.algorithms.tables.base import Shape
from assay.problems import problem_named
from assay.search.tuning import within
from tests.samples import table_for

TARGETS = {"classification": ["churn", "tier"], "regression": ["spend"]}
LEARNERS = [
    pytest.param(learner, target, id=f"{name}-{target}")
    for problem, targets in TARGETS.items()
    for name, learner in problem_named(problem).algorithms().items()
    for target in targets
    if not learner.baseline
]
CLASSES = {"churn": 2, "tier": 3, "spend": 0}


@pytest.mark.parametrize(("learner", "target"), LEARNERS)
def test_it_beats_the_baseline_and_scores_a_row_the_same_in_any_batch(solve, learner, target):
    frame = table_for(target).assign(weight=lambda rows: 1 + rows.index % 2)
    solved = solve(frame, target=target, algorithms=learner.name, trials=1, weight="weight")
    (entry,) = (e for e in solved.findings.leaderboard if e.algorithm == learner.name)
    if entry.status == "declined":
        assert target == "tier"
        assert "two classes" in entry.reason
        return
    outcome, metric = solved.outcome, solved.job.metric.name
    assert (entry.status, entry.reason, outcome.best) == ("scored", None, learner.name)
    assert outcome.metrics[metric] < 0.9 * outcome.baseline[metric]
    model = pickle.loads(pickle.dumps(outcome.model))
    together = model.score(frame).frame.select_dtypes("number")
    alone = model.score(frame[7:8]).frame.select_dtypes("number")
    np.testing.assert_allclose(alone, together[7:8], rtol=1e-4, atol=1e-5)
    wild = frame[7:9].assign(
        **{name: [frame[name][7], -1e300] for name in frame.select_dtypes(float)}
    )
    beside = model.score(wild).frame.select_dtypes("number")
    np.testing.assert_allclose(beside[:1], alone, rtol=1e-4, atol=1e-5)
    assert np.isfinite(beside).all(axis=None)


@pytest.mark.parametrize(("learner", "target"), LEARNERS)
@pytest.mark.parametrize("rows", [8, 1000, 1_000_000])
def test_its_starts_lie_in_its_space_and_have_a_cost(learner, target, rows):
    shape = Shape(rows, 12, 3, 20, CLASSES[target], lowest=1, skewed=target == "spend")
    starts = learner.starts(shape)
    for start in starts:
        params = {**starts[0].params, **start.params}
        assert within(learner.space(shape), params)
        assert 0 < learner.cost(shape, params) < np.inf
    assert learner.summary.endswith(".")
