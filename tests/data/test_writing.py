import csv
import errno

import pandas as pd
import pytest

from assay.data.writing import write_table
from assay.errors import AssayError, DataError, UsageError

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
HARMLESS = ["-1", "+1", "-1.5e3", "-5%", "-", "a=b", 'say "a, b"', "two\nlines"]


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_formulas_stay_text_in_csv_and_values_stay_exact_in_parquet(tmp_path):
    frame = pd.DataFrame({"=name": pd.Categorical(FORMULAS + HARMLESS), "n": -1 / 3})
    write_table([frame], tmp_path / "a.csv")
    head, *rows = rows_of(tmp_path / "a.csv")
    assert head == ["'=name", "n"]
    assert [row[0] for row in rows] == [f"'{text}" for text in FORMULAS] + HARMLESS
    assert {float(row[1]) for row in rows} == {-1 / 3}
    write_table([frame], tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").to_dict("list") == frame.to_dict("list")


def test_how_cells_are_spelled(tmp_path):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2020-01-02", None]),
            "at": pd.to_datetime(["2020-01-02 03:04", "2020-01-03 00:00"]),
            "flag": [True, False],
            "mixed": [1.0, "é"],
        }
    )
    assert write_table([frame, frame.iloc[:0]], tmp_path / "a.csv") == 2
    assert (tmp_path / "a.csv").read_text(encoding="utf-8") == (
        "day,at,flag,mixed\n2020-01-02,2020-01-02 03:04:00,True,1\n,2020-01-03 00:00:00,False,é\n"
    )
    write_table([pd.DataFrame({"x": [1.5, None]})], tmp_path / "a.csv")
    assert rows_of(tmp_path / "a.csv") == [["x"], ["1.5"], [""]]


def test_batches_whose_types_differ(tmp_path):
    batches = [pd.DataFrame({"x": cells}) for cells in ([None], pd.Categorical(["a"]), ["b"])]
    write_table(batches, tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet")["x"].fillna("gap").tolist() == ["gap", "a", "b"]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
@pytest.mark.parametrize("fault", [DataError("bad row"), OSError(errno.ENOSPC, "full")])
def test_a_failure_leaves_the_earlier_file_whole(tmp_path, name, fault):
    def batches():
        yield pd.DataFrame({"x": [1]})
        raise fault

    (tmp_path / name).write_text("earlier")
    with pytest.raises(AssayError) as caught:
        write_table(batches(), tmp_path / name)
    assert caught.value.exit_status == (3 if isinstance(fault, DataError) else 1)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "earlier")]


@pytest.mark.parametrize("name", ["a.xlsx", "folder.csv", "file/a.csv"])
def test_places_that_cannot_be_written(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="Cannot write"):
        write_table([pd.DataFrame({"x": [1]})], tmp_path / name)
