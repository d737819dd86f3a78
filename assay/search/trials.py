"""The records of a search."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from assay.algorithms.base import Params

Status: TypeAlias = Literal["scored", "declined", "failed", "out_of_time"]


@dataclass(frozen=True)
class Metric:
    name: str
    higher_is_better: bool = False

    def loss(self, score: float) -> float:
        """The score, turned so that lower is better."""
        return -score if self.higher_is_better else score


@dataclass(frozen=True)
class Candidate:
    algorithm: str
    params: Params


@dataclass(frozen=True)
class Ingredient(Candidate):
    """One of the settings that the winner is made of."""

    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class UnitResult:
    """What one unit of work (a fold, a chunk of series, the whole data) sends back."""

    score: float
    data: Any = None
    """Kept in memory for every trial: predictions, labels, forecasts."""
    model: Any = None
    """Goes to disk, and is read back by `Trial.models` only if it is wanted."""
    seconds: float = 0.0
    """Filled in by the worker."""


@dataclass(frozen=True, eq=False)
class Trial:
    number: int
    candidate: Candidate
    status: Status | Literal["pruned"]
    results: dict[int, UnitResult]
    """By position among the candidate's units. Only a scored trial is sure to have them all."""
    score: float | None = None
    reason: str | None = None
    finished: float = 0.0
    """Seconds since the command began."""
    model_file: Path | None = None

    @property
    def algorithm(self) -> str:
        return self.candidate.algorithm

    @property
    def params(self) -> Params:
        return self.candidate.params

    @property
    def seconds(self) -> float:
        return sum(result.seconds for result in self.results.values())

    def models(self) -> list[Any]:
        """The model of each unit of a scored trial."""
        assert self.model_file is not None
        return [pickle.loads(model) for model in pickle.loads(self.model_file.read_bytes())]


@dataclass(frozen=True)
class Entry:
    """A row of the leaderboard: an algorithm at its best."""

    algorithm: str
    status: Status
    score: float | None = None
    reason: str | None = None
    trials: int = 0
    seconds: float = 0.0


def ranked(trials: Iterable[Trial], metric: Metric) -> list[Trial]:
    """The scored trials, best first; the earlier wins a tie."""
    scored = [trial for trial in trials if trial.status == "scored"]
    return sorted(scored, key=lambda trial: (metric.loss(trial.score or 0.0), trial.number))


def best_first(entries: Iterable[Entry], metric: Metric) -> list[Entry]:
    return sorted(entries, key=lambda e: (e.score is None, metric.loss(e.score or 0.0)))


def summarise(name: str, trials: Sequence[Trial], metric: Metric) -> Entry:
    """The leaderboard row of an algorithm that has had at least one trial."""
    shown = (ranked(trials, metric) or trials)[0]
    status = "out_of_time" if shown.status == "pruned" else shown.status
    seconds = sum(trial.seconds for trial in trials)
    return Entry(name, status, shown.score, shown.reason, len(trials), seconds)
