import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from assay import limits
from assay.config.reading import ReadingSettings
from assay.data import delimited, files, reading, workbooks
from assay.data.reading import read_batches, read_lists, read_table
from assay.errors import DataError, UsageError

CLEAN = "day,città,price\n2024-01-30,Zürich,1234.5\n2024-01-31,Málaga,\n2024-02-01,Zürich,-0.25\n"
EXPECTED = {
    "day": pd.to_datetime(["2024-01-30", "2024-01-31", "2024-02-01"]).tolist(),
    "città": ["Zürich", "Málaga", "Zürich"],
    "price": [1234.5, "gap", -0.25],
}
HEAD, *ROWS = CLEAN.splitlines(keepends=True)
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,\nExported,2024-02-02,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + HEAD + ",,\n" + "\n  \n".join(ROWS) + ",,\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "delimiter after rows": HEAD + "".join(ROWS).replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("Zürich", '"Zürich"')
    + "\nBy: the tills\n",
    "joined files": HEAD + ROWS[0] + HEAD + ROWS[1] + ROWS[2],
    "units": HEAD + ",,EUR\n" + "".join(ROWS),
    "total": CLEAN + "Total,,1234.25\n",
    "footnote": CLEAN + "\nSource: the tills\n",
    "padded footnote": CLEAN + ",,\nSource: the tills,,\n",
}


def cells(frame):
    return {name: ["gap" if pd.isna(v) else v for v in frame[name]] for name in frame}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(load, way):
    assert cells(load(SAVED[way]).frame) == EXPECTED


def test_packed_files(load):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("sales.csv", CLEAN)
    assert cells(load(archive.getvalue(), "data.zip").frame) == EXPECTED
    assert cells(load(gzip.compress(CLEAN.encode()), "DATA.CSV.GZ").frame) == EXPECTED


def test_every_format_gives_the_same_rows_and_hashes(load, tmp_path):
    random, rows = np.random.default_rng(0), 40
    frame = pd.DataFrame(
        {
            "count": pd.Series(random.integers(0, 9, rows)).mask(random.random(rows) < 0.2),
            "fine": random.normal(size=rows),
            "short": random.normal(size=rows).round(2).astype("float32"),
            "flag": random.random(rows) < 0.5,
            "zip": random.choice(["01", "1", "NA"], rows),
            "kind": pd.Categorical(random.choice(["b", "a", None], rows)),
            "day": pd.date_range("2020-01-01", periods=rows),
            "at": pd.date_range("2020-01-01", periods=rows, freq="37min"),
            "card": [str(4000_0000_0000_0001 + 7 * at) for at in range(rows)],
            "nothing": None,
        }
    )
    frame.astype({"card": int}).set_index(frame.index * 2 + 1).to_parquet(tmp_path / "a.parquet")
    frame["short"] = frame["short"].astype(float).round(2)
    frame.to_csv(tmp_path / "a.csv", index=False)
    shouted = frame.assign(flag=frame["flag"].astype(str).str.upper())
    shouted.iloc[:, ::-1].to_csv(tmp_path / "a.tsv", sep="\t", index=False)
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    options = {"orient": "records", "date_format": "iso", "double_precision": 15}
    exact = frame.assign(fine=frame["fine"].map(repr))
    exact.to_json(tmp_path / "a.jsonl", lines=True, **options)
    exact.to_json(tmp_path / "a.json", **options)
    first, *others = map(load, sorted(tmp_path.iterdir()))
    assert len(set(first.row_hashes)) == rows
    roles = ["number"] * 3 + ["category"] * 3 + ["date", "date", "identifier"]
    assert [column.role for column in first.columns[:9]] == roles
    for other in others:
        assert {c.name: c.role for c in other.columns} == {c.name: c.role for c in first.columns}
        assert other.row_hashes.tolist() == first.row_hashes.tolist()


def test_odd_and_repeated_names(load):
    dataset = load(',"a, [b] ""é""",x,x,x.1,X\n7,1,2,3,4,5\n')
    assert list(dataset.frame) == ["column_1", 'a, [b] "é"', "x", "x.2", "x.1", "X"]
    assert dataset.frame.iloc[0].tolist() == [7, 1, 2, 3, 4, 5]
    assert "'x.2'" in dataset.notes[0].text


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.1,3.5,rose\n4.9,3.0,rose\n", ["column_1", "column_2", "column_3"], 2),
        ("# votes, by user\n30\t14\n30\t33\n", ["column_1", "column_2"], 2),
        ("0 1\n2 3\n", ["column_1", "column_2"], 2),
        ("0,1,2\n0.5,0.1,3\n", ["0", "1", "2"], 1),
        ("shop,2019,2020\nOslo,5,6\n", ["shop", "2019", "2020"], 1),
        (",value\n2020-01-01,5\n2020-01-02,6\n", ["column_1", "value"], 2),
        ("net return\n1,5\n-2,25\n", ["net return"], 2),
        ("a,b\n", ["a", "b"], 0),
        ("a,b", ["a", "b"], 0),
        ('a,b\n1,"two\nlines"\n', ["a", "b"], 1),
    ],
)
def test_finding_the_header(load, text, names, rows):
    frame = load(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_sheets(load, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["A cover"])
    for title, first in (("North", 1), ("South", 101)):
        sheet = book.create_sheet(title)
        for row in [
            ["Sales"],
            [],
            ["n", "v"],
            *([first + at, 1.234] for at in range(12)),
            [0, "?"],
        ]:
            sheet.append(row)
    book.save(path)
    found = load(path)
    assert found.frame.iloc[0].tolist() == [1, 1.234]
    assert "'North'" in found.notes[0].text
    assert load(path, sheet="south").frame["n"][0] == 101
    with pytest.raises(UsageError, match="Did you mean 'South'"):
        load(path, sheet="Suoth")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n ,\n", "is empty"),
        ("a.jsonl", b"", "is empty"),
        ("a.csv", bytes(range(256)) * 9, "not text"),
        ("a.csv", b"a,b,c\n1,2,3\n4,5", "row 3 has 2 cells where the header has 3"),
        ("a.csv", b"a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 cells"),
        ("a.csv", b'a,b\n1,"x\n2,y\n3,z\n', "never closed"),
        ("a.csv", b'a, b\n1, "x, y"\n2, "y\n3, z\n', "left open"),
        ("a.csv", b'a, b\n1, "x, y"\n2, y, z\n3, z\n', "row 3 has 3 cells"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut short"),
        ("a.zip", b"PK\x03\x04", "cut short"),
        ("a.parquet", b"PAR1abc", "cut short"),
        ("a.xlsx", b"PK\x03\x04abc", "damaged"),
        ("a.jsonl", b'{"a": 1}\n{"a": ', "line 2"),
        ("a.jsonl", b"3\n", "not a record"),
    ],
)
def test_broken_files_are_rejected(load, name, content, message):
    with pytest.raises(DataError, match=message):
        load(content, name)


