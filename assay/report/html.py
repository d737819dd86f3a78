"""`report.html`, one file that needs no network, and its figures in `figures/`."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from assay.data.dataset import Dataset
from assay.exhibits import Exhibit, Figure, Table
from assay.report.answer import Answer, metrics_table
from assay.report.components import component_figures
from assay.report.profiles import data_tables
from assay.report.searching import search_exhibits
from assay.report.svg import NARROW, WIDE, Picture
from assay.report.tables import Grid
from assay.report.words import clipped, counted
from assay.results import Result
from assay.search.trials import Trial

REPORT_FILE = "report.html"
FIGURES_FOLDER = "figures"
EXHIBIT_BYTES = 2_400_000
"""What is left of 3 MB is for the words, which are clipped."""
MOST_EXHIBITS = 100
TITLES = {
    "results": "Results",
    "explanation": "How it works",
    "history": "Against earlier runs",
    "data": "The data",
    "search": "The search",
}


@dataclass(frozen=True)
class Panel:
    """An exhibit as the page shows it. A wide figure is drawn a second time for small screens."""

    title: str
    caption: str
    pictures: Sequence[Picture] = ()
    grid: Grid | None = None

    @classmethod
    def of(cls, exhibit: Exhibit) -> "Panel":
        caption = clipped(exhibit.caption, 700)
        if isinstance(exhibit, Table):
            grid = Grid.of(exhibit)
            return cls(exhibit.title, f"{caption} {grid.remark}".strip(), grid=grid)
        pictures = [Picture.of(exhibit, width) for width in [WIDE] * exhibit.wide + [NARROW]]
        return cls(exhibit.title, f"{caption} {pictures[0].drawing.remark}".strip(), pictures)

    @property
    def wide(self) -> bool:
        return self.grid.wide if self.grid else len(self.pictures) > 1

    @property
    def size(self) -> int:
        parts = [self.caption, *(picture.drawing.body for picture in self.pictures)]
        parts += [self.grid.head, *self.grid.rows] if self.grid else []
        return 3000 + len("".join(parts).encode(errors="replace"))


@dataclass
class Chapter:
    key: str
    title: str
    panels: list[Panel] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)


def write_report(
    folder: Path,
    result: Result,
    dataset: Dataset,
    trials: Sequence[Trial],
    exhibits: Sequence[Exhibit],
) -> None:
    components = component_figures(dataset, result.inputs, result.target)
    of_data: list[Exhibit] = [*components, *data_tables(result, dataset)]
    placed: list[tuple[str, Exhibit]] = [
        *(("data", exhibit) for exhibit in of_data),
        *(("search", exhibit) for exhibit in search_exhibits(result, trials)),
        *([("results", metrics_table(result))] if result.metrics else []),
        *((exhibit.section, exhibit) for exhibit in exhibits),
    ]
    chapters = _chapters(placed)
    script = files(__package__).joinpath("page.js").read_text(encoding="utf-8")
    rows, columns = dataset.frame.shape
    page = (
        _templates()
        .get_template("page.html")
        .render(
            result=result,
            answer=Answer.of(result),
            chapters=chapters,
            size=f"{counted(rows, 'row')}, {counted(columns, 'column')}",
            date=f"{result.started.astimezone():%d %B %Y}".lstrip("0"),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    (folder / REPORT_FILE).write_bytes(page.encode(errors="replace"))
    _write_figures(folder / FIGURES_FOLDER, chapters)


def _chapters(placed: Sequence[tuple[str, Exhibit]]) -> list[Chapter]:
    """Exhibits get the page's room in the order given. Figures stand before tables."""
    chapters, room = {key: Chapter(key, title) for key, title in TITLES.items()}, EXHIBIT_BYTES
    for at, (key, exhibit) in enumerate(placed):
        if isinstance(exhibit, Figure) and not exhibit.layers:
            continue
        panel = Panel.of(exhibit) if room > 0 and at < MOST_EXHIBITS else None
        if panel and (room := room - panel.size) >= 0:
            chapters[key].panels.append(panel)
        else:
            chapters[key].omitted.append(exhibit.title)
    for chapter in chapters.values():
        chapter.panels = _paired(sorted(chapter.panels, key=lambda panel: bool(panel.grid)))
    return [chapter for chapter in chapters.values() if chapter.panels or chapter.omitted]


def _paired(panels: Sequence[Panel]) -> list[Panel]:
    """A half-page panel moves up beside one that would stand alone."""
    rows: list[list[Panel]] = []
    alone = None
    for panel in panels:
        if alone and not panel.wide:
            alone.append(panel)
            alone = None
        else:
            rows.append([panel])
            alone = alone if panel.wide else rows[-1]
    return [panel for row in rows for panel in row]


def _write_figures(folder: Path, chapters: Sequence[Chapter]) -> None:
    pictures = [p.pictures[0] for chapter in chapters for p in chapter.panels if p.pictures]
    for number, picture in enumerate(pictures, 1):
        folder.mkdir(exist_ok=True)
        name = "-".join([f"{number:02}", *re.findall("[a-z0-9]+", picture.title.lower()[:60])])
        (folder / f"{name}.svg").write_text(picture.document(), encoding="utf-8")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("assay.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"clipped": clipped, "prose": _prose}
    return templates


def _prose(text: str) -> Markup:
    """Messages put the names of settings between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(clipped(text, 1000)))))
