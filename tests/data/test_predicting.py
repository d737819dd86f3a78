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
def train(home, tmp_path_factory):
    def train(text, **settings):
        path = tmp_path_factory.mktemp("trained") / "data.csv"
        path.write_text(text)
        with mock.patch.dict(os.environ, ASSAY_HOME=str(home)):
            return Stored.open(drive(data=path, name=path.parent.name, **settings).folder)

    return train


@pytest.fixture(scope="module")
def stored(train):
    return train(EDGES, problem="ranking", target=None, algorithms="pagerank")


def test_rows_that_are_left_out_are_reported(train, save, tmp_path):
    rows = "".join(f"shop {n % 3},{n % 7}.5,{'yes' if n % 7 > 3 else 'no'}\n" for n in range(40))
    stored = train(f"shop,size,churn\n{rows}")
    data = save(f"shop,size,churn\n,m2,\n{rows}Total,135,\n")
    written = predict_file(stored, data, tmp_path / "out.csv")
    assert written.rows == 40
    assert "units: 'm2'" in written.warnings[0] and "'Total'" in written.warnings[1]


def test_columns_are_found_in_any_letter_case(stored, save, tmp_path):
    predict_file(stored, save(EDGES.upper()), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["node"].tolist() == ["blog", "shop", "home"]


def test_only_earlier_predictions_are_overwritten(stored, save, tmp_path):
    data, notes, scores = save(EDGES), tmp_path / "notes.csv", tmp_path / "scores.csv"
    notes.write_text("item,price\ntea,3\n")
    scores.write_text("customer,prediction\n7,yes\n")
    for _ in range(2):
        assert predict_file(stored, data, scores).rows == 3
    for out in (data, notes, stored.folder / "ranks.csv"):
        before = out.read_bytes()
        with pytest.raises(UsageError, match="would overwrite"):
            predict_file(stored, data, out)
        assert out.read_bytes() == before
    assert predict_file(stored, data, stored.folder / "new.csv").rows == 3
