"""The colours and the lettering of figures."""

import re
from collections.abc import Sequence

import numpy as np
from markupsafe import escape

from assay.report.words import clipped

PALETTE = (
    *("#2563a8", "#e07b1a", "#2a9d78", "#c2415d", "#7c5cbf", "#8c6239"),
    *("#d667b5", "#37b3d6", "#a3a420", "#37474f", "#f2b84b", "#8fb3e8"),
)
TEXT, FAINT, GRID, GUIDE = "#1f2933", "#566270", "#e6e9ed", "#7b8794"
SHADES = ((240, 200, 70), (100, 185, 110), (35, 140, 140), (55, 85, 140), (65, 15, 90))
BLUES = ((245, 248, 252), (130, 172, 214), (24, 72, 130))
SIGNED = ((184, 84, 14), (248, 248, 248), (24, 72, 130))
LETTER = 6.8
"""About how wide a letter is, in pixels."""

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def ramp(stops: Sequence[tuple[int, int, int]], share: float) -> str:
    places = np.linspace(0, 1, len(stops))
    channels = (round(np.interp(share, places, channel)) for channel in zip(*stops, strict=True))
    return "#" + "".join(f"{channel:02x}" for channel in channels)


def safe(words: str) -> str:
    return str(escape(_NOT_XML.sub(" ", words)))


def text(
    x: float,
    y: float,
    words: str,
    anchor: str = "middle",
    *,
    room: float = 400,
    turn: int = 0,
    fill: str = FAINT,
) -> str:
    """Words centred on the height `y`. If they need more `room`, a tooltip holds the rest."""
    shown = clipped(words, max(2, round(room / LETTER)))
    tip = "" if shown == words else f"<title>{safe(clipped(words))}</title>"
    turned = f' transform="rotate({turn} {x:.0f} {y:.0f})"' if turn else ""
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" dy=".35em" text-anchor="{anchor}" fill="{fill}"{turned}>'
        f"{safe(shown)}{tip}</text>"
    )


def box(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    faded = f' opacity="{opacity:.2f}"' if opacity < 1 else ""
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{fill}"{faded}/>'


def stroke(path: str, colour: str, width: float = 1, more: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{more}/>'