def test_a_missing_file_or_a_folder_is_a_usage_error(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(UsageError):
            read_table(path, ReadingSettings())


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_batches_are_the_rows_of_the_table(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(delimited, "MOST_ROW_BYTES", 2**16)
    monkeypatch.setattr("assay.data.records.BATCH_CHARACTERS", 2**16)
    monkeypatch.setattr(reading, "BATCH_CELLS", 1000)
    frame = pd.DataFrame({"n": range(20_000), "word": ["é", None] * 10_000})
    path = tmp_path / f"data{suffix}"
    if suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix[1:]}")(path, index=False)
    batches = list(read_batches(path, ReadingSettings()))
    assert len(batches) > 2
    joined = pd.concat(batches, ignore_index=True)
    pd.testing.assert_frame_equal(joined, read_table(path, ReadingSettings()))
    assert joined["n"].astype(int).tolist() == list(range(20_000))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_longer_than_the_part_that_shows_its_layout(load, monkeypatch, encoding):
    monkeypatch.setattr(files, "MOST_ROW_BYTES", 3001)
    frame = load(("n,word\n" + "1,café\n" * 2000).encode(encoding)).frame
    assert frame["word"].tolist() == ["café"] * 2000


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_BYTES"])
def test_a_table_past_a_limit_is_refused(load, tmp_path, monkeypatch, limit):
    load(CLEAN).frame.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(limits, limit, 2)
    for path in tmp_path.iterdir():
        with pytest.raises(DataError, match="more than 2 "):
            load(path)


@pytest.mark.parametrize(
    ("limit", "text", "unit"),
    [
        ("assay.limits.MOST_COLUMNS", "".join(f'{{"k{n}": 1}}\n' for n in range(30)), "columns"),
        ("assay.data.records.MOST_ROW_BYTES", '{"a": "a text that goes on"}\n', "bytes in a line"),
        (
            "assay.data.records.MOST_JSON_LIST_BYTES",
            '[{"a": 1},\n{"a": 2},\n{"a": 3}]',
            "bytes in a list",
        ),
    ],
    ids=["keys", "line", "list"],
)
def test_records_past_a_limit_are_refused(load, monkeypatch, limit, text, unit):
    monkeypatch.setattr(limit, 20)
    with pytest.raises(DataError, match=f"more than 20 {unit}"):
        load(text, "a.json")


def test_only_a_guessed_encoding_is_reported(load):
    assert "Windows-1252" in load(CLEAN.encode("cp1252")).notes[0].text
    assert not load(CLEAN).notes and not load("a,b\n1,x\n2,y\n").notes


def test_a_far_cell_in_a_sheet_is_refused_and_a_formatted_one_is_not(load, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [["a", "b"], *[[1, 2]] * 5]:
        book.active.append(row)
    book.active["XFD9000"].number_format = "0.0"
    book.save(path)
    assert load(path).frame.shape == (5, 2)
    book.active["XFD9000"] = 1
    book.save(path)
    with pytest.raises(DataError, match=f"{workbooks.MOST_SHEET_CELLS:,} cells"):
        load(path)


@pytest.mark.parametrize(
    ("name", "text", "entries"),
    [
        ("a.txt", "whole milk\n\nNA,, 01\n", [(0, 0, "whole milk"), (2, 0, "NA"), (2, 2, "01")]),
        ("a.txt", "# a, b\r\n 1  2 \r\n", [(1, 0, "1"), (1, 1, "2")]),
        ("a.csv", '"milk, whole";#tea', [(0, 0, "milk, whole"), (0, 1, "#tea")]),
        ("a.csv", "", []),
        ("a.csv", "Sales,\n,\n" + "tea,\n" * 10, [(at, 0, "tea") for at in range(2, 12)]),
    ],
)
def test_lists(save, name, text, entries):
    assert list(read_lists(save(text, name)).itertuples(index=False, name=None)) == entries


def test_lists_with_known_items_or_an_open_quote(save):
    path = save("whole milk\ntea\n", "a.txt")
    assert read_lists(path, items=["whole milk"], most_lines=1)["item"].tolist() == ["whole milk"]
    with pytest.raises(DataError, match="left open"):
        read_lists(save('a,"b\nc,d\n'))
