"""A model whose answer for a row depends on the training data and that row alone."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from assay.data.cells import Cells, Layout
from assay.data.schema import Column, locate_columns, parse_with_notices
from assay.errors import UsageError
from assay.problems.base import Model, Scored


class RowModel(Model):
    def __init__(self, layout: Layout, echoed: Sequence[Column]) -> None:
        self.layout, self.columns, self.optional = layout, layout.columns, echoed

    @abstractmethod
    def answer(self, cells: Cells) -> pd.DataFrame:
        """A new frame with a row for each row, of which there may be none."""

    def score(self, raw: pd.DataFrame | None) -> Scored:
        if raw is None:
            raise UsageError("This model needs rows to score: assay predict MODEL DATA --out FILE")
        frame, notices = parse_with_notices(raw, self.columns)
        cells = self.layout.cells(frame)
        answers = self.beside(raw, self.answer(cells))
        return Scored(answers, notices + self.layout.new_categories(cells))

    def rehearse(self) -> None:
        # A plug-in may refuse a row of gaps, which says nothing against its pickle.
        with suppress(ValueError):
            self.score(
                pd.DataFrame([[None] * len(self.columns)], None, [c.name for c in self.columns])
            )

    def beside(self, raw: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """The answers, after the identifiers and times as they were typed."""
        answers = answers.set_axis(raw.index)
        for name, at in reversed(locate_columns(raw, self.optional).items()):
            if name not in answers:
                answers.insert(0, name, raw.iloc[:, at].array)
        return answers
