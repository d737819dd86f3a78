import pickle
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from assay.config.reading import ReadingSettings
from assay.data.reading import read_table
from assay.data.schema import Column, as_text, parse_columns, parse_with_notices
from assay.errors import DataError

TRAINING = """price,share,zip,city,day,flag
"1,200.5",0.5,01,Oslo,25/01/2020,TRUE
30,0.25,02,Lima,03/02/2020,FALSE
"""


def listed(values):
    return [None if pd.isna(value) else value for value in values]


@pytest.mark.parametrize(
    ("training", "cells", "labels"),
    [
        (["-1", "+1"], ["+1", "1", "-1", "NA"], ["+1", "+1", "-1", None]),
        (["1", "1", "1.0", "0"], ["1.0", "0.0", "?", "2.0"], ["1", "0", None, "2"]),
        (["1.0", "0.0"], ["1", 0, 1.0], ["1.0", "0.0", "1.0"]),
        (["0", "1"], [1.0, 0.0, np.nan], ["1", "0", None]),
    ],
)
def test_a_numeric_target_keeps_its_spelling(column, training, cells, labels):
    target = replace(column(*training)[0], role="category", levels=())
    parsed = target.parse(pd.Series(cells))
    assert listed(parsed) == listed(target.parse(parsed)) == labels
    assert [listed(target.parse(pd.Series([cell])))[0] for cell in cells] == labels


@pytest.mark.parametrize(
    ("levels", "cells", "labels"),
    [
        (("01", "02"), pd.Series([1, 2, 3]), ["01", "02", "3"]),
        (("01", "02"), pd.Series(["1"]), ["1"]),
        (("01", "1"), pd.Series([1.0, np.nan]), ["1", None]),
        (("001", "01"), pd.Series([1]), ["1"]),
        (("1.50", "A"), pd.Series([1.5, " a ", None, ""]), ["1.50", "A", None, None]),
        (("FALSE", "TRUE"), pd.Series([True, None], dtype="boolean"), ["TRUE", None]),
        (("a", "b"), pd.Series(["c", "b"], dtype="category"), ["c", "b"]),
        (("0.1",), pd.Series([0.1], dtype="float32"), ["0.1"]),
        (("a",), pd.Series([[1], None]), ["[1]", None]),
    ],
)
def test_typed_cells_find_their_levels(levels, cells, labels):
    column = Column("x", "category", levels)
    for parsed in (column.parse(cells), parse_columns(cells.to_frame("x"), [column])["x"]):
        assert listed(parsed) == labels
        assert tuple(parsed.cat.categories[: len(levels)]) == levels


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series([1, None], dtype="Int64"),
        pd.Series([True, None]),
        pd.Series([Decimal("1.0"), None]),
        pd.Series(["1", "NA"], dtype="category"),
        pd.Series([1, "?"]),
        pd.Series(["1", None], dtype="string"),
    ],
)
def test_typed_numbers(cells):
    assert listed(Column("x", "number").parse(cells)) == [1, None]


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series([date(2020, 1, 2), None]),
        pd.Series([pd.Timestamp("2020-01-02 01:00", tz="Europe/Oslo"), None]),
        pd.Series([pd.Timestamp("2020-01-02"), "n/a"]),
        pd.Series(["2020-01-02", "9999-12-31"]),
        pd.Series([20200102, np.nan]),
    ],
)
def test_typed_dates(cells):
    assert listed(Column("x", "date").parse(cells)) == [pd.Timestamp("2020-01-02"), None]


def test_a_row_parses_the_same_alone_as_in_a_batch(load):
    columns = pickle.loads(pickle.dumps(load(TRAINING).columns))
    raw = pd.DataFrame(
        {
            "FLAG": ["true", "FALSE", None, "TRUE"],
            "extra": 1,
            " Day ": ["03/04/2020", "2020-04-05", "soon", None],
            "city": ["OSLO", "Pune", "Lima", "Oslo"],
            "zip": ["01", "1", "02", "02"],
            "share": ["12%", "0.125", "?", "1e-2"],
            "price": ["1,234", "$5", "oops", "7"],
        }
    )
    batch, notices = parse_with_notices(pd.concat([raw] * 5, ignore_index=True), columns)
    assert batch.iloc[0].tolist() == [1234, 0.12, "01", "Oslo", pd.Timestamp("2020-04-03"), "TRUE"]
    assert sorted(notices.values()) == [5, 5]
    for at in range(len(raw)):
        alone = parse_columns(raw.iloc[[at]], columns)
        assert listed(alone.loc[at]) == listed(batch.loc[at])
    pd.testing.assert_frame_equal(parse_columns(batch, columns), batch)
    assert parse_columns(raw.iloc[:0], columns).dtypes.map(str).equals(batch.dtypes.map(str))


def test_new_data_may_be_written_in_another_way_than_the_training_data(load):
    columns = load("big,small,rate,day\n5000,1.5,12.5,2020-01-05\n900,2.5,30,2020-01-06\n").columns
    row = {"big": "1.234", "small": "2,5", "rate": "12%", "day": "25.01.2020"}
    parsed = parse_columns(pd.DataFrame([row]), columns).iloc[0].tolist()
    assert parsed == [1234, 2.5, 12, pd.Timestamp("2020-01-25")]
    row |= {"big": "1,234", "small": "1,234"}
    assert parse_columns(pd.DataFrame([row]), columns).iloc[0, :2].tolist() == [1234, 1.234]
    with pytest.raises(DataError, match="cannot be told apart"):
        parse_columns(pd.DataFrame([row | {"day": "01/02/2020"}]), columns)


def test_points_between_thousands_in_a_file_with_semicolons(load, save):
    columns = load("a,b\n3760,1.5\n800,2.5\n").columns
    for text in ("a;b\n3.760;2\n", "a;b\n3,760;2\n"):
        raw = read_table(save(text), ReadingSettings())
        assert parse_columns(raw, columns).iloc[0].tolist() == [3760, 2]


def test_missing_and_mistyped_columns_are_named():
    columns = [Column("age", "number")]
    with pytest.raises(DataError, match=r"lacks 'age'.*'agee'"):
        parse_columns(pd.DataFrame({"agee": [1]}), columns)
    with pytest.raises(DataError, match="numbers in 'age', but it holds 'Oslo'"):
        parse_columns(pd.DataFrame({"age": ["Oslo"] * 30}), columns)


def test_as_text_keeps_spellings():
    assert listed(as_text(pd.Series([1.0, 2.5, None]))) == ["1", "2.5", None]
    assert listed(as_text(pd.Series(["b", "B", "01", "NA"]))) == ["b", "B", "01", "NA"]
