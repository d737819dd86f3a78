import numpy as np
import pandas as pd
import pytest

from assay.data.schema import Column
from assay.errors import DataError
from assay.lifecycle.drift import Tally
from assay.lifecycle.profile import Histogram
from assay.lifecycle.references import find_model
from assay.prediction import predict_file
from tests.lifecycle.driving import notes
from tests.samples import table_for

DATA, FRESH = table_for("churn", 1500), table_for("churn", 300, seed=1)


def shift(role, before, *batches):
    tally = Tally(Histogram.of(Column("x", role), pd.Series(before), binned=True))
    for batch in batches:
        tally.add(pd.Series(batch))
    return tally.shift(0.2)


def test_the_index_is_the_textbook_one_however_the_rows_are_batched():
    before, now = ["a"] * 5000 + ["b"] * 5000, ["a"] * 8000 + ["b"] * 2000
    found = shift("category", before, now)
    assert found.psi == pytest.approx(0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5), abs=2e-3)
    assert found.change == "'a': 50% of rows before, 80% now"
    assert shift("category", before, now[:8000], now[8000:]) == found


@pytest.mark.parametrize("rows", [30, 60, 200])
def test_small_batches_raise_no_false_alarms(rows):
    random = np.random.default_rng(0)
    before = random.normal(size=500)
    assert sum(shift("number", before, random.normal(size=rows)).shifted for _ in range(100)) <= 1
    assert shift("number", before, random.normal(2, size=rows)).shifted
    assert shift("number", before, [np.nan] * rows).change.startswith("missing")


def test_retraining_measures_the_new_rows_alone(run):
    run(DATA)
    later = run(pd.concat([DATA, FRESH[:100].assign(age=FRESH.age[:100] + 40)]))
    assert [found.column for found in later.result.drift if found.shifted] == ["age"]
    assert "Shifted since version 1: 'age'" in notes(later)
    assert pd.read_csv(later.folder / "drift.csv").column[0] == "age"


def test_retraining_rejects_a_broken_schema(run, model):
    run(DATA, scheduled=True)
    broken = {
        "is missing": DATA.drop(columns="age"),
        "is empty": DATA.assign(age=None),
        "no longer holds numbers": DATA.assign(age=np.where(DATA.age > 50, "old", "young")),
    }
    for fault, frame in broken.items():
        result = run(frame, scheduled=True).result
        assert result.status == "rejected" and f"'age' {fault}" in result.error
    assert len(model.versions()) == 1
    assert run(broken["is missing"], scheduled=True, check_schema=False).result.promoted


def test_prediction_reports_shifts_and_rejects_broken_data(run, name, tmp_path):
    adults = {"type": "expect_column_values_to_be_between", "column": "age", "min_value": 18}
    enough = {"type": "expect_table_row_count_to_be_between", "min_value": 1000}
    run(DATA, expectations=[adults, enough])
    stored, out = find_model(name), tmp_path / "out.csv"

    def predict(*frames):
        for at, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"new{len(frames)}-{at}.csv", index=False)
        return predict_file(stored, tmp_path / f"new{len(frames)}-*.csv", out)

    assert predict(FRESH).warnings == predict(FRESH[:1].assign(income=None)).warnings == []
    written = predict(FRESH.assign(city="Lima"), FRESH.assign(city="Lima"))
    assert written.rows == 600 and "Shifted since training: 'city'." in written.warnings[0]
    with pytest.raises(DataError, match="'visits'"):
        predict(FRESH.assign(visits="often"))
    with pytest.raises(DataError, match="'age' fails"):
        predict(FRESH.assign(age=3))
    assert len(pd.read_csv(out)) == 600
