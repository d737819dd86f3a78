"""A model as MLflow loads and serves it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

import assay
from assay.models import MODEL_FILE, load_model, save_model
from assay.problems.base import Model
from assay.versions import requirements

BLANKED_BY_PANDAS = ("NA", "N/A", "n/a", "None", "null", "NULL", "NaN", "nan")


def save_pyfunc(model: Model, folder: Path) -> None:
    """The model carries our code, since pip must not look for our name on a public index."""
    # MLflow's own types refuse whole numbers for a float column, gaps in an integer one, and
    # categories. The model parses its inputs itself, so the signature only fixes their names.
    needed = {column.name for column in model.columns}
    names = dict.fromkeys(column.name for column in [*model.columns, *model.optional])
    inputs: list[Any] = [ColSpec(AnyType(), name, required=name in needed) for name in names]
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        save_model(model, Path(scratch, MODEL_FILE))
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=__name__,
            data_path=str(Path(scratch, MODEL_FILE)),
            code_paths=[str(Path(assay.__file__).parent)],
            signature=ModelSignature(Schema(inputs)) if inputs else None,
            pip_requirements=requirements(),
        )


@dataclass(frozen=True)
class _Served:
    model: Model

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        frame = pd.DataFrame(model_input)
        return self.model.score(self._restored(frame) if len(frame.columns) else None).frame

    def _restored(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`pandas.read_csv` turns a level such as `NA` into a gap. Undo that where it is sure."""
        for column in self.model.columns:
            blanked = [level for level in BLANKED_BY_PANDAS if level in column.levels]
            if blanked and not column.gaps and column.name in frame:
                cells = frame[column.name].astype(object)
                frame = frame.assign(**{column.name: cells.where(cells.notna(), blanked[0])})
        return frame


def _load_pyfunc(path: str) -> _Served:
    return _Served(load_model(Path(path)))
