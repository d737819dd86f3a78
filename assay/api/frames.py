"""The caller's frames, as the rest of assay takes them."""

import hashlib
import tempfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow as pa

from assay.errors import DataError, UsageError, some
from assay.workspace import Workspace

FRAME_FILE = "frame.parquet"


def as_table(data: object, wanted: Collection[str]) -> pd.DataFrame:
    """Columns named by text. A level of the index becomes a column if its name is `wanted`."""
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if not isinstance(data, pd.DataFrame):
        raise UsageError(f"The data must be a pandas DataFrame or a path, not {type(data)}.")
    frame = data if data.columns.inferred_type == "string" else data.set_axis(_names(data), axis=1)
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()].unique()
        raise DataError(f"Several columns are named {some(twice)}. Give each its own name.")
    levels = {
        str(name): frame.index.get_level_values(at).array
        for at, name in enumerate(frame.index.names)
        if name is not None and str(name) in wanted and str(name) not in frame
    }
    return frame.assign(**levels) if levels else frame


def stored(frame: pd.DataFrame) -> Path:
    """The frame as a file in the workspace, named by its content, so that its config reruns."""
    frame = pd.DataFrame({name: _writable(cells) for name, cells in frame.items()}, copy=False)
    root = Workspace.open().folder("frames")
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        new = Path(scratch, FRAME_FILE)
        frame.to_parquet(new, index=False)
        with new.open("rb") as file:
            folder = root / hashlib.file_digest(file, "sha256").hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        return new.replace(folder / FRAME_FILE)


def _names(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name in frame.columns]


def _writable(cells: pd.Series) -> object:
    """Parquet holds neither sparse columns nor mixed objects."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.sparse.to_dense()
    if cells.dtype.kind == "O":
        try:
            pa.array(cells)
        except (pa.ArrowException, OverflowError):
            cells = cells.astype(object).map(str, na_action="ignore")
    return cells.array
