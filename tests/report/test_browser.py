"""The report in a real browser."""

import numpy as np
import pandas as pd
import pytest

from assay.exhibits import Bars, Figure, Heat, Line, Note, Table
from tests.reports import ROOT, solve_example, write_solved

SCRIPT = "<script>document.title='ran'</script>"


@pytest.fixture
def show(browser):
    """Opens a report, and fails the test on any console message or any request but the file."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda r: r.url.endswith("/report.html") or faults.append(r.url))

    def show(path):
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert faults == []


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_each_example_renders_and_fits_a_phone(config, solve, show, tmp_path):
    solved = solve_example(solve, config)
    page = show(write_solved(solved, tmp_path))
    titles = page.locator("figure h3").all_text_contents()
    assert {exhibit.title for exhibit in solved.outcome.exhibits} <= set(titles)
    assert solved.outcome.best in page.inner_text("#answer")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_in_the_data_shows_as_text(report, result, show):
    result.name, result.notes = SCRIPT, [Note(SCRIPT, warning=True), Note("Set `keep`.")]
    values = np.arange(2.0)
    path = report(
        Table(SCRIPT, pd.DataFrame({SCRIPT: [SCRIPT]}), SCRIPT),
        Figure(f'">{SCRIPT}', SCRIPT, SCRIPT, [Line(values, values, SCRIPT)], SCRIPT),
        Figure("bars", "", "", [Bars([SCRIPT, "b"], values)]),
        Figure("heat", "", "", [Heat([SCRIPT], [SCRIPT], np.ones((1, 1)))]),
        frame=pd.DataFrame({SCRIPT: [SCRIPT, "b"] * 6}),
    )
    page = show(path)
    assert page.locator("script").count() == 1
    assert page.inner_text(".notes code") == "keep"
    for place in ("h1", ".warnings li", "#data td", "#results th:has-text('script')"):
        assert page.locator(place).first.text_content() == SCRIPT
    assert SCRIPT in page.locator("svg text").all_text_contents()


def test_tables_sort_by_value_and_filter(report, show):
    sizes = [9.0, 10_000.0, np.nan, -3.0, *range(100, 110)]
    frame = pd.DataFrame({"item": ["tea", "milk", "salt", "green tea", *"abcdefghij"], "n": sizes})
    table = show(report(Table("Stock", frame))).locator("figure:has-text('Stock')")

    def items():
        return table.locator("tbody tr:visible td:first-child").all_text_contents()

    head = table.get_by_role("button", name="n", exact=False).last
    head.click()
    assert items() == ["green tea", "tea", *"abcdefghij", "milk", "salt"]
    head.click()
    assert items() == ["milk", *"jihgfedcba", "tea", "green tea", "salt"]
    head.click()
    assert items() == list(frame.item)
    table.get_by_role("searchbox").fill("TEA")
    assert items() == ["tea", "green tea"]
    assert "2 of 14 rows" in table.inner_text()
