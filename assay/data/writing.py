"""The one writer of the tables that users open."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd


def write_table(batches: Iterable[pd.DataFrame], path: Path) -> int:
    """Write CSV or Parquet, by the file's suffix, and return the number of rows."""
    frame = pd.concat(batches)
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    else:
        frame.to_csv(path, index=False)
    return len(frame)
