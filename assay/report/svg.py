"""A figure as SVG. Loading a plotting library would take longer than the whole report does."""

from dataclasses import dataclass

from markupsafe import Markup

from assay.exhibits import Bars, Figure, Heat
from assay.report.grids import bars, heat
from assay.report.ink import TEXT, box, safe, text
from assay.report.plots import Drawing, plot
from assay.report.words import clipped

NARROW, WIDE = 460, 980
HEADING, MARGIN = 40, 12
STYLE = (
    'font-family="Helvetica, Arial, sans-serif" font-size="12.5" '
    'stroke-linecap="round" stroke-linejoin="round"'
)


@dataclass(frozen=True)
class Picture:
    title: str
    width: int
    drawing: Drawing

    @classmethod
    def of(cls, figure: Figure, width: int) -> "Picture":
        title = clipped(figure.title)
        for layer in figure.layers:
            if isinstance(layer, Bars):
                return cls(title, width, bars(figure, layer, width))
            if isinstance(layer, Heat):
                return cls(title, width, heat(figure, layer, width))
        return cls(title, width, plot(figure, width))

    def inline(self) -> Markup:
        view = f'viewBox="0 0 {self.width} {self.drawing.height:.0f}"'
        label = f'role="img" aria-label="{safe(self.title)}"'
        return Markup(f"<svg {view} {label} {STYLE}>{self.drawing.body}</svg>")

    def document(self) -> str:
        """A file that stands alone, with its title and a background."""
        width, height = self.width + 2 * MARGIN, round(self.drawing.height) + HEADING + MARGIN
        title = text(MARGIN, HEADING / 2, self.title, "start", room=0.85 * self.width, fill=TEXT)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" {STYLE}>{box(0, 0, width, height, "#fff")}'
            f'<g font-size="14" font-weight="600">{title}</g>'
            f'<g transform="translate({MARGIN} {HEADING})">{self.drawing.body}</g></svg>'
        )
