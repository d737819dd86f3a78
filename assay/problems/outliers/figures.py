"""The scores, and the strangest rows."""

import numpy as np
import pandas as pd

from assay.arrays import Floats, Mask
from assay.data.cells import Cells
from assay.exhibits import Columns, Figure, Layer, Line, Points, Table
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.projection import MOST_DRAWN, Plane

BINS = 40
MOST_LISTED = 25


def histogram(scores: Floats, threshold: float) -> Figure:
    low = scores.min()
    high = max(threshold + 1, min(scores.max(), threshold + 2 * (threshold - low)))
    counts, edges = np.histogram(np.minimum(scores, high), BINS, (low, high))
    middles = (edges[1:] + edges[:-1]) / 2
    layers: list[Layer] = [
        Columns(middles, counts, "rows"),
        Line(np.full(2, threshold), np.array([0, counts.max()]), "flagged above", guide=True),
    ]
    caption = "A typical row scores about 0."
    if scores.max() > high:
        caption += f" The last bar also holds the higher scores, up to {scores.max():,.0f}."
    return Figure("Outlier scores", "Score", "Rows", layers, caption)


def strangest(described: pd.DataFrame) -> Table:
    rows = described.reset_index(drop=True).nlargest(MOST_LISTED, "score")
    rows = rows[rows["outlier"]] if rows["outlier"].any() else rows
    if "row" not in rows:
        rows.insert(0, "row", rows.index + 1)
    caption = (
        "Rows count from 1, below the header." if rows["outlier"].any() else "None is flagged."
    )
    return Table("The strangest rows", rows.drop(columns="outlier").reset_index(drop=True), caption)


def projection(coordinates: Coordinates, cells: Cells, flagged: Mask) -> Figure:
    x, names = coordinates(cells), [number.name for number in coordinates.numbers]
    plane = Plane(x[~flagged], names, coordinates.centre, coordinates.spread)
    points, labels = plane.scatter(x)
    usual, strange = points[~flagged][:MOST_DRAWN], points[flagged][:MOST_DRAWN]
    layers = [
        Points(usual[:, 0], usual[:, 1], "usual"),
        Points(strange[:, 0], strange[:, 1], "flagged"),
    ]
    caption = "A flagged row amid the others is strange in a direction that this view hides."
    return Figure("The rows in a plane", labels[0], labels[1], layers, caption * (x.shape[1] > 2))
