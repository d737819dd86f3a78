"""The final fits of the winner's members, on every row."""

import pickle
from collections.abc import Sequence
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

LEAST_SECONDS = 1.0
MARGIN = 1.1


@dataclass(frozen=True, eq=False)
class Refitted:
    members: dict[Trial, Member]
    """Without the trials whose fit did not end in time."""
    readable: list[Exhibit]


class Refits:
    def __init__(self, table: Prepared, trials: Sequence[Trial]) -> None:
        self._table = table
        # The slowest go first, so that the workers end together.
        self._trials = sorted(trials, key=self._seconds, reverse=True)
        self._futures: dict[Future[tuple[bytes, Sequence[Exhibit]]], Trial] = {}

    def seconds(self, workers: int) -> float:
        busy = [0.0] * workers
        for trial in self._trials:
            busy[busy.index(min(busy))] += self._seconds(trial)
        return max(busy)

    def start(self, workers: Workers, budget: Budget) -> None:
        table, seconds = self._table, max(LEAST_SECONDS, budget.remaining)
        for trial in self._trials:
            units = list(trial.results.values())[: len(table.split.folds)]
            lessons = Lessons.mean([unit.data.lessons for unit in units], table.growth)
            alone = len(self._trials) == 1
            args = table.learners[trial.algorithm], trial.params, lessons, alone, seconds
            self._futures[workers.submit(TableWork.refit, *args)] = trial

    def collect(self, workers: Workers, budget: Budget) -> Refitted:
        # A model that is chosen to be read is of little use as an average of its folds.
        read = all(self._table.learners[trial.algorithm].interpretable for trial in self._trials)
        patience = LEAST_SECONDS + (self.seconds(workers.count) if read else 0)
        ended = finish(self._futures, workers, budget, patience)
        refitted = Refitted({}, [])
        for future, trial in self._futures.items():
            if future in ended:
                member, readable = future.result()
                refitted.members[trial] = pickle.loads(member)
                refitted.readable.extend(readable)
        return refitted

    def _seconds(self, trial: Trial) -> float:
        table = self._table
        whole = replace(table.shape, rows=len(table.final_rows))
        growth = max(table.growth, table.cost(trial, whole) / table.cost(trial))
        return MARGIN * growth * trial.seconds / len(trial.results)
