"""A model as `mlflow.pyfunc` and `mlflow models serve` call it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from assay.models import load_model
from assay.problems.base import Model

BLANKED_BY_PANDAS = ("NA", "N/A", "n/a", "None", "null", "NULL", "NaN", "nan")


@dataclass(frozen=True)
class Served:
    model: Model

    @classmethod
    def load(cls, path: Path) -> "Served":
        return cls(load_model(path))

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        frame = self.model.named(pd.DataFrame(model_input))
        return self.model.score(self._restored(frame) if len(frame.columns) else None).frame

    def _restored(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`pandas.read_csv` turns a level such as `NA` into a gap. Undo that where it is sure."""
        for column in self.model.columns:
            blanked = [level for level in BLANKED_BY_PANDAS if level in column.levels]
            if blanked and not column.gaps and column.name in frame:
                cells = frame[column.name].astype(object)
                frame = frame.assign(**{column.name: cells.where(cells.notna(), blanked[0])})
        return frame
