"""What the models of unlabelled rows share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import pandas as pd

from assay.data.cells import Cells, Layout
from assay.data.schema import Column, locate_columns, parse_with_notices
from assay.errors import UsageError
from assay.problems.base import Model, Scored

BATCH_CELLS = 500_000


class RowModel(Model):
    """Says something of each row. What it says depends on the training data and that row alone."""

    outputs: ClassVar[tuple[str, ...]]

    def __init__(self, layout: Layout, echoed: Sequence[Column]) -> None:
        self.layout, self.columns, self.optional = layout, layout.columns, echoed

    @abstractmethod
    def describe(self, cells: Cells) -> pd.DataFrame:
        """The `outputs` for one row or more."""

    def score(self, raw: pd.DataFrame | None) -> Scored:
        if raw is None:
            raise UsageError("This model needs rows to score: assay predict MODEL DATA --out FILE")
        frame, notices = parse_with_notices(raw, self.columns)
        cells = self.layout.cells(frame)
        parts = list(map(self.describe, batches(cells))) or [pd.DataFrame(columns=self.outputs)]
        return Scored(
            self.beside(raw, pd.concat(parts)), notices + self.layout.new_categories(cells)
        )

    def beside(self, raw: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
        """The outputs, after the identifiers and times as they were typed."""
        places = locate_columns(raw, [c for c in self.optional if c.name not in self.outputs])
        echoed = raw.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        return pd.concat([echoed, described.set_axis(raw.index)], axis=1)


def batches(cells: Cells) -> Iterator[Cells]:
    columns = cells.numbers.shape[1] + 10 * (cells.codes.shape[1] + cells.texts.shape[1])
    size = BATCH_CELLS // (10 + columns)
    return (cells[at : at + size] for at in range(0, len(cells), size))
