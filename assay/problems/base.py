"""What a problem supplies to the one flow: its checks, its job, and the model that comes of it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from assay.algorithms import algorithms_for
from assay.algorithms.base import Algorithm
from assay.arrays import Array, Ints
from assay.config import Config
from assay.config.base import Settings
from assay.config.reading import ReadingSettings
from assay.data.dataset import Dataset
from assay.data.reading import read_batches, read_table
from assay.data.schema import Column, named_as
from assay.errors import UsageError, suggest
from assay.exhibits import Exhibit, Note
from assay.search.budget import Budget
from assay.search.searchable import Searchable
from assay.search.trials import Entry, Ingredient, Metric, Trial
from assay.search.workers import Workers


@dataclass(frozen=True)
class Check:
    """A Great Expectations expectation on the parsed data, and what it means if it fails."""

    expectation: str
    arguments: Mapping[str, Any]
    failure: str
    """The message: which column, why, and what to do."""


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame
    notices: Counter[str] = field(default_factory=Counter)
    """Rows that the user should hear of, by phrase: "had a new category in 'city'"."""


class Model(ABC):
    """What ships. It is pickled, and serves `assay predict`, Python and MLflow alike."""

    columns: Sequence[Column] = ()
    """The columns that new data must have."""
    optional: Sequence[Column] = ()
    """Further columns that it uses or writes back if they are there."""
    rowwise: ClassVar[bool] = True
    """Each row of output depends on one row of input, so a file can be streamed."""

    @abstractmethod
    def score(self, raw: pd.DataFrame | None) -> Scored:
        """Predict from cells that are text or already typed. None means that no data was given."""

    def rehearse(self) -> None:
        """Use every fitted object once, so that a broken one shows before any data is scored."""
        return

    def named(self, raw: pd.DataFrame) -> pd.DataFrame:
        """`raw` with its columns spelled as the model knows them."""
        columns = [*self.columns, *self.optional]
        return raw if {c.name for c in columns} <= set(raw.columns) else named_as(raw, columns)

    def read(self, path: Path, settings: ReadingSettings) -> Iterator[pd.DataFrame]:
        """The frames to score from a file."""
        return read_batches(path, settings) if self.rowwise else iter([read_table(path, settings)])


@dataclass(frozen=True, eq=False)
class Outcome:
    best: str
    model: Model
    recipe: Sequence[Ingredient]
    basis: str
    """What the metrics were measured on, to follow "on": "200 held-out rows"."""
    metrics: Mapping[str, float]
    baseline: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """95% intervals of the metrics."""
    scored_model: Model | None = None
    """The winner as it was before it learned from the holdout."""
    entries: Sequence[Entry] = ()
    """Leaderboard rows that are not trials, such as the blend."""
    outputs: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Tables for the results folder alone, by file name."""
    exhibits: Sequence[Exhibit] = ()
    notes: Sequence[Note] = ()


@dataclass(frozen=True, eq=False)
class Duel:
    """Two models on the same held-out cases. Each gives its loss on any resample of them."""

    groups: Array
    """For each case, its customer or series: the cases of one are resampled together."""
    champion: Callable[[Ints], float]
    challenger: Callable[[Ints], float]


class Job(Searchable):
    """A problem prepared on one data set."""

    excluded: Mapping[str, str] = {}
    """The columns left out, with the reasons."""
    notes: Sequence[Note] = ()
    holdout_digest: str | None = None
    fixed: Mapping[Trial, float] | None = None
    """A reproduction sets the winner's weights here, and `conclude` then chooses nothing."""

    @abstractmethod
    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        """Choose the winner, score it and build what ships. At least one trial was scored."""

    def duel(self, champion: Model, challenger: Model) -> Duel | None:
        """Two `scored_model`s on held-out cases new to both; None if they cannot be compared."""
        return None

    def refresh(self, champion: Model, workers: Workers, budget: Budget) -> Model | None:
        """The champion's method fitted on today's data, if its models go stale as forecasts do."""
        return None


class Problem(ABC):
    """A kind of question. `assay/problems/<name>` holds one, as `PROBLEM`."""

    name: ClassVar[str]
    catalogue: ClassVar[str]
    """The subpackage of `assay.algorithms` that holds its algorithms."""
    answer: ClassVar[str]
    """A column of its predictions, by which a file of them is recognised."""
    metrics: ClassVar[Sequence[Metric]]
    """Those that can choose the winner. The first is the default."""
    headline: ClassVar[Sequence[str]] = ()
    """The metrics that a short summary shows beside the one that chose."""
    settings: ClassVar[tuple[type[Settings], ...]] = ()
    """The groups of config keys that it reads, besides the common ones."""
    combines: ClassVar[bool] = False
    """Whether `blend` is on its leaderboard."""

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        """Why this is the problem meant, when the user named none: "because ..."."""
        return None

    def load(self, config: Config) -> Dataset:
        return Dataset.read(config)

    @abstractmethod
    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        """What the data must pass. Raises `UsageError` if a setting that it needs is missing."""

    @abstractmethod
    def prepare(self, config: Config, dataset: Dataset) -> Job:
        """The job for data that passed the checks. May still raise `DataError`."""

    def metric(self, config: Config) -> Metric:
        known = {metric.name: metric for metric in self.metrics}
        name = (config.metric or self.metrics[0].name).lower()
        if name not in known:
            raise UsageError(f"{self.name} has no metric {name!r}. {suggest(name, known)}")
        return known[name]

    def algorithms(self, config: Config | None = None) -> dict[str, Algorithm[Any]]:
        """Those that the config asks for, and the baseline."""
        known = algorithms_for(self.name, self.catalogue)
        asked = {name.lower() for name in config.algorithms} if config else set()
        words = {"all", "interpretable", *(["blend"] if self.combines else [])}
        for name in sorted(asked - words - set(known)):
            raise UsageError(f"{self.name} has no algorithm {name!r}. {suggest(name, known)}")
        if "all" in asked or asked <= {"blend"}:
            return known
        return {
            name: found
            for name, found in known.items()
            if name in asked or found.baseline or (found.interpretable and "interpretable" in asked)
        }


def blends(config: Config) -> bool:
    """Whether the user allows a blend."""
    return config.blend and "interpretable" not in map(str.lower, config.algorithms)
