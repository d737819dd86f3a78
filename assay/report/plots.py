"""Figures with two numeric axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from assay.arrays import Array
from assay.exhibits import Band, Columns, Contours, Figure, Line, Points
from assay.report import marks
from assay.report.ink import (
    FAINT,
    GRID,
    GUIDE,
    LETTER,
    PALETTE,
    SHADES,
    TEXT,
    box,
    ramp,
    stroke,
    text,
)
from assay.report.scales import Scale, Span, floats
from assay.report.words import clipped, number

Plotted: TypeAlias = Line | Points | Band | Columns | Contours

PLOT_HEIGHT = 250
MOST_POINTS = 2000
MOST_LAYERS = 40
MOST_KEYS = 14
KEY_ROW = 19
DEPTH = (Band, Columns, Points, Contours, Line)


@dataclass(frozen=True)
class Drawing:
    body: str
    height: float
    remark: str = ""
    """What was left out, for the caption."""


def plot(figure: Figure, width: int) -> Drawing:
    given = [layer for layer in figure.layers if isinstance(layer, Plotted)]
    layers = given[:MOST_LAYERS]
    across = Span.of([values for layer in layers for values in _across(layer)])
    up = Span.of([values for layer in layers for values in _up(layer)])
    y_ticks = up.ticks(7)
    left = 32 + LETTER * max((len(label) for _, label in y_ticks), default=1)
    colours = _colours(layers)
    legend, top = _legend(layers, colours, left, width)
    x, y = Scale(across, left, width - 14), Scale(up, top + PLOT_HEIGHT, top)
    parts = [legend, across_axis(x, top, y.start, figure.x_label)]
    for value, label in y_ticks:
        at = y([value])[0]
        parts += [stroke(f"M{left:.0f} {at:.1f}H{x.end}", GRID), text(left - 6, at, label, "end")]
    middle = top + PLOT_HEIGHT / 2
    parts.append(text(9, middle, figure.y_label, room=PLOT_HEIGHT + 20, turn=-90, fill=TEXT))
    total = sum(len(layer.x) for layer in layers if isinstance(layer, Points))
    shared = sum(isinstance(layer, Columns) for layer in layers) > 1
    painted = sorted(zip(layers, colours, strict=True), key=lambda pair: DEPTH.index(type(pair[0])))
    parts += [_marks(layer, x, y, colour, total, shared) for layer, colour in painted]
    remarks = [f"The {total:,} points are thinned out."] * (total > MOST_POINTS)
    remarks += [f"It shows {len(layers)} of {len(given):,} series."] * (len(given) > len(layers))
    return Drawing("".join(parts), y.start + 46, " ".join(remarks))


def across_axis(x: Scale, top: float, bottom: float, title: str) -> str:
    length = x.end - x.start
    ticks = x.span.ticks(max(3, int(length / 48)))
    widest = LETTER * max((len(label) for _, label in ticks), default=0) + 12
    if widest * len(ticks) > length:
        ticks = x.span.ticks(max(2, int(length / widest)))
    parts = [text((x.start + x.end) / 2, bottom + 35, title, room=length, fill=TEXT)]
    for value, label in ticks:
        at = x([value])[0]
        inside = min(at, x.end + 12 - LETTER * len(label) / 2)
        parts += [stroke(f"M{at:.1f} {top}V{bottom}", GRID), text(inside, bottom + 14, label)]
    return "".join(parts) + stroke(f"M{x.start:.0f} {bottom}H{x.end:.0f}", GUIDE)


def _marks(layer: Plotted, x: Scale, y: Scale, colour: str, total: int, shared: bool) -> str:
    match layer:
        case Line():
            return marks.line(layer, x, y, colour)
        case Band():
            return marks.band(layer, x, y, colour)
        case Columns():
            return marks.columns(layer, x, y, colour, shared)
        case Points():
            return marks.points(layer, x, y, colour, MOST_POINTS / max(1, total), total)
        case Contours():
            return marks.contours(layer, x, y)


def _across(layer: Plotted) -> list[Array]:
    if not isinstance(layer, Columns):
        return [layer.x]
    places = np.unique(floats(layer.x))
    places = places[~np.isnan(places)]
    if not len(places):
        return []
    half = np.diff(places).min() / 2 if len(places) > 1 else 1
    return [layer.x, np.array([places[0] - half, places[-1] + half])]


def _up(layer: Plotted) -> list[Array]:
    if isinstance(layer, Band):
        return [layer.lower, layer.upper]
    return [layer.y, np.zeros(1)] if isinstance(layer, Columns) else [layer.y]


def _colours(layers: Sequence[Plotted]) -> list[str]:
    """Layers with one label share a colour, and a band takes that of the line it goes with."""
    known: dict[object, str] = {}
    colours: dict[int, str] = {}
    # An unnamed line leaves the colours to named points, which then match from figure to figure.
    keyed = any(isinstance(layer, Points) and layer.label for layer in layers)
    for at, layer in enumerate(layers):
        if isinstance(layer, Band | Contours) or (isinstance(layer, Line) and layer.guide):
            continue
        if isinstance(layer, Line) and not layer.label and keyed:
            colours[at] = FAINT
            continue
        fresh = PALETTE[len(known) % len(PALETTE)]
        colours[at] = known.setdefault(layer.label or type(layer), fresh)

    def borrowed(layer: Plotted) -> str:
        own = floats(layer.x)
        along = (c for at, c in colours.items() if np.array_equal(floats(layers[at].x), own))
        return [PALETTE[0], *along][-1]

    return [colours.get(at) or borrowed(layer) for at, layer in enumerate(layers)]


def _legend(
    layers: Sequence[Plotted], colours: Sequence[str], left: float, width: int
) -> tuple[str, int]:
    """The keys in rows above the plot, and the height that they take."""
    keys: dict[str, tuple[str, float]] = {}
    bands = [layer for layer in layers if isinstance(layer, Band)]
    for layer, colour in zip(layers, colours, strict=True):
        if not isinstance(layer, Contours) and layer.label:
            keys.setdefault(clipped(layer.label, 40), _swatch(layer, colour, bands))
    shown = list(keys.items())
    if len(shown) > MOST_KEYS:
        shown[MOST_KEYS - 1 :] = [(f"and {len(shown) - MOST_KEYS + 1} more", ("", 0))]
    parts, x, y = [], left, 9
    for label, (swatch, size) in shown:
        needed = size + 6 + LETTER * len(label)
        if x > left and x + needed > width:
            x, y = left, y + KEY_ROW
        name = text(size + 6, 0, label, "start", fill=TEXT)
        parts.append(f'<g transform="translate({x:.0f} {y})">{swatch}{name}</g>')
        x += needed + 12
    return "".join(parts), y + 15 if shown else 8


def _swatch(layer: Plotted, colour: str, bands: Sequence[Band]) -> tuple[str, float]:
    """A sample of the layer's ink, and its width."""
    if isinstance(layer, Line):
        style = (GUIDE, 1.2, marks.DASHED) if layer.guide else (colour, 2, "")
        return stroke("M0 0h16", *style), 16
    if isinstance(layer, Band):
        # Bands lie on one another, so a narrow one looks darker.
        coats = sum(_breadth(other) >= _breadth(layer) for other in bands)
        return box(0, -6, 14, 12, colour, 1 - 0.82 ** max(1, coats)), 14
    if not isinstance(layer, Points):
        return box(0, -6, 12, 12, colour, 0.8), 12
    if layer.shade is None:
        return stroke("M4 0h0", colour, 8), 8
    span = Span.of([layer.shade], padded=False)
    low, high = number(span.low), number(span.high)
    start = LETTER * len(low) + 5
    strip = "".join(box(start + 5 * at, -5, 5.4, 10, ramp(SHADES, at / 15)) for at in range(16))
    ends = text(start - 5, 0, low, "end") + text(start + 85, 0, high, "start")
    return strip + ends, start + 90 + LETTER * len(high)


def _breadth(band: Band) -> float:
    return float(np.nansum(floats(band.upper) - floats(band.lower)))
