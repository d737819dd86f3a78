import sqlite3
from contextlib import closing

import pytest

from assay.config.loading import dump_config, load_config, make_config
from assay.data.dataset import Dataset
from assay.data.sources import read_source
from assay.errors import AssayError, DataError, UsageError
from assay.problems.question import experiment_name


def read(**settings):
    return read_source(make_config(settings))[0]


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "my shop #1.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE sales (id INTEGER, city TEXT, amount REAL)")
        rows = [(2**60 + 1, "Oslo", 1.5), (None, "NA", None), (3, "Lima :a", 2.5)]
        database.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    return path


def test_a_pattern_stacks_its_files_by_name(tmp_path):
    folder = tmp_path / "exports [old]"
    folder.mkdir()
    (folder / "sales-2.csv").write_text("y,x\n4,03\n")
    (folder / "sales-1.csv").write_text("x,y\n01,2\n")
    (folder / "sales-3.csv").write_text("x,y\n")
    (folder / ".sales-4.csv").write_text("half")
    assert read(data=folder / "*.csv").astype(str).values.tolist() == [["01", "2"], ["03", "4"]]
    assert (
        experiment_name(make_config({"data": folder / "sales-*.csv", "target": "y"})) == "sales-y"
    )
    (folder / "sales-5.csv").write_text("x,z\n1,2\n")
    with pytest.raises(DataError, match=r"sales-5.csv.*'y', 'z'"):
        read(data=folder / "*.csv")
    with pytest.raises(UsageError, match="No file matches"):
        read(data=folder / "*.parquet")


def test_a_file_may_have_brackets_in_its_name(tmp_path):
    (tmp_path / "a[1].csv").write_text("x,y\n1,2\n")
    (tmp_path / "a1.csv").write_text("v,w\n1,2\n")
    assert list(read(data=tmp_path / "a[1].csv")) == ["x", "y"]


def test_a_query_keeps_its_values(shop):
    config = make_config({"data": shop, "query": "SELECT * FROM sales WHERE city NOT LIKE '%:b'"})
    dataset = Dataset.read(config)
    assert dataset.raw.id[0] == 2**60 + 1
    assert list(dataset.raw.city) == ["Oslo", "NA", "Lima :a"]
    assert dataset.frame.amount.sum() == 4.0


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM sale", "no such table: sale"),
        ("SELECT id, id FROM sales", "'id' twice"),
        ("DELETE FROM sales", "readonly"),
    ],
)
def test_a_wrong_query_is_explained(shop, query, message):
    with pytest.raises(UsageError, match=message):
        read(data=shop, query=query)


def test_secrets_come_from_the_environment_and_stay_there(shop, tmp_path, monkeypatch):
    config = make_config({"database": "${SHOP}", "query": "SELECT * FROM sales"})
    with pytest.raises(UsageError, match="variable SHOP"):
        read_source(config)
    monkeypatch.setenv("SHOP", f"sqlite:///{shop}")
    (tmp_path / "config.yaml").write_text(dump_config(config))
    assert shop.name not in dump_config(config)
    assert len(read_source(load_config(tmp_path / "config.yaml", {}))[0]) == 3
    with pytest.raises(UsageError, match="gives rows"):
        read(database="${SHOP}", query="DELETE FROM sales")
    assert len(read_source(config)[0]) == 3
    monkeypatch.setenv("SHOP", "hunter2")
    with pytest.raises(AssayError, match="not a URL") as raised:
        read_source(config)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@db/x",
        "postgresql://me@db/x?password=hunter2",
        "a://me:hunter2@${H}",
    ],
)
def test_a_password_in_the_config_is_refused(url):
    with pytest.raises(UsageError, match="environment") as raised:
        make_config({"database": url, "query": "SELECT 1"})
    assert "hunter2" not in str(raised.value)
