"""A short search on a sample, after which the winner is applied to every row within the budget."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from assay.arrays import Array
from assay.config import Config
from assay.data.cells import Cells
from assay.exhibits import Note
from assay.problems.base import Job, Problem
from assay.problems.batching import batches
from assay.problems.unlabelled.model import batch_rows
from assay.problems.unlabelled.table import Unlabelled
from assay.search.budget import Budget
from assay.search.trials import Trial, ranked
from assay.search.workers import Workers

T = TypeVar("T")

CONCLUDING_SECONDS = 1.0
WRITING_SECONDS_PER_ROW = 3e-6
LARGEST_RESERVE = 0.5
SLOWDOWN = 1.3
"""Of scoring a whole table, over the pace that a trial measured."""


@dataclass(frozen=True, eq=False)
class Paced:
    """The least that a trial reports."""

    pace: float
    """Seconds that its model takes for a row."""


def paced(function: Callable[[Any], T], rows: Any) -> tuple[T, float]:
    """What the function makes of the rows, and the seconds that it took for each."""
    start = time.perf_counter()
    return function(rows), (time.perf_counter() - start) / len(rows)


class SampleJob(Job):
    tuned_trials: ClassVar[int]
    """What Optuna adds to the portfolio, unless `--trials` asks for more."""
    encoding_pace = 0.0

    def __init__(self, problem: Problem, config: Config, table: Unlabelled) -> None:
        self.config, self.table = config, table
        self.metric, self.algorithms = problem.metric(config), problem.algorithms(config)
        self.excluded, self.notes = table.excluded, table.notes

    def promise(self, trials: Sequence[Trial]) -> Mapping[str, float]:
        taking_part = (a for a in self.algorithms.values() if not a.declines(self.shape))
        portfolio = sum(len(algorithm.starts(self.shape)) for algorithm in taking_part)
        enough = not self.config.trials and len(trials) >= portfolio + self.tuned_trials
        return {} if enough else super().promise(trials)

    def shipped(self, trials: Sequence[Trial]) -> Sequence[Trial]:
        """The trials whose models would score every row, given the time."""
        return ranked(trials, self.metric)[:1]

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        wanted = self.seconds(self.shipped(trials), workers)
        return min(wanted, LARGEST_RESERVE * (self.config.seconds or np.inf))

    def seconds(self, trials: Sequence[Trial], workers: int) -> float:
        """The time to conclude with these trials' models."""
        pace: float = self.encoding_pace + sum(trial.results[0].data.pace for trial in trials)
        per_row = SLOWDOWN * pace / workers + WRITING_SECONDS_PER_ROW
        return CONCLUDING_SECONDS + per_row * len(self.table.cells)

    def affordable(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> bool:
        """A second more than the bare minimum is always allowed: it is not worth a worse model."""
        least = self.seconds([], workers.count) + 1
        return self.seconds(trials, workers.count) <= max(budget.remaining, least)

    def winner(
        self, trials: Sequence[Trial], workers: Workers, budget: Budget
    ) -> tuple[Trial, list[Note]]:
        """The best trial that there is time to apply to every row, or else the quickest."""
        order = ranked(self.fixed or trials, self.metric)
        quickest = min(order, key=lambda trial: trial.results[0].data.pace)
        found = next((t for t in order if self.affordable([t], workers, budget)), quickest)
        text = (
            f"A model of {order[0].algorithm} scored better, but could not be applied to every "
            "row in the time left. Raise --budget to get it."
        )
        return found, [] if found is order[0] else [Note(text, warning=True)]


def over_rows(function: Callable[[Cells], Array], cells: Cells, workers: Workers) -> Array:
    """A function of each row, shared out among the workers."""
    parts = batches(cells, batch_rows(cells))
    if len(parts) <= 1:
        return function(cells)
    futures = [workers.submit(_apply, function, part) for part in parts]
    return np.concatenate([future.result() for future in futures])


def _apply(workload: object, function: Callable[[Cells], Array], cells: Cells) -> Array:
    return function(cells)
