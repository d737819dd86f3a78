"""Rows of mixed columns as points, between which distance means something."""

from dataclasses import dataclass

import numpy as np
from sklearn.impute import KNNImputer

from assay.arrays import Floats
from assay.data.cells import Cells, Feature, Layout
from assay.data.encoding import Encoder

TAIL = 0.005
FARTHEST = 1e6
"""In spreads. Beyond it, squared distances would lose the other columns to rounding."""
DONORS = 400


@dataclass(frozen=True)
class Number:
    """A numeric column, or a date as days: calendar parts would be steps that look like groups."""

    name: str
    place: int
    date: bool

    def show(self, value: float) -> str:
        if self.date:
            return str(np.datetime64(int(np.floor(value)), "D"))
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def numbers_of(layout: Layout) -> list[Number]:
    sources = [column for _, column in layout.numbers]
    kinds = (c for c in layout.columns if c.role in ("number", "date"))
    return [Number(c.name, sources.index(c.name), c.role == "date") for c in kinds]


class Coordinates:
    """Scaled numbers, then a flag for each common level and the topics of each text."""

    def __init__(self, layout: Layout, cells: Cells, standardise: bool) -> None:
        """`cells` are in random order."""
        self.numbers = numbers_of(layout)
        moments = [_moments(values) for values in self.values(cells).T]
        self.centre, spread = np.reshape(moments, (-1, 2)).T
        if not standardise and len(spread):
            # One factor for all keeps the geometry, and lets algorithms assume a spread near 1.
            spread = np.full(len(spread), np.sqrt(np.mean(spread**2)))
        self.spread = np.where(spread > 0, spread, 1)
        self._imputer = KNNImputer(keep_empty_features=True)
        if self.numbers:
            self._imputer.fit(self.scaled(cells[:DONORS]))
        self._encoder = Encoder(Layout([*layout.categories, *layout.texts]), "plain")
        self._encoder.fit_transform(_without_numbers(cells))
        encoded = self._encoder.features
        self.features = [Feature(number.name, number.name) for number in self.numbers] + encoded
        # The topics of a text together weigh as much as one number.
        columns = [feature.column for feature in encoded]
        self._weights = np.array(
            [1 if f.kind == "flag" else columns.count(f.column) ** -0.5 for f in encoded]
        )

    def values(self, cells: Cells) -> Floats:
        """The numbers in the user's units."""
        return cells.numbers[:, [number.place for number in self.numbers]]

    def scaled(self, cells: Cells) -> Floats:
        """The numbers, with their gaps."""
        scaled = (self.values(cells) - self.centre) / self.spread
        return np.ascontiguousarray(np.clip(scaled, -FARTHEST, FARTHEST))

    def filled(self, cells: Cells) -> Floats:
        """Gaps take the values of similar rows. A median would put a row between the groups."""
        x = self.scaled(cells)
        if (gaps := np.isnan(x).any(axis=1)).any():
            x[gaps] = self._imputer.transform(x[gaps])
        return x

    def __call__(self, cells: Cells) -> Floats:
        encoded = self._encoder.transform(_without_numbers(cells))
        return np.hstack([self.filled(cells), encoded * self._weights])


def _without_numbers(cells: Cells) -> Cells:
    return Cells(cells.numbers[:, :0], cells.codes, cells.texts)


def _moments(values: Floats) -> tuple[float, float]:
    """Mean and standard deviation with the tails drawn in: one typo must not flatten a column."""
    values = np.sort(values[~np.isnan(values)])
    if not len(values):
        return 0.0, 0.0
    cut = int(np.ceil(TAIL * len(values))) if len(values) >= 20 else 0
    if values[cut] < values[-1 - cut]:
        values = np.clip(values, values[cut], values[-1 - cut])
    return float(values.mean()), float(values.std()) if values[0] < values[-1] else 0.0
