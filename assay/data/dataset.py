"""A loaded table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from assay.arrays import Array
from assay.config import Config
from assay.data.header import unique_names
from assay.data.labels import fold, label_key
from assay.data.schema import Column, find_column, infer_columns
from assay.data.sources import read_source
from assay.exhibits import Note
from assay.limits import check_size

LOOSE_BITS = 20
"""Formats differ in a float's last digits: a workbook keeps 15, and a CSV file up to 17."""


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
        raw, notes = read_source(config)
        dataset = cls.of(raw, config)
        return replace(dataset, notes=[*notes, *dataset.notes])

    @classmethod
    def of(cls, raw: pd.DataFrame, config: Config) -> "Dataset":
        raw = raw.copy(deep=False)
        raw.columns, raw.index = unique_names(raw.columns), pd.RangeIndex(len(raw))
        check_size("The data", *raw.shape)
        columns, frame, notes = infer_columns(raw, config)
        return cls(raw, frame, columns, notes)

    def column(self, name: str, setting: str) -> Column:
        """The column that `setting` names, or a usage error that suggests the nearest."""
        return self._by_name[find_column(name, self._by_name, setting)]

    @cached_property
    def row_hashes(self) -> Array:
        """A hash of each row's parsed values, whatever the order of the columns."""
        hashes = np.zeros(len(self.frame), np.uint64)
        for name in sorted(self.frame, key=lambda name: (fold(name), name)):
            column = self._by_name.get(name)
            if not (column and column.gaps and self.frame[name].isna().all()):
                labels = bool(column and column.levels)
                hashes = pd.util.hash_array(hashes + _cell_keys(self.frame[name], labels))
        return hashes

    @cached_property
    def digest(self) -> str:
        return digest(np.array(sorted(self.frame)), self.row_hashes)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def _cell_keys(values: pd.Series, labels: bool) -> Array:
    """Whole numbers that are the same for a cell in any format. `labels` may vary in case."""
    if values.dtype == "float64":
        numbers = values.to_numpy()
        bits = np.where(np.isnan(numbers), np.nan, numbers + 0.0).view(np.uint64)
        return np.asarray(((bits + 2 ** (LOOSE_BITS - 1)) >> LOOSE_BITS) + 1)
    if labels and values.dtype == "category":
        keys = np.array([*map(label_key, values.cat.categories), ""], object)
        return np.asarray(pd.util.hash_array(keys)[values.cat.codes])
    return np.asarray(pd.util.hash_pandas_object(values, index=False))


def digest(*arrays: Array) -> str:
    """A short fingerprint: MLflow allows a data set's digest 36 characters."""
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
