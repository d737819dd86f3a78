"""The loop that keeps every worker busy until the time or the trials run out."""

import importlib
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import cloudpickle

from assay.algorithms.base import Algorithm, Params
from assay.config import Config
from assay.errors import Declined
from assay.search.budget import Budget
from assay.search.journal import Journal
from assay.search.planner import Planner
from assay.search.searchable import Searchable, Workload
from assay.search.trials import Candidate, Entry, Status, Trial, UnitResult, best_first, summarise
from assay.search.workers import Workers

LAG = 4
"""With no time limit, trial n is planned from the trials up to n - LAG, however many have ended.
So the plan does not depend on the workers' number or speed."""
LARGEST_SHARE = 0.3
"""Of all the workers' time, the most that one trial may take when others are waiting."""
GRACE = 3.0
"""Seconds that the cheapest model gets when the budget has gone before any was tried."""
POLL = 0.05


@dataclass(frozen=True)
class Findings:
    trials: list[Trial]
    leaderboard: list[Entry]
    resumed: int
    """How many trials came from an earlier, killed search."""


def run_unit(
    workload: Workload, algorithm: Algorithm[Any], params: Params, unit: Any, seconds: float | None
) -> UnitResult:
    """Runs in a worker. The model stays a pickle, so the owner never has to load it."""
    for module in algorithm.requires:
        try:
            importlib.import_module(module)
        except (ImportError, OSError) as error:
            raise Declined(f"{module} will not load: {error}") from None
    start = time.perf_counter()
    result = workload.run(algorithm, params, unit, seconds)
    model = cloudpickle.dumps(result.model)
    return replace(result, model=model, seconds=time.perf_counter() - start)


@dataclass(eq=False)
class _Open:
    """A trial under way."""

    number: int
    candidate: Candidate
    waiting: list[tuple[int, Any]]
    seconds: float | None
    """What each unit may take."""
    bar: float | None
    protected_until: float = 0.0
    running: dict[Future[UnitResult], tuple[int, float]] = field(default_factory=dict)
    results: dict[int, UnitResult] = field(default_factory=dict)

    @property
    def ready(self) -> bool:
        """A trial that may be pruned runs its first unit alone."""
        return bool(self.waiting) and not (
            self.bar is not None and self.running and not self.results
        )


