"""Applying a stored model to a file."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from assay.config.reading import ReadingSettings
from assay.data.reading import WARNINGS, read_batches
from assay.data.schema import find_column
from assay.data.sources import source_files
from assay.data.writing import write_table
from assay.errors import AssayError, UsageError
from assay.lifecycle.drift import drift_notes
from assay.lifecycle.monitor import Monitor
from assay.lifecycle.profile import Profile
from assay.models import Stored
from assay.problems import NAMES, problem_named
from assay.results import Result, Shift


@dataclass(frozen=True)
class Written:
    rows: int
    warnings: list[str]
    drift: list[Shift]


def predict_file(stored: Stored, data: Path | None, out: Path, keep: Sequence[str] = ()) -> Written:
    """`data` may be a pattern of files. Data that is rejected leaves `out` as it was."""
    model, files = stored.model(), source_files(data) if data else []
    if out.exists() and any(file.exists() and out.samefile(file) for file in files):
        raise UsageError(f"--out would overwrite the data, {data}. Give another name.")
    _check_not_a_result(out)
    _check_replaceable(out, str(stored.result.problem))
    if keep and not (data and model.rowwise):
        raise UsageError("--keep needs a model that gives one row for each row of the data.")
    if len(files) > 1 and not model.rowwise:
        raise UsageError(f"This model takes one file, and {len(files):,} match {data}.")
    monitor = Monitor(model, Profile.read(stored.folder), stored.config())
    reading, notices, remarks = stored.reading(), Counter[str](), dict[str, None]()

    def batches() -> Iterator[pd.DataFrame]:
        frames = (model.named(raw) for file in files for raw in model.read(file, reading))
        for raw in frames if files else [None]:
            scored = model.score(raw)
            notices.update(scored.notices)
            if raw is None:
                yield scored.frame
            else:
                monitor.watch(raw)
                remarks.update(dict.fromkeys(raw.attrs.get(WARNINGS, ())))
                yield _beside(raw, keep, scored.frame)

    rows, drift = write_table(batches(), out), monitor.shifts()
    warnings = [*remarks, *(f"{count:,} rows {phrase}." for phrase, count in notices.items())]
    return Written(rows, warnings + [note.text for note in drift_notes(drift, "training")], drift)


def _check_not_a_result(out: Path) -> None:
    """A run's own files, such as its forecast.csv, are its record."""
    folder = out.resolve().parent
    try:
        taken = out.resolve().name in Result.read(folder).files
    except UsageError:
        return
    if taken:
        raise UsageError(f"--out would overwrite a file of the run in {folder}. Give another name.")


def _check_replaceable(out: Path, likeliest: str) -> None:
    """Earlier predictions may be replaced, and any other content is the user's."""
    if not (out.is_file() and out.stat().st_size):
        return
    with contextlib.suppress(AssayError):
        earlier = next(read_batches(out, ReadingSettings(header=True)))
        if any(problem_named(name).answer in earlier for name in (likeliest, *NAMES)):
            return
    raise UsageError(
        f"--out would overwrite {out}, which holds no predictions. Remove it, or give another name."
    )


def _beside(raw: pd.DataFrame, keep: Sequence[str], predicted: pd.DataFrame) -> pd.DataFrame:
    names = [
        name for name in (find_column(k, raw, "--keep") for k in keep) if name not in predicted
    ]
    return pd.concat([raw[names], predicted], axis=1) if names else predicted
