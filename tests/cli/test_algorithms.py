from pathlib import Path

from assay.cli import execute

PAGE = Path(__file__).parents[2] / "docs" / "algorithms.md"


def test_the_page_of_algorithms_is_current(capsys):
    assert execute(["algorithms", "--markdown"]) == 0
    advice = "Run: assay algorithms --markdown > docs/algorithms.md"
    assert capsys.readouterr().out == PAGE.read_text(encoding="utf-8"), advice
