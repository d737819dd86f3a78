"""What the models of unlabelled rows share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import pandas as pd

from assay.data.cells import Cells
from assay.problems.rowwise import RowModel

BATCH_CELLS = 500_000


class BatchedModel(RowModel):
    outputs: ClassVar[tuple[str, ...]]

    @abstractmethod
    def describe(self, cells: Cells) -> pd.DataFrame:
        """The `outputs` for one row or more."""

    def answer(self, cells: Cells) -> pd.DataFrame:
        parts = list(map(self.describe, batches(cells)))
        return pd.concat(parts) if parts else pd.DataFrame(columns=self.outputs)


def batches(cells: Cells) -> Iterator[Cells]:
    columns = cells.numbers.shape[1] + 10 * (cells.codes.shape[1] + cells.texts.shape[1])
    size = BATCH_CELLS // (10 + columns)
    return (cells[at : at + size] for at in range(0, len(cells), size))
