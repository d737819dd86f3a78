"""The contours of a density, and the principal components of its numbers."""

import numpy as np
import pandas as pd

from assay.data.cells import Cells
from assay.estimators.gaussians import log_parts, log_sum
from assay.exhibits import Columns, Contours, Exhibit, Figure, Heat, Layer, Line, Points, Table
from assay.problems.density.model import Distribution
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.projection import MOST_DRAWN, Components, Plane

GRID = 60
MARGIN = 0.15
MOST_COMPONENTS = 50
DRAWN_COMPONENTS = 6
DRAWN_COLUMNS = 16


def contours(distribution: Distribution, cells: Cells) -> Figure:
    """The model's own density in the plane, with the other directions integrated out."""
    coordinates = distribution.coordinates
    x = coordinates.filled(cells)
    names = [number.name for number in coordinates.numbers]
    plane = Plane(x, names, coordinates.centre, coordinates.spread)
    mixture = [gaussians.mapped(plane.axes, plane.origin) for gaussians in distribution.mixture]
    points = plane(x)
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    margin = MARGIN * np.maximum(high - low, 0.01 * np.max(high - low) or 1)
    low, high = low - margin, high + margin
    layers: list[Layer]
    if len(low) == 1:
        grid = np.linspace(low, high, 5 * GRID)
        counts, edges = np.histogram(points, GRID // 2, (low[0], high[0]))
        layers = [
            Columns((edges[1:] + edges[:-1]) / 2, counts / len(points) / np.diff(edges), "rows"),
            Line(grid[:, 0], np.exp(log_sum(log_parts(mixture, grid))), "model"),
        ]
        return Figure("The density", plane.labels[0], "Density", layers)
    across, up = np.linspace(low, high, GRID).T
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    height = np.exp(log_sum(log_parts(mixture, grid))).reshape(GRID, GRID)
    shown = points[((points >= low) & (points <= high)).all(axis=1)][:MOST_DRAWN]
    layers = [Points(shown[:, 0], shown[:, 1]), Contours(across, up, height)]
    caption = "Lines of equal density under the model, over a sample of the rows."
    return Figure("Density contours", plane.labels[0], plane.labels[1], layers, caption)


def components(coordinates: Coordinates, cells: Cells) -> list[Exhibit]:
    found = Components(coordinates.filled(cells), MOST_COMPONENTS)
    columns = [number.name for number in coordinates.numbers]
    numbers = np.arange(1, len(found.shares) + 1)
    names = [f"PC{number}" for number in numbers]
    cumulative = found.shares.cumsum()
    explained = pd.DataFrame(
        {"component": names, "explained": found.shares, "cumulative": cumulative}
    )
    loadings = pd.DataFrame(found.axes.T, columns=names)
    loadings.insert(0, "column", columns)
    caption = "Each component is a direction of length 1; a loading is a column's part in it."
    tables: list[Exhibit] = [
        Table("Explained variance", explained, "", "explanation", "components.csv"),
        Table("Loadings", loadings, caption, "explanation", "loadings.csv"),
    ]
    if len(columns) == 1:
        return tables
    leading = found.axes[:DRAWN_COMPONENTS]
    drawn = np.argsort(-(found.shares[: len(leading)] @ leading**2), kind="stable")[:DRAWN_COLUMNS]
    heat = Heat([columns[at] for at in drawn], names[: len(leading)], leading.T[drawn])
    scree: list[Layer] = [
        Columns(numbers, found.shares, "each"),
        Line(numbers, cumulative, "cumulative"),
    ]
    return [
        Figure("Loadings", "Component", "", [heat], caption),
        Figure("Explained variance", "Component", "Share of the variance", scree),
        *tables,
    ]
