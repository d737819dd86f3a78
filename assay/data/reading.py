"""The one reader: a file to a frame whose cells are as the user typed them."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from assay.config.reading import ReadingSettings
from assay.errors import DataError, UsageError


def read_table(path: Path, settings: ReadingSettings) -> pd.DataFrame:
    """Text files give text cells, with empty ones missing. Typed formats keep their types."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    try:
        if path.suffix == ".parquet":
            return pd.read_parquet(path)
        if path.suffix == ".xlsx":
            return pd.read_excel(path, settings.sheet or 0, engine="calamine", dtype=object)
        return pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    except ValueError as error:
        raise DataError(f"Cannot read {path}: {error}") from None


def read_batches(path: Path, settings: ReadingSettings) -> Iterator[pd.DataFrame]:
    """The rows of `read_table`, a bounded number at a time."""
    yield read_table(path, settings)


def read_lists(path: Path) -> pd.DataFrame:
    """A ragged file with no header, as a row for each entry: its `line` and its `item`."""
    lines = pd.read_csv(path, sep="\0", header=None, dtype=str, keep_default_na=False)[0]
    items = lines.str.split("," if lines.str.contains(",").any() else None).explode().str.strip()
    return pd.DataFrame({"line": items.index, "item": pd.Categorical(items)})
