"""Scoring a file with a stored model."""

import os
from unittest import mock

import pandas as pd
import pytest

from assay.errors import UsageError
from assay.models import Stored
from assay.prediction import predict_file
from tests.lifecycle.driving import drive

EDGES = "page,next\nhome,blog\nblog,shop\nshop,blog\n"


@pytest.fixture(scope="module")
def stored(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranked")
    (folder / "edges.csv").write_text(EDGES)
    with mock.patch.dict(os.environ, ASSAY_HOME=str(home)):
        settings = {"problem": "ranking", "target": None, "algorithms": "pagerank"}
        return Stored.open(drive(data=folder / "edges.csv", **settings).folder)


def test_columns_are_found_in_any_letter_case(stored, save, tmp_path):
    predict_file(stored, save(EDGES.upper()), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["node"].tolist() == ["blog", "shop", "home"]


def test_the_data_and_the_files_of_a_run_are_never_overwritten(stored, save):
    data = save(EDGES)
    for out in (data, stored.folder / "ranks.csv"):
        before = out.read_bytes()
        with pytest.raises(UsageError, match="would overwrite"):
            predict_file(stored, data, out)
        assert out.read_bytes() == before
    assert predict_file(stored, data, stored.folder / "new.csv").rows == 3
