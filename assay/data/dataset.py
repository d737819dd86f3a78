"""A loaded table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from assay.arrays import Array
from assay.config import Config
from assay.data.reading import read_table
from assay.data.schema import Column, find_column, infer_columns
from assay.exhibits import Note


@dataclass(frozen=True, eq=False)
class Dataset:
    raw: pd.DataFrame
    """The cells as typed, for labels and identifiers that are written back."""
    frame: pd.DataFrame
    """The same rows parsed by role, with a default index."""
    columns: tuple[Column, ...]
    notes: Sequence[Note] = ()

    @classmethod
    def read(cls, config: Config) -> "Dataset":
        return cls.of(read_table(config.data, config), config)

    @classmethod
    def of(cls, raw: pd.DataFrame, config: Config) -> "Dataset":
        columns, frame, notes = infer_columns(raw, config)
        return cls(raw, frame, columns, notes)

    def column(self, name: str, setting: str) -> Column:
        """The column that `setting` names, or a usage error that suggests the nearest."""
        return self._by_name[find_column(name, self._by_name, setting)]

    @cached_property
    def row_hashes(self) -> Array:
        """A hash of each row's parsed values, whatever the order of the columns."""
        ordered = self.frame[sorted(self.frame, key=str.casefold)]
        return np.asarray(pd.util.hash_pandas_object(ordered, index=False))

    @cached_property
    def digest(self) -> str:
        return digest(np.array(sorted(self.frame)), self.row_hashes)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def digest(*arrays: Array) -> str:
    """A short fingerprint: MLflow allows a data set's digest 36 characters."""
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
