"""The final fits of the winner's members, on every row."""

import pickle
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from assay.exhibits import Exhibit
from assay.problems.tables.fitting import Lessons, TableWork
from assay.problems.tables.member import Member
from assay.problems.tables.prepared import Prepared
from assay.search.budget import Budget
from assay.search.trials import Trial
from assay.search.waiting import finish
from assay.search.workers import Workers

QUICK_FIT = 0.5
MOST_SEEDS = 3
WEIGHT_PER_SEED = 0.2
"""The noise of a seed counts with the square of its weight, so light members get one."""
LIGHT = 0.1
LEAST_SECONDS = 1.0
MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Refitted:
    members: dict[Trial, list[Member]]
    """Empty for a trial whose fit did not end in time."""
    readable: list[Exhibit]


class Refits:
    def __init__(self, table: Prepared, weights: Mapping[Trial, float]) -> None:
        self._table, self._weights = table, weights
        queue = [(repeat, trial) for trial in weights for repeat in range(self._repeats(trial))]
        self._queue = sorted(queue, key=lambda task: self._turn(*task))
        self._futures: dict[Future[tuple[bytes, Sequence[Exhibit]]], Trial] = {}

    def seconds(self, workers: int) -> float:
        busy = [0.0] * workers
        for _, trial in self._queue:
            busy[busy.index(min(busy))] += self._seconds(trial)
        return max(busy)

    def start(self, workers: Workers, budget: Budget) -> None:
        table, seconds = self._table, max(LEAST_SECONDS, budget.remaining)
        for repeat, trial in self._queue:
            units = list(trial.results.values())[: len(table.split.folds)]
            lessons = Lessons.mean([unit.data.lessons for unit in units], table.growth)
            alone = len(self._queue) == 1
            args = table.learners[trial.algorithm], trial.params, lessons, repeat, alone, seconds
            self._futures[workers.submit(TableWork.refit, *args)] = trial

    def collect(self, workers: Workers, budget: Budget) -> Refitted:
        # A model that is chosen to be read is of little use as an average of its folds.
        read = all(self._table.learners[trial.algorithm].interpretable for trial in self._weights)
        patience = LEAST_SECONDS + (self.seconds(workers.count) if read else 0)
        ended = finish(self._futures, workers, budget, patience)
        refitted = Refitted({trial: [] for trial in self._weights}, [])
        for future, trial in self._futures.items():
            if future in ended:
                member, readable = future.result()
                refitted.members[trial].append(pickle.loads(member))
                refitted.readable.extend(readable)
        return refitted

    def _turn(self, repeat: int, trial: Trial) -> tuple[int, bool, float]:
        """If time runs out, extra seeds are lost first and light members next.

        Among the others the slowest go first, so that workers end together.
        """
        return repeat, self._weights[trial] < LIGHT, -self._seconds(trial)

    def _repeats(self, trial: Trial) -> int:
        """How many seeds are averaged. It reads no clock."""
        learner = self._table.learners[trial.algorithm]
        worthwhile = learner.random and not learner.interpretable and self._table.config.blend
        seeds = min(MOST_SEEDS, 1 + int(self._weights[trial] / WEIGHT_PER_SEED))
        return seeds if worthwhile and self._table.cost(trial) < QUICK_FIT else 1

    def _seconds(self, trial: Trial) -> float:
        table = self._table
        whole = replace(table.shape, rows=len(table.final_rows))
        growth = max(table.growth, table.cost(trial, whole) / table.cost(trial))
        return MARGIN * growth * trial.seconds / len(trial.results)
