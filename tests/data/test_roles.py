import numpy as np
import pandas as pd
import pytest

from assay.errors import DataError

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12", "1,234"], [1234.5, 12, 1234]),
        (["1.234,5", "12", "1.234"], [1234.5, 12, 1234]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1 234,5", "2\u202f000", "1'000"], [1234.5, 2000, 1000]),
        (["12,34,567.5", ".5", "+3", "1e-3"], [1234567.5, 0.5, 3, 0.001]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "6-", "−7"], [1200.5, -3, -4, -5, -6, -7]),
        (["3,50 €", "EUR 4", "R$ 5", "6 kr"], [3.5, 4, 5, 6]),
        (["12.5%", "1.1 %", "-3%"], [0.125, 0.011, -0.03]),
        (["1", "?", "#N/A", "n/a", "NULL", "-", "", "None"], [1, *[NAN] * 7]),
        (["0", "0.5", "007.5"], [0, 0.5, 7.5]),
    ],
)
def test_numbers(column, cells, numbers):
    found, values, notes = column(*cells)
    np.testing.assert_array_equal(values, numbers)
    assert (found.role, notes) == ("number", "")


def test_a_mark_that_could_be_either_is_settled_by_the_file_or_reported(load, column):
    assert load("a;b\n1.234;0,5\n").frame["a"][0] == 1234
    assert load('a,b\n"1,234",0.5\n').notes == []
    assert load("a;b\n1.234;x\n12;y\n").frame["a"].tolist() == [1234, 12]
    _, values, notes = column("1,234", "2,500")
    assert values.tolist() == [1234, 2500]
    assert "decimal=comma" in notes
    assert column("1,234", "2,500", decimal="comma")[1].tolist() == [1.234, 2.5]
    assert column(*["1,234"] * 50, "12,34")[1][0] == 1234


def test_stray_words_and_infinities_are_reported_with_their_rows(column):
    found, values, notes = column(*range(30), "oops", "NA", "see note", "-inf")
    assert (found.role, found.gaps, values.isna().sum()) == ("number", True, 3)
    assert "'oops', 'see note' in data rows 31, 33" in notes
    assert "infinite in data row 34" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["01", "1", "10"],
        ["4000000000000001", "4000000000000002"],
        ["True", "False"],
        ["None", "NA", "EU"],
        ["NA", "None"],
        ["2", "3", "4", "5more"] * 5,
        ["1.2.10", "1.3.11", "2.1.12"],
        ["2010-11", "2012-13", "2013-14", "2014-15"],
        ["May", "June"],
        ["10:30", "11:45"],
        ["a0Bx93kQ", "a0bX93kQ"],
    ],
)
def test_labels_stay_as_typed(column, cells):
    found, values, _ = column(*cells)
    assert (found.role, values.tolist()) == ("category", cells)
    assert found.levels == tuple(sorted(set(cells)))


def test_labels_that_differ_by_case_merge_into_the_commonest(column):
    found, values, notes = column("yes", "Yes", "Yes", " YES ", "no")
    assert (found.levels, values.tolist()) == (("Yes", "no"), ["Yes"] * 4 + ["no"])
    assert "as 'Yes'" in notes


def test_only_identifiers_are_taken_for_identifiers(column):
    words = ["red", "fast", "late", "kind", "poor", "fine", "slow", "warm"]
    assert column(*(f"C{at:05}" for at in range(60)))[0].role == "identifier"
    assert column(*(f"ann.lee{at}@mail.example.org" for at in range(60)))[0].role == "identifier"
    assert column(*(f"{a} {b}" for a in words for b in words))[0].role == "text"
    assert column(*(f"shop{at % 200}" for at in range(400)))[0].role == "category"
    assert column(*[f"{a} and very {a} too" for a in words] * 9)[0].role == "category"
    assert column(*(f"C{at}" for at in range(60)), keep="X")[0].levels[0] == "C0"
    invoices = column(*range(500, 900), *(f"C{at}" for at in range(12)))
    assert invoices[1].notna().all()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y",
        "%m/%d/%y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%A, %B %d, %Y", "%d%b%Y",
        "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S.%f", "%Y-%m-%d %H:%M UTC",
        "%a %b %d %H:%M:%S %Y", "%Y年%m月%d日",
    ],
)  # fmt: skip
def test_dates(column, spelling):
    times = pd.date_range("2021-03-01", periods=45, freq="735min" if "%M" in spelling else "D")
    found, values, _ = column(*(time.strftime(spelling) for time in times), "n/a")
    assert (found.role, values.dtype) == ("date", "datetime64[ns]")
    assert values.tolist() == [*times, pd.NaT]


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-01", "2020-04", "2020-07"],
        ["2020Q1", "2020-Q2", "Q3 2020"],
        ["Jan 2020", "April 2020", "Jul-20"],
        ["2020M01", "4/2020", "2020 Jul"],
        ["01/01/2020", "01/04/2020", "01/07/2020"],
        ["1/1/2020", "4/1/2020", "7/1/2020"],
        ["01/01/20", "01/04/20", "01/07/20"],
        ["2020-01-01T00:00+01:00", "2020-04-01T00:00+02:00", "2020-07-01T00:00+02:00"],
    ],
)
def test_periods_are_their_first_days(column, cells):
    assert column(*cells)[1].tolist() == list(pd.date_range("2020", periods=3, freq="QS"))


def test_zoned_times_become_utc_across_a_change_of_the_clocks(column):
    values = column("2021-10-31 02:00+02:00", "2021-10-31 02:00+01:00")[1]
    assert values.tolist() == list(pd.date_range("2021-10-31", periods=2, freq="h"))


def test_day_and_month_that_cannot_be_told_apart(column, load):
    cells = ["03/04/2020", "05/06/2020"]
    with pytest.raises(DataError, match=r"'x'.*03/04/2020.*date_order"):
        column(*cells)
    assert column(*cells, date_order="mdy")[1][0] == pd.Timestamp("2020-03-04")
    assert column("21-03-01", "21-03-02", date_order="ymd")[1][0] == pd.Timestamp("2021-03-01")
    assert column(*cells, exclude="x")[0].role == "category"
    assert load("a,b\n03/04/2020,25/04/2020\n").frame["a"][0] == pd.Timestamp("2020-04-03")


def test_a_spreadsheets_day_numbers_are_dates_only_where_a_date_is_expected(load):
    text = "start,Order date,salary\n45292,45292,45292\n45293,45293,45293\n"
    row = load(text, time="start").frame.iloc[0].tolist()
    assert row == [pd.Timestamp("2024-01-01")] * 2 + [45292]


def test_the_fraction_of_a_day_number_is_the_time_of_day(load):
    dataset = load("at,y\n44263,1\n44263.0416666667,2\n44263.5,3\n", time="at")
    assert dataset.frame["at"].tolist() == [pd.Timestamp(2021, 3, 8, hour) for hour in (0, 1, 12)]


def test_roles_can_be_set(column):
    assert column("01", "02", roles={"X": "number"})[1].tolist() == [1, 2]
    assert column("1", "2", roles={"x": "category"})[0].levels == ("1", "2")
    assert column("1999", "2000", roles={"x": "date"})[1][1] == pd.Timestamp("2000-01-01")
    assert column("45292", "45293", roles={"x": "date"})[1][0] == pd.Timestamp("2024-01-01")
