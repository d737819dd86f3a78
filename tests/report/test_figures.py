import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from assay.config.loading import make_config
from assay.data.dataset import Dataset
from assay.exhibits import Band, Bars, Columns, Contours, Figure, Heat, Line, Points, Table
from assay.report.components import component_figures
from assay.report.scales import Span
from assay.report.svg import NARROW, Picture


def drawn(*layers):
    return Picture.of(Figure("title", "x", "y", layers), NARROW)


def vertices(picture):
    """Those of the data's marks, which are all in the first colour."""
    paths = re.findall(r'<path d="([^"]*)" fill="none" stroke="#2563a8"', picture.drawing.body)
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", "".join(paths)), float)


def test_a_point_stands_level_with_its_ticks():
    picture = drawn(Points(np.array([0.0, 40, 100]), np.array([0.0, 0.6, 1])))
    texts = ElementTree.fromstring(picture.document()).findall(".//{*}text")
    place = {text.text: (float(text.get("x")), float(text.get("y"))) for text in texts}
    assert vertices(picture)[1] == pytest.approx([place["40"][0], place["0.6"][1]], abs=0.6)


@pytest.mark.parametrize("kind", [Line, Points])
def test_thinning_keeps_a_lone_spike(kind):
    y = np.random.default_rng(0).random(200_000)
    y[123_457] = 50
    heights = vertices(drawn(kind(np.arange(len(y)), y)))[:, 1]
    assert len(heights) < 3500
    assert (heights < np.median(heights) - 200).sum() == 1


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (np.array([1990, 2020]), ["1990", "2000", "2010", "2020"]),
        (np.array([0, 3e6]), ["0", "1M", "2M", "3M"]),
        (np.array([1, 2]), ["1", "2"]),
        (np.array(["2019-06", "2022-02"], "datetime64[ns]"), ["2020", "2021", "2022"]),
        (
            pd.to_datetime(["2021-01-20", "2021-03-09"], utc=True).to_numpy(),
            ["Feb 2021", "Mar 2021"],
        ),
    ],
)
def test_ticks_are_round(values, labels):
    assert [label for _, label in Span.of([values]).ticks(3 + (len(labels) > 2))] == labels


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=6), st.text(max_size=5))
def test_any_numbers_and_names_give_valid_svg(pairs, name):
    x, y = np.array(pairs, float).reshape(-1, 2).T
    names, grid = [name] * len(x), np.tile(y, (len(y), 1))
    layers = [Line(x, y, name), Points(x, y, name, y), Band(x, x, y), Columns(x, y)]
    for layer in [*layers, Bars(names, y), Heat(names, names, grid), Contours(x, y, grid)]:
        for element in ElementTree.fromstring(drawn(layer).document()).iter():
            numbers = [value for key, value in element.items() if key != "font-family"]
            assert not re.search("nan|inf", " ".join(numbers))


def test_the_components_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        random.normal(size=(300, 4)) @ random.normal(size=(4, 4)), columns=[*"abcd"]
    )
    dataset = Dataset.of(frame.assign(y=frame.a, row=range(300)), make_config({"data": "x.csv"}))
    view, shares = component_figures(dataset, [*"abcd"], "y")
    reference = PCA().fit(scale(frame))
    assert shares.layers[0].values == pytest.approx(
        100 * reference.explained_variance_ratio_, abs=0.06
    )
    dots, contours = view.layers
    assert abs(np.corrcoef(dots.y, reference.transform(scale(frame))[:, 1])[0, 1]) > 0.9999
    assert isinstance(contours, Contours)


def test_figures_are_also_files_with_safe_names(report):
    line = Line(np.arange(3), np.arange(3))
    folder = report(Figure("../Sales: 2024", "", "", [line])).parent
    assert [path.name for path in (folder / "figures").iterdir()] == ["01-sales-2024.svg"]


def test_the_page_stays_small_and_says_what_it_cut(report):
    random = np.random.default_rng(0)
    x, y = random.random((2, 50_000))
    wordy = pd.DataFrame([["<&" * 400] * 60] * 300)
    exhibits = [Table("Long", pd.DataFrame({"x": x})), Table("Wordy", wordy)]
    exhibits += [Figure(f"f{n}", "", "", [Points(x, y), Line(x, y)], wide=True) for n in range(300)]
    frame = pd.DataFrame(random.random((20, 250))).add_prefix("c")
    path = report(*exhibits, frame=frame)
    page = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 3_000_000
    for said in ("1,000 of 50,000 rows", "40 of 60 columns", "200 of 250 columns", "file small: f"):
        assert said in page


def test_profiles_show_no_names_or_free_text(report):
    frame = pd.DataFrame({"email": [f"ann{n}@example.org" for n in range(80)]})
    frame["city"] = ["Oslo", "Oslo", "Lima", None] * 20
    page = report(frame=frame).read_text(encoding="utf-8")
    assert "example.org" not in page
    assert "2 values: Oslo (67%), Lima (33%)" in page
    assert "25.0%" in page
