"""What a run's data looked like, kept so that later data can be held against it."""

import itertools
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from assay.arrays import Array, Floats, Ints
from assay.config.reading import Role
from assay.data.dataset import Dataset
from assay.data.schema import Column
from assay.data.splits import row_keys

PROFILE_FILE, ROWS_FILE = "profile.json", "rows.npy"
DECILES = np.arange(1, 10) / 10
MOST_LEVELS = 20
FEWEST_SAMPLED, MOST_SAMPLED, MOST_CELLS = 2000, 20_000, 2_000_000


class Histogram(BaseModel, frozen=True):
    """A bin for each edge or level, then one for other values, then one for missing ones."""

    column: str
    role: Role
    edges: list[float] = []
    levels: list[str] = []
    counts: list[int] = []

    @classmethod
    def of(cls, column: Column, values: pd.Series, binned: bool) -> "Histogram":
        edges, levels = list[float](), list[str]()
        if binned and column.role == "number":
            numbers = values.to_numpy()
            finite = np.sort(numbers[np.isfinite(numbers)])
            places = (DECILES * (len(finite) - 1)).astype(int)
            edges = np.unique(finite[places]).tolist() if len(finite) else []
        if binned and column.role == "category":
            counts = values.value_counts().head(MOST_LEVELS)
            # A level seen once was chosen by luck, and would look rarer in any other sample.
            levels = list(counts.index[counts >= 5])
        bins = cls(column=column.name, role=column.role, edges=edges, levels=levels)
        return bins.model_copy(update={"counts": bins.count(values).tolist()})

    def count(self, values: pd.Series) -> Ints:
        other = len(self.edges) + len(self.levels)
        if self.edges:
            bins = np.searchsorted(self.edges, values.to_numpy(float))
        elif self.levels:
            bins = pd.Index(self.levels, object).get_indexer(values.astype(object)) % (other + 1)
        else:
            bins = np.zeros(len(values), int)
        return np.bincount(np.where(pd.isna(values.array), other + 1, bins), minlength=other + 2)

    @property
    def labels(self) -> list[str]:
        edges = [f"{edge:.6g}" for edge in self.edges]
        spans = [f"above {low} up to {high}" for low, high in itertools.pairwise(edges)]
        if edges:
            return [f"up to {edges[0]}", *spans, f"above {edges[-1]}", "missing"]
        return [*map(repr, self.levels), "other values" if self.levels else "filled", "missing"]

    @property
    def shares(self) -> Floats:
        """With half a row in each bin, so that none is impossible."""
        counts = np.array(self.counts) + 0.5
        return np.asarray(counts / counts.sum())


class Profile(BaseModel, frozen=True):
    histograms: list[Histogram] = []

    @classmethod
    def of(cls, dataset: Dataset, skipped: Collection[str], unbinned: Collection[str]) -> "Profile":
        """Times and ids are `unbinned`: they always move on, so only their gaps are counted."""
        columns = [column for column in dataset.columns if column.name not in skipped]
        frame = sample(dataset.frame)
        return cls(
            histograms=[Histogram.of(c, frame[c.name], c.name not in unbinned) for c in columns]
        )

    @classmethod
    def read(cls, folder: Path) -> "Profile":
        return cls.model_validate_json((folder / PROFILE_FILE).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / PROFILE_FILE).write_text(self.model_dump_json(), encoding="utf-8")


def sample(frame: pd.DataFrame) -> pd.DataFrame:
    """Enough rows to measure shares."""
    most = int(np.clip(MOST_CELLS // max(1, frame.shape[1]), FEWEST_SAMPLED, MOST_SAMPLED))
    return frame if len(frame) <= most else frame.sample(most, random_state=0)


def row_marks(dataset: Dataset) -> Array:
    """Four bytes for each row, by which a later run tells the rows that are new."""
    return row_keys(dataset.row_hashes).astype(np.uint32)