class Search:
    def __init__(
        self,
        job: Searchable,
        config: Config,
        workers: Workers,
        budget: Budget,
        journal: Journal,
        on_trial: Callable[[Trial, Sequence[Entry]], None] = lambda trial, leaderboard: None,
    ) -> None:
        self._job, self._workers, self._budget = job, workers, budget
        self._journal, self._on_trial = journal, on_trial
        self._limit = config.trials or math.inf
        breadth_first = bool(config.algorithms)
        self._planner = Planner(job, config.seed, timed=budget.timed, breadth_first=breadth_first)
        self._recorded = journal.recorded()
        self._open: list[_Open] = []
        self._finished: dict[int, Trial] = {}
        self._next = 0
        self._reserve = 0.0
        self._window = budget.remaining

    def run(self) -> Findings:
        self._workers.share(self._job.workload)
        resumed = len(self._recorded)
        if self._budget.timed:
            for trial in list(self._recorded.values()):
                self._next = trial.number
                self._resume()
        try:
            while self._fill():
                futures = [future for trial in self._open for future in trial.running]
                wait(futures, POLL, FIRST_COMPLETED)
                for open_trial in list(self._open):
                    self._collect(open_trial)
        finally:
            for open_trial in self._open:
                self._stop(open_trial)
        trials = sorted(self._finished.values(), key=lambda trial: trial.number)
        return Findings(trials, self._leaderboard(), resumed)

    @property
    def _left(self) -> float:
        return self._budget.remaining - self._reserve

    @property
    def _counted(self) -> int:
        return sum(not self._job.algorithms[c.algorithm].baseline for c in self._planner.asked)

    def _fill(self) -> bool:
        """Give each idle worker a unit, and say whether anything is running."""
        while sum(len(trial.running) for trial in self._open) < self._workers.count:
            if trial := next((trial for trial in self._open if trial.ready), None):
                place, unit = trial.waiting.pop(0)
                algorithm = self._job.algorithms[trial.candidate.algorithm]
                args = algorithm, trial.candidate.params, unit, trial.seconds
                trial.running[self._workers.submit(run_unit, *args)] = place, self._budget.elapsed
            elif not self._begin():
                break
        return bool(self._open)

    def _begin(self) -> bool:
        if self._counted >= self._limit:
            return False
        if not self._budget.timed and not self._catch_up(self._next - LAG):
            return False
        if self._next in self._recorded:
            self._resume()
            return True
        candidate, protected = self._planner.propose(self._fits), 0.0
        # Waiting for every open trial is as repeatable as waiting for none.
        if candidate is None and not self._budget.timed and self._catch_up_fully():
            candidate = self._planner.propose(self._fits)
        if candidate is None and not self._counted:
            candidate, protected = self._planner.cheapest(), self._budget.elapsed + GRACE
        if candidate is None:
            return False
        seconds = max(self._allowance(candidate), GRACE if protected else 0)
        if self._job.algorithms[candidate.algorithm].baseline:
            seconds = protected = math.inf
        units = list(enumerate(self._job.units(candidate)))
        bar = self._planner.bar(candidate) if len(units) > 1 else None
        limit = seconds if math.isfinite(seconds) else None
        self._open.append(_Open(self._next, candidate, units, limit, bar, protected))
        self._planner.asked.append(candidate)
        self._next += 1
        return True

    def _resume(self) -> None:
        trial = replace(self._recorded.pop(self._next), finished=self._budget.elapsed)
        self._planner.asked.append(trial.candidate)
        self._next += 1
        self._accept(trial)

    def _catch_up(self, last: int) -> bool:
        """Tell the planner the trials up to `last`, in order, if they have all ended."""
        untold = range(len(self._planner.told), last + 1)
        if any(number not in self._finished for number in untold):
            return False
        for number in untold:
            self._planner.tell(self._finished[number])
        return True

    def _catch_up_fully(self) -> bool:
        return len(self._planner.told) < self._next and self._catch_up(self._next - 1)

    def _allowance(self, candidate: Candidate) -> float:
        """The seconds that each of a candidate's units may take."""
        units, workers = len(self._job.units(candidate)), self._workers.count
        rounds = math.ceil(units / workers)
        rivals = sum(not algorithm.baseline for algorithm in self._job.algorithms.values())
        share = max(LARGEST_SHARE, 1 / max(1, rivals - len(self._planner.declined)))
        return min(
            self._left / rounds,
            self._budget.remaining / (rounds + self._job.refit_cost),
            share * self._window * workers / units,
        )

    def _fits(self, candidate: Candidate) -> bool:
        algorithm = self._job.algorithms[candidate.algorithm]
        stretch = 3 if algorithm.anytime else 1
        allowed = stretch * self._allowance(candidate)
        return algorithm.baseline or self._planner.seconds(candidate) < allowed

    def _collect(self, trial: _Open) -> None:
        for future in [future for future in trial.running if future.done()]:
            place, _ = trial.running.pop(future)
            if error := future.exception():
                status: Status = "declined" if isinstance(error, Declined) else "failed"
                return self._close(trial, status, str(error).strip().partition("\n")[0])
            trial.results[place] = future.result()
        if not trial.waiting and not trial.running:
            score = self._job.score([unit for _, unit in sorted(trial.results.items())])
            if math.isfinite(score):
                return self._close(trial, "scored", score=score)
            return self._close(trial, "failed", "its score is not a finite number")
        first = trial.results.get(0)
        if first and trial.bar is not None and self._job.metric.loss(first.score) > trial.bar:
            return self._close(trial, "pruned")
        if self._overdue(trial):
            cause = "interrupted" if self._budget.interrupted else "stopped at its time limit"
            return self._close(trial, "out_of_time", cause)
        return None

    def _overdue(self, trial: _Open) -> bool:
        now = self._budget.elapsed
        if now < trial.protected_until:
            return False
        # A killed worker takes about a second to replace, so a short overrun is the cheaper.
        patience = 2 * (trial.seconds or math.inf) + GRACE
        stuck = any(now - started > patience for _, started in trial.running.values())
        late = self._left < -min(1.0, self._reserve / 2) or not self._budget.remaining
        return stuck or late

    def _stop(self, trial: _Open) -> None:
        for future in trial.running:
            self._workers.kill(future)

    def _close(
        self,
        trial: _Open,
        status: Status | Literal["pruned"],
        reason: str | None = None,
        score: float | None = None,
    ) -> None:
        self._stop(trial)
        self._open.remove(trial)
        results, now = dict(sorted(trial.results.items())), self._budget.elapsed
        closed = Trial(trial.number, trial.candidate, status, results, score, reason, now)
        self._accept(self._journal.record(closed))

    def _accept(self, trial: Trial) -> None:
        self._finished[trial.number] = trial
        if self._budget.timed:
            self._planner.tell(trial)
            self._reserve = self._job.reserve(self._planner.told, self._workers.count)
        self._on_trial(trial, self._leaderboard())

    def _leaderboard(self) -> list[Entry]:
        limit = "trial limit" if self._counted >= self._limit else "time limit"
        entries = []
        for name in self._job.algorithms:
            if own := [
                trial for _, trial in sorted(self._finished.items()) if trial.algorithm == name
            ]:
                entries.append(summarise(name, own, self._job.metric))
            elif name in self._planner.declined:
                entries.append(Entry(name, "declined", reason=self._planner.declined[name]))
            else:
                entries.append(Entry(name, "out_of_time", reason=f"not reached within the {limit}"))
        return best_first(entries, self._job.metric)
