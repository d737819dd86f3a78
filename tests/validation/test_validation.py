import numpy as np
import pytest

from assay.config.loading import make_config
from assay.errors import DataError, UsageError
from assay.problems.question import pose
from assay.validation import reject_failures, validate
from tests.samples import table_for


@pytest.fixture
def check(tmp_path):
    def check(frame, **settings):
        frame.to_csv(tmp_path / "data.csv", index=False)
        question = pose(make_config({"data": tmp_path / "data.csv", "target": "spend", **settings}))
        checks = question.problem.checks(question.config, question.dataset)
        verdicts = validate(question.dataset, checks, question.config.expectations)
        reject_failures(verdicts)
        return verdicts

    return check


def between(column, **bounds):
    return {"type": "expect_column_values_to_be_between", "column": column, **bounds}


def test_good_data_passes_every_check(check):
    in_set = {"type": "expect_column_values_to_be_in_set", "column": "City"}
    own = [between("age", min_value=0), in_set | {"value_set": ["Oslo", "Lima", "Pune"]}]
    verdicts = check(table_for("spend").assign(w=1), expectations=own, time="age", weight="w")
    assert [verdict.column for verdict in verdicts[-2:]] == ["age", "city"]


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda frame: frame[:0], {}, "rows"),
        (lambda frame: frame.assign(spend=np.nan), {}, "'spend' is filled in fewer than 10"),
        (lambda frame: frame.assign(spend=3), {}, "'spend' never varies"),
        (lambda frame: frame, {"target": "city", "problem": "regression"}, "'city' holds text"),
        (lambda frame: frame, {"time": "city"}, "--time needs dates or numbers"),
        (lambda frame: frame.assign(w=-1), {"weight": "w"}, "'w' has negative values"),
        (lambda frame: frame, {"expectations": [between("height", min_value=0)]}, "'height'"),
        (lambda frame: frame, {"expectations": [between("city", min_value=0)]}, "not be evaluated"),
    ],
)
def test_bad_data_is_rejected_with_the_column_and_the_reason(check, change, settings, message):
    with pytest.raises(DataError, match=message):
        check(change(table_for("spend")), **settings)


def test_a_failed_expectation_counts_rows_but_shows_no_cell(check):
    frame = table_for("spend")
    frame.loc[:2, "age"] = 98765
    with pytest.raises(DataError, match=r"'age' fails .*max_value=120.*Rows affected: 3") as caught:
        check(frame, expectations=[between("age", max_value=120)])
    assert "98765" not in str(caught.value)


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ({"type": "expect_column_values_to_be_betwen"}, "Did you mean"),
        (between("age", minimum=3), "minimum"),
    ],
)
def test_a_wrong_expectation_is_a_usage_error(check, expectation, message):
    with pytest.raises(UsageError, match=message):
        check(table_for("spend"), expectations=[expectation])
