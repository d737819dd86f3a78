"""`report.html`."""

import html
from collections.abc import Sequence
from pathlib import Path

from assay.data.dataset import Dataset
from assay.exhibits import Exhibit, Table
from assay.report.text import summary
from assay.results import Result
from assay.search.trials import Trial


def write_report(
    folder: Path,
    result: Result,
    dataset: Dataset,
    trials: Sequence[Trial],
    exhibits: Sequence[Exhibit],
) -> None:
    lines = html.escape("\n".join(summary(result, folder)[:-2]))
    tables = [
        f"<h2>{html.escape(exhibit.title)}</h2>{exhibit.frame.head(50).to_html(index=False)}"
        for exhibit in exhibits
        if isinstance(exhibit, Table)
    ]
    page = f'<!doctype html><meta charset="utf-8"><pre>{lines}</pre>{"".join(tables)}'
    (folder / "report.html").write_text(page, encoding="utf-8")
