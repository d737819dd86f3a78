"""Applying a stored model to a file."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from assay.data.schema import find_column
from assay.data.writing import write_table
from assay.errors import UsageError
from assay.models import Stored
from assay.workspace import Workspace


@dataclass(frozen=True)
class Written:
    rows: int
    warnings: list[str]


def find_model(reference: str | Path) -> Stored:
    """A results folder, `NAME` for its champion, or `NAME@VERSION`."""
    if Path(reference).is_dir():
        return Stored.open(Path(reference))
    workspace = Workspace.open()
    os.environ.update(workspace.environment())
    from assay.tracking.registry import fetch
    from assay.tracking.store import Store

    return fetch(Store.open(workspace), str(reference))


def predict_file(stored: Stored, data: Path | None, out: Path, keep: Sequence[str] = ()) -> Written:
    model, notices = stored.model(), Counter[str]()
    if data and data.exists() and out.exists() and out.samefile(data):
        raise UsageError(f"--out would overwrite the data, {data}. Give another name.")
    if keep and not (data and model.rowwise):
        raise UsageError("--keep needs a model that gives one row for each row of the data.")

    def batches() -> Iterator[pd.DataFrame]:
        for raw in model.read(data, stored.reading()) if data else [None]:
            scored = model.score(raw)
            notices.update(scored.notices)
            yield scored.frame if raw is None else _beside(raw, keep, scored.frame)

    rows = write_table(batches(), out)
    return Written(rows, [f"{count:,} rows {phrase}." for phrase, count in notices.items()])


def _beside(raw: pd.DataFrame, keep: Sequence[str], predicted: pd.DataFrame) -> pd.DataFrame:
    names = [
        name for name in (find_column(k, raw, "--keep") for k in keep) if name not in predicted
    ]
    return pd.concat([raw[names], predicted], axis=1) if names else predicted
