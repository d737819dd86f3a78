"""A model on disk."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cloudpickle

from assay.config import Config
from assay.config.reading import ReadingSettings
from assay.errors import AssayError, UsageError
from assay.results import CONFIG_FILE, Result

if TYPE_CHECKING:
    from assay.problems.base import Model

MODEL_FOLDER = "model"
MODEL_FILE = "model.pkl"
SCORED_MODEL_FILE = "scored_model.pkl"


def save_model(model: "Model", path: Path) -> None:
    with path.open("wb") as file:
        cloudpickle.dump(model, file)


def load_model(path: Path) -> "Model":
    try:
        with path.open("rb") as file:
            model: Model = pickle.load(file)
        # An object that other versions of the libraries pickled can load, and lack an attribute.
        model.rehearse()
    except (OSError, EOFError, pickle.UnpicklingError, ImportError, AttributeError) as error:
        raise AssayError(
            f"Cannot load {path}: {error}. It is damaged, or needs the library versions that "
            "its result.json lists. `assay reproduce` fits it again."
        ) from None
    return model


@dataclass(frozen=True)
class Stored:
    """A successful run's results folder."""

    folder: Path
    result: Result

    @classmethod
    def open(cls, folder: Path) -> "Stored":
        result = Result.read(folder)
        if result.status != "succeeded":
            raise UsageError(f"{folder} holds no model: its run was {result.status}.")
        return cls(folder, result)

    def model(self) -> "Model":
        return load_model(self.folder / MODEL_FOLDER / "data" / MODEL_FILE)

    def scored_model(self) -> "Model | None":
        """The winner before it learned from the holdout, if its problem has one."""
        path = self.folder / SCORED_MODEL_FILE
        return load_model(path) if SCORED_MODEL_FILE in self.result.files else None

    def config(self) -> Config:
        from assay.config.loading import load_config

        return load_config(self.folder / CONFIG_FILE, {})

    def reading(self) -> ReadingSettings:
        """How files are read for this model. A sheet's name belongs to the training file."""
        return self.config().model_copy(update={"sheet": None})

    @property
    def title(self) -> str:
        version = f" version {self.result.model_version}" if self.result.model_version else ""
        return f"{self.result.name}{version} ({self.result.best})"
