"""Saving a model in MLflow's format."""

import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import mlflow.pyfunc
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

import assay
from assay.models import MODEL_FILE, save_model
from assay.problems.base import Model
from assay.versions import requirements

LOADER = Path(__file__).with_name("assay_loader.py")
NOT_FOR_PREDICTING = ("cli", "configs", "flows", "tasks")


def save_pyfunc(model: Model, folder: Path) -> None:
    """The model carries our code, since pip must not look for our name on a public index."""
    # MLflow's own types refuse whole numbers for a float column, gaps in an integer one, and
    # categories. The model parses its inputs itself, so the signature only fixes their names.
    needed = {column.name for column in model.columns}
    names = dict.fromkeys(column.name for column in [*model.columns, *model.optional])
    inputs: list[Any] = [ColSpec(AnyType(), name, required=name in needed) for name in names]
    # It warns of the missing input example, which would put the user's rows in the model.
    quiet = warnings.catch_warnings(action="ignore", category=UserWarning)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, quiet:
        data, code = Path(scratch, MODEL_FILE), Path(scratch, "assay.zip")
        data.touch()
        _archive(code)
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=LOADER.stem,
            data_path=str(data),
            code_paths=[str(code), str(LOADER)],
            signature=ModelSignature(Schema(inputs)) if inputs else None,
            pip_requirements=requirements(),
        )
    # MLflow copies the file that it is given, so it got an empty one.
    save_model(model, folder / "data" / MODEL_FILE)


def _archive(path: Path) -> None:
    """One file, since a tracking server takes a request for each."""
    package = Path(assay.__file__).parent
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for source in sorted(package.rglob("*.py")):
            inside = source.relative_to(package)
            if inside.parts[0] not in NOT_FOR_PREDICTING:
                archive.write(source, Path("assay", inside))
