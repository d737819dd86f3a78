"""Filling a results folder."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from assay.arrays import Array
from assay.config import Config
from assay.config.loading import dump_config
from assay.data.writing import write_table
from assay.exhibits import Exhibit, Table
from assay.lifecycle.profile import ROWS_FILE, Profile
from assay.models import MODEL_FOLDER, SCORED_MODEL_FILE, save_model
from assay.problems.base import Model
from assay.results import CONFIG_FILE
from assay.search.trials import Candidate, Trial, UnitResult
from assay.tracking.pyfunc import save_pyfunc

TRIALS_FILE = "trials.csv"


def write_config(folder: Path, config: Config) -> None:
    (folder / CONFIG_FILE).write_text(dump_config(config), encoding="utf-8")


def write_models(folder: Path, model: Model, scored: Model | None) -> None:
    save_pyfunc(model, folder / MODEL_FOLDER)
    if scored:
        save_model(scored, folder / SCORED_MODEL_FILE)


def write_profile(folder: Path, profile: Profile, marks: Array) -> None:
    profile.write(folder)
    np.save(folder / ROWS_FILE, marks)


def write_tables(
    folder: Path, outputs: Mapping[str, pd.DataFrame], exhibits: Iterable[Exhibit]
) -> None:
    shown = {e.file: e.frame for e in exhibits if isinstance(e, Table) and e.file}
    for name, frame in (shown | dict(outputs)).items():
        write_table([frame], folder / name)


def write_trials(folder: Path, trials: Sequence[Trial]) -> None:
    rows = (
        {
            "trial": trial.number,
            "algorithm": trial.algorithm,
            "status": trial.status,
            "score": trial.score,
            "seconds": round(trial.seconds, 3),
            "finished": round(trial.finished, 3),
            "reason": trial.reason,
            "params": json.dumps(dict(trial.params)),
        }
        for trial in trials
    )
    write_table([pd.DataFrame(rows)], folder / TRIALS_FILE)


def read_trials(folder: Path) -> list[Trial]:
    """The trials as they are logged: without their predictions and models."""
    if not (folder / TRIALS_FILE).exists():
        return []
    table = pd.read_csv(folder / TRIALS_FILE, float_precision="round_trip")
    return [
        Trial(
            row.trial,
            Candidate(row.algorithm, json.loads(row.params)),
            row.status,
            {0: UnitResult(row.score, seconds=row.seconds)},
            None if math.isnan(row.score) else row.score,
            None if pd.isna(row.reason) else str(row.reason),
            row.finished,
        )
        for row in table.itertuples()
    ]
