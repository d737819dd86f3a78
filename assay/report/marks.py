"""Layers as SVG marks, with no more detail than the pixels can show."""

import numpy as np
from contourpy import contour_generator

from assay.arrays import Array, Floats, Ints
from assay.exhibits import Band, Columns, Contours, Line, Points
from assay.report.ink import GUIDE, SHADES, TEXT, ramp, stroke
from assay.report.scales import Scale, Span, floats

MOST_VERTICES = 2400
MOST_GRID = 80
CELL = 10
"""Every square of this many pixels that holds a point keeps one, so that strays stay in view."""
COATS = 8
"""Dots of one path do not darken each other, so they are dealt into several."""
ENCLOSED = (0.95, 0.8, 0.6, 0.4, 0.2)
DASHED = ' stroke-dasharray="5 4"'


def line(layer: Line, x: Scale, y: Scale, colour: str) -> str:
    across, up = x(layer.x), y(layer.y)
    kept = _outline(across, up)
    path = _path(across[kept], up[kept])
    if layer.guide:
        return stroke(path, GUIDE, 1.2, DASHED)
    return stroke(path, colour, 2 if len(up) < 300 else 1.2)


def band(layer: Band, x: Scale, y: Scale, colour: str) -> str:
    across, lower, upper = x(layer.x), y(layer.lower), y(layer.upper)
    known = ~np.isnan(across + lower + upper)
    across, lower, upper = across[known], lower[known], upper[known]
    if len(across) == 1:
        across, lower, upper = across + np.array([-4, 4]), lower.repeat(2), upper.repeat(2)
    there, back = _outline(across, upper), _outline(across, lower)[::-1]
    path = _path(np.r_[across[there], across[back]], np.r_[upper[there], lower[back]])
    return f'<path d="{path}" fill="{colour}" opacity=".18"/>'


def columns(layer: Columns, x: Scale, y: Scale, colour: str, shared: bool) -> str:
    across, up, floor = x(layer.x), y(layer.y), y([0])[0]
    known = np.flatnonzero(~np.isnan(across + up))
    kept = known[_outline(across[known], up[known])]
    gaps = np.diff(np.unique(across[kept]))
    width = max(1.0, 0.85 * gaps.min()) if len(gaps) else 30.0
    path = "".join(
        f"M{a - width / 2:.1f} {floor:.1f}V{u:.1f}h{width:.1f}V{floor:.1f}z"
        for a, u in zip(across[kept], up[kept], strict=True)
    )
    return f'<path d="{path}" fill="{colour}" opacity="{0.6 if shared else 0.85}"/>'


def points(layer: Points, x: Scale, y: Scale, colour: str, share: float, total: int) -> str:
    """About `share` of the layer's points, in a figure that shows `total`."""
    across, up = x(layer.x), y(layer.y)
    kept = _thinned(across, up, share)
    size, opacity = (8, 0.8) if total <= 100 else (6, 0.6) if total <= 600 else (4.5, 0.5)
    if layer.shade is None:
        coats = [(colour, kept[at::COATS]) for at in range(COATS)]
    else:
        shades = Scale(Span.of([layer.shade], padded=False), 0, 15)(layer.shade)[kept]
        steps, opacity = np.rint(np.nan_to_num(shades)), 0.8
        coats = [(ramp(SHADES, step / 15), kept[steps == step]) for step in np.unique(steps)]
    paths = (
        (paint, "".join(f"M{across[row]:.1f} {up[row]:.1f}h0" for row in rows))
        for paint, rows in coats
        if len(rows)
    )
    return "".join(stroke(path, paint, size, f' opacity="{opacity}"') for paint, path in paths)


def contours(layer: Contours, x: Scale, y: Scale) -> str:
    if min(layer.z.shape) < 2:
        return ""
    down, along = (1 + (count - 1) // MOST_GRID for count in layer.z.shape)
    z = floats(layer.z[::down, ::along])
    tracer = contour_generator(x(layer.x)[::along], y(layer.y)[::down], z, line_type="Separate")
    rings = [np.asarray(ring) for level in _levels(z[~np.isnan(z)]) for ring in tracer.lines(level)]
    path = "".join(_path(ring[:, 0], ring[:, 1]) for ring in rings)
    return stroke(path, TEXT, 1, ' opacity=".75"')


def _levels(heights: Floats) -> Array:
    """Of a density, the heights that enclose set shares of it; otherwise, heights evenly apart."""
    if not len(heights) or not np.ptp(heights):
        return np.empty(0)
    if heights.min() < 0:
        return np.linspace(np.median(heights), heights.max(), 7)[:-1]
    falling = np.sort(heights)[::-1]
    return np.unique(falling[np.searchsorted(np.cumsum(falling) / falling.sum(), ENCLOSED)])


def _thinned(x: Floats, y: Floats, share: float) -> Ints:
    known = np.flatnonzero(~np.isnan(x + y))
    if share >= 1:
        return known
    cells = (x[known] // CELL * 1000 + y[known] // CELL).astype(np.intp)
    lone = np.full(cells.max(initial=0) + 1, -1)
    lone[cells] = known
    drawn = np.random.default_rng(0).choice(known, int(share * len(known)), replace=False)
    return np.union1d(drawn, lone[lone >= 0])


def _outline(x: Floats, y: Floats) -> Ints:
    """The ends, and the lowest and highest vertex of each stretch, so that no spike is lost."""
    if len(y) <= MOST_VERTICES:
        return np.arange(len(y))
    size = -(-len(y) // (MOST_VERTICES // 2))
    stretches = np.pad(y + 0 * x, (0, -len(y) % size), constant_values=np.nan).reshape(-1, size)
    starts, gaps = np.arange(len(stretches)) * size, np.isnan(stretches)
    lowest = np.where(gaps, np.inf, stretches).argmin(axis=1)
    highest = np.where(gaps, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.r_[0, starts + lowest, starts + highest, len(y) - 1])


def _path(x: Floats, y: Floats) -> str:
    """A NaN lifts the pen. Each stroke starts with a dot, so that a lone vertex shows."""
    known = ~np.isnan(x + y)
    lifted = np.r_[True, ~known][:-1]
    return "".join(
        f"M{a:.1f} {b:.1f}h0" if first else f"L{a:.1f} {b:.1f}"
        for a, b, first in zip(x[known].tolist(), y[known].tolist(), lifted[known], strict=True)
    )
