"""The model that ships for a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms.tables.base import Learner
from assay.arrays import Array, Floats
from assay.data.cells import Cells, Layout
from assay.data.schema import Column
from assay.problems.batching import in_batches
from assay.problems.rowwise import RowModel
from assay.problems.tables.member import Member
from assay.problems.tables.target import Target

BATCH = 25_000


class TableModel(RowModel):
    def __init__(
        self,
        layout: Layout,
        target: Target,
        members: Sequence[tuple[float, Member]],
        echoed: Sequence[Column],
        learned: Array | None = None,
        alone: Learner | None = None,
    ) -> None:
        super().__init__(layout, echoed)
        self.target, self.members = target, members
        self.learned = learned
        """Of a scored model: the keys of the rows or ids that it learned from or was chosen on."""
        self.alone = alone

    def answer(self, cells: Cells) -> pd.DataFrame:
        frame = self.target.frame(self.target.answer(self.predict(cells)))
        if self.alone and type(self.alone).details is not Learner.details:
            member = self.members[0][1]
            details = self.alone.details(member.estimator, member.encoder.transform(cells))
            frame = pd.concat([frame, details], axis=1)
        return frame

    def predict(self, cells: Cells) -> Floats:
        if not len(cells):
            return np.empty((0, len(self.target.labels)) if self.target.labels else 0)
        return np.concatenate(in_batches(self._mix, cells, BATCH))

    def _mix(self, cells: Cells) -> Floats:
        encoded: dict[Any, Floats] = {}
        total: Any = 0.0
        for weight, member in self.members:
            if member.view not in encoded:
                encoded[member.view] = member.encoder.transform(cells)
            total = total + weight * member.predict(encoded[member.view])
        return np.asarray(total)
