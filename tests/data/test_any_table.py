"""Any small table gives a model or a clear rejection."""

import contextlib
import csv
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.config.loading import make_config
from assay.config.reading import ReadingSettings
from assay.data.reading import read_batches, read_lists
from assay.data.schema import parse_columns
from assay.data.writing import write_table
from assay.errors import DataError, UsageError
from assay.problems.question import pose
from assay.validation import reject_failures, validate

ODD = [
    "", " ", "NA", "?", "inf", "-1e400", "1e308", "1e-320", "0", "-0", "01", "1.0", "1,234",
    "1.234,5", "5%", "($3)", "True", "é", "=1+1", 'a"b', "x,y", "a\nb", "Total", "2020-02-30",
    "9999-12-31", "01/02/03", "2020Q1", "9" * 30, "12:30", "2020-01-01T00:00+01:00",
]  # fmt: skip
KINDS = [
    lambda draw, row: round(draw.gauss(0, 1), 3),
    lambda draw, row: draw.randrange(2),
    lambda draw, row: draw.randrange(12),
    lambda draw, row: draw.choice(["yes", "no"]),
    lambda draw, row: draw.choices(["a", "b", "rare"], [20, 20, 1])[0],
    lambda draw, row: draw.expovariate(1) * 10 ** draw.choice([-300, 0, 30, 300]),
    lambda draw, row: row,
    lambda draw, row: f"C{row}",
    lambda draw, row: f"2021-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
    lambda draw, row: " ".join(draw.choices(["so", "very", "good", "bad", "late", "!"], k=6)),
    lambda draw, row: draw.choice(ODD),
    lambda draw, row: 7,
    lambda draw, row: "",
]
NAMES = ["a", "A", "b c", "x[0]", 'q"', "é,", "", "prediction", "1", "{}", "a:b"]


def write_any_table(path, seed):
    """Returns the settings to run it with."""
    draw = random.Random(seed)
    kinds = [draw.choice(KINDS[: draw.choice([6, 6, None])]), *draw.choices(KINDS, k=4)]
    kinds = kinds[: draw.choice([1, 2, 3, 5, 5, 5])]
    dirt = draw.choice([0, 0, 0.03, 0.3])
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["y", "k", *draw.choices(NAMES, k=3)][: len(kinds)])
        for row in range(draw.choice([0, 3, 10, 12, 25, 25, 60, 60, 250])):
            cells = (draw.choice(ODD) if draw.random() < dirt else k(draw, row) for k in kinds)
            writer.writerow(cells)
    key = draw.choice([None, None, None, "id", "time", "weight"])
    return {"target": "y", "trials": 1, **({key: "k"} if key else {})}


def outcome_of(solve, path, seed):
    chosen = write_any_table(path, seed)
    try:
        question = pose(make_config({"data": path, **chosen}))
        config, dataset = question.config, question.dataset
        reject_failures(validate(dataset, question.problem.checks(config, dataset), ()))
        solved = solve(path, **chosen)
    except (DataError, UsageError) as error:
        assert 10 < len(str(error)) < 600
        return "rejected"
    predicted = solved.predict(dataset.raw)
    assert len(predicted) == len(dataset.raw)
    assert predicted["prediction"].notna().all()
    return "model"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_small_table_gives_a_model_or_a_rejection(solve, tmp_path):
    outcomes = {outcome_of(solve, tmp_path / "data.csv", seed) for seed in range(20)}
    assert outcomes == {"model", "rejected"}


@settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.lists(st.lists(st.sampled_from(ODD) | st.text(max_size=4), max_size=3), max_size=6),
    st.sampled_from(",;\t "),
)
def test_any_text_is_read_or_rejected(load, save, tmp_path, rows, delimiter):
    path = save("\n".join(delimiter.join(row) for row in rows))
    with contextlib.suppress(DataError):
        assert read_lists(path)["line"].is_monotonic_increasing
    with contextlib.suppress(DataError):
        dataset = load(path)
        assert len(dataset.row_hashes) == len(dataset.frame)
        assert parse_columns(dataset.frame, dataset.columns).equals(dataset.frame)
        batches = read_batches(path, ReadingSettings())
        assert write_table(batches, tmp_path / "out.csv") == len(dataset.frame)
