"""What the models of unlabelled rows share."""

from abc import abstractmethod
from typing import ClassVar

import pandas as pd

from assay.data.cells import Cells
from assay.problems.batching import in_batches
from assay.problems.rowwise import RowModel

BATCH_CELLS = 500_000


class BatchedModel(RowModel):
    outputs: ClassVar[tuple[str, ...]]

    @abstractmethod
    def describe(self, cells: Cells) -> pd.DataFrame:
        """The `outputs` for one row or more."""

    def answer(self, cells: Cells) -> pd.DataFrame:
        if not len(cells):
            return pd.DataFrame(columns=self.outputs)
        return pd.concat(in_batches(self.describe, cells, batch_rows(cells)))


def batch_rows(cells: Cells) -> int:
    columns = cells.numbers.shape[1] + 10 * (cells.codes.shape[1] + cells.texts.shape[1])
    return int(BATCH_CELLS // (10 + columns))
