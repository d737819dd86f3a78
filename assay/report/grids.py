"""Figures whose rows have names: bars and heat maps."""

import numpy as np

from assay.exhibits import Bars, Figure, Heat
from assay.report.ink import BLUES, GUIDE, LETTER, PALETTE, SIGNED, TEXT, box, ramp, stroke, text
from assay.report.plots import Drawing, across_axis
from assay.report.scales import Scale, Span, floats
from assay.report.words import column_of_numbers

MOST_BARS = 25
MOST_CELLS_ACROSS = 30


def bars(figure: Figure, layer: Bars, width: int) -> Drawing:
    names = [str(name) for name in layer.names[:MOST_BARS]]
    values = floats(layer.values[:MOST_BARS])
    labels = column_of_numbers(values, digits=3)
    room = min(0.42 * width, LETTER * (1 + max(map(len, names), default=0)))
    right = width - 10 - LETTER * max(map(len, labels), default=0)
    x = Scale(Span.of([values, np.zeros(1)], padded=False), room + 14, right)
    pitch = min(34, max(20, 250 // max(1, len(names))))
    bottom, zero = 6 + pitch * len(names), x([0])[0]
    parts = [across_axis(x, 4, bottom, figure.x_label)]
    for row, (name, label, end) in enumerate(zip(names, labels, x(values), strict=True)):
        middle = 4 + pitch * (row + 0.5)
        parts.append(text(room + 6, middle, name, "end", room=room, fill=TEXT))
        if not np.isnan(end):
            colour = PALETTE[int(end < zero and (values > 0).any())]
            parts += [
                box(min(zero, end), middle - 0.35 * pitch, abs(end - zero), 0.7 * pitch, colour),
                text(max(zero, end) + 5, middle, label, "start"),
            ]
    parts.append(stroke(f"M{zero:.1f} 4V{bottom}", GUIDE))
    cut = len(layer.names) > len(names)
    remark = f"It shows the first {len(names)} of {len(layer.names):,}." * cut
    return Drawing("".join(parts), bottom + 46, remark)


def heat(figure: Figure, layer: Heat, width: int) -> Drawing:
    rows = [str(name) for name in layer.rows[:MOST_CELLS_ACROSS]]
    columns = [str(name) for name in layer.columns[:MOST_CELLS_ACROSS]]
    values = floats(layer.values[: len(rows), : len(columns)])
    if not values.size:
        return Drawing("", 0)
    room = min(0.3 * width, LETTER * (1 + max(map(len, rows))))
    left = room + (32 if figure.y_label else 12)
    wide, tall = (width - left - 4) / len(columns), min(125, max(16, 250 / len(rows)))
    bottom = 4 + tall * len(rows)
    labels = column_of_numbers(values.ravel(), digits=2, exact=False)
    lettered = LETTER * max(map(len, labels)) < wide
    largest, signed = np.nan_to_num(np.abs(values)).max() or 1.0, (values < 0).any()
    parts = [text(9, bottom / 2, figure.y_label, room=max(120, bottom), turn=-90, fill=TEXT)]
    for (row, column), label in zip(np.ndindex(values.shape), labels, strict=True):
        if np.isnan(share := float(values[row, column] / largest)):
            continue
        x, y = left + column * wide, 4 + row * tall
        colour = ramp(SIGNED, (share + 1) / 2) if signed else ramp(BLUES, share)
        cell, ink = box(x, y, wide - 1, tall - 1, colour), "#fff" if abs(share) > 0.66 else TEXT
        if lettered:
            parts += [cell, text(x + wide / 2, y + tall / 2, label, fill=ink)]
        else:
            parts.append(f"<g>{cell}<title>{label}</title></g>")
    for row, name in enumerate(rows):
        parts.append(text(left - 6, 4 + (row + 0.5) * tall, name, "end", room=room, fill=TEXT))
    longest = LETTER * max(map(len, columns))
    below = 12.0 if longest <= wide else min(130, longest)
    for column, name in enumerate(columns):
        x = left + (column + 0.5) * wide
        if longest <= wide:
            parts.append(text(x, bottom + 12, name, room=wide, fill=TEXT))
        else:
            parts.append(text(x, bottom + 5, name, "end", room=below, turn=-90, fill=TEXT))
    parts.append(text((left + width) / 2, bottom + below + 22, figure.x_label, fill=TEXT))
    remarks = []
    if not lettered:
        sign = ": blue above zero, orange below" * bool(signed)
        remarks.append(
            f"Darker is larger, up to {column_of_numbers(np.array([largest]))[0]}{sign}."
        )
    if values.shape != layer.values.shape:
        count = f"{len(layer.rows):,} × {len(layer.columns):,}"
        remarks.append(f"It shows the first {len(rows)} × {len(columns)} of {count} cells.")
    return Drawing("".join(parts), bottom + below + 34, " ".join(remarks))
