"""What to try next: the portfolio, then whatever promises the most gain per second."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from assay.algorithms.base import LATE
from assay.search.searchable import Searchable
from assay.search.trials import Candidate, Trial, ranked
from assay.search.tuning import Tuner

LATE_SHARE = 0.08
"""Of the time spent, the most that goes to unlikely algorithms while tuning still gains."""
PATIENCE = 40
"""Tuned trials without a gain, after which a timed search ends."""
LEAST_GAIN = 1e-3
PRUNING_MARGIN = 0.01


class Planner:
    """With `timed` false it reads no clock: its choices follow from the trials that it is told."""

    def __init__(self, job: Searchable, seed: int, *, timed: bool, breadth_first: bool) -> None:
        self._job, self._seed, self._timed = job, seed, timed
        self.declined = {
            name: reason
            for name, algorithm in job.algorithms.items()
            if (reason := algorithm.declines(job.shape))
        }
        self.asked: list[Candidate] = []
        self.told: list[Trial] = []
        self._tuners: dict[str, Tuner] = {}
        self._stale = 0
        self._best = math.inf
        self._variations: Sequence[Candidate] | None = None
        starts: list[tuple[float, Candidate]] = []
        for name, algorithm in job.algorithms.items():
            if name in self.declined:
                continue
            own = algorithm.starts(job.shape)
            for place, start in enumerate(own):
                priority = start.priority - (10 * LATE if breadth_first and not place else 0)
                candidate = Candidate(name, {**own[0].params, **start.params})
                starts.append((-math.inf if algorithm.baseline else priority, candidate))
            if job.tunes and (space := algorithm.space(job.shape)):
                self._tuners[name] = Tuner(space, own[0].params, job.metric)
        starts.sort(key=lambda start: start[0])
        self._portfolio = [candidate for priority, candidate in starts if priority < LATE]
        self._late = sorted((c for priority, c in starts if priority >= LATE), key=self.seconds)

    def propose(self, fits: Callable[[Candidate], bool]) -> Candidate | None:
        """The best new candidate that `fits` the time left. None may change as trials end."""
        dead = {trial.algorithm for trial in self.told if trial.status == "declined"}
        fresh = (c for c in self._queue() if c not in self.asked and c.algorithm not in dead)
        return next(filter(fits, fresh), None)

    def cheapest(self) -> Candidate | None:
        fresh = [c for c in self._portfolio + self._late if c not in self.asked]
        likely = [c for c in fresh if c in self._portfolio] or fresh
        return min(likely, key=self.seconds, default=None)

    def tell(self, trial: Trial) -> None:
        self.told.append(trial)
        if trial.algorithm in self._tuners:
            self._tuners[trial.algorithm].tell(trial)
        loss = math.inf if trial.score is None else self._job.metric.loss(trial.score)
        if loss + LEAST_GAIN * self._scale(loss) < self._best:
            self._best, self._stale = loss, 0
        elif trial.candidate not in self._portfolio + self._late:
            self._stale += 1

    def seconds(self, candidate: Candidate) -> float:
        """The expected time of one of its units, corrected by how the last guesses turned out."""
        ratios = [
            trial.seconds / len(trial.results) / self._guess(trial.candidate)
            for trial in self.told
            if self._timed and trial.results and trial.algorithm == candidate.algorithm
        ]
        return self._guess(candidate) * (statistics.median(ratios[-5:]) if ratios else 1)

    def bar(self, candidate: Candidate) -> float | None:
        """The loss on its first unit beyond which a candidate is dropped."""
        rivals = [
            t for t in ranked(self.told, self._job.metric) if t.algorithm == candidate.algorithm
        ]
        if not self._job.prunes or len(rivals) < 2 or candidate in self._portfolio:
            return None
        middle = statistics.median(self._job.metric.loss(t.results[0].score) for t in rivals[:5])
        return middle + PRUNING_MARGIN * self._scale(middle)

    def _queue(self) -> Iterator[Candidate]:
        yield from self._portfolio
        if self._variations is None and len(self.told) > 1:
            self._variations = self._job.variations(self.told)
        yield from self._variations or []
        spent = self._spent()
        late = sum(self._charge(candidate) for candidate in self.asked if candidate in self._late)
        allowed = LATE_SHARE * sum(spent.values()) - late
        yield from (c for c in self._late if self._charge(c) < allowed or not self._has_likely())
        if not self._timed or self._stale < PATIENCE:
            yield from self._tuned(spent)
        yield from self._late

    def _has_likely(self) -> bool:
        return any(not self._job.algorithms[c.algorithm].baseline for c in self._portfolio)

    def _tuned(self, spent: dict[str, float]) -> Iterator[Candidate]:
        promise = self._job.promise(self.told)
        names = [name for name in self._tuners if promise.get(name)]
        for name in sorted(names, key=lambda name: spent[name] / promise[name]):
            tried = [candidate.params for candidate in self.asked if candidate.algorithm == name]
            if params := self._tuners[name].ask((self._seed + len(self.asked)) % 2**31, tried):
                yield Candidate(name, params)

    def _spent(self) -> dict[str, float]:
        spent: dict[str, float] = defaultdict(float)
        for trial in self.told:
            # Handing a trial out and logging it take time too, however cheap its fits are.
            spent[trial.algorithm] += 0.05 + (trial.seconds if self._timed else 0)
        done = [trial.candidate for trial in self.told] if self._timed else []
        for candidate in self.asked:
            if candidate not in done:
                spent[candidate.algorithm] += self._charge(candidate)
        return spent

    def _charge(self, candidate: Candidate) -> float:
        return self.seconds(candidate) * len(self._job.units(candidate))

    def _guess(self, candidate: Candidate) -> float:
        algorithm = self._job.algorithms[candidate.algorithm]
        return max(1e-3, algorithm.cost(self._job.shape, candidate.params))

    def _scale(self, loss: float) -> float:
        """What margins are shares of. Scores such as AUC count from 1, where they are perfect."""
        bounded = self._job.metric.higher_is_better and -1 <= loss <= 0
        return 1 + loss if bounded else abs(loss)
