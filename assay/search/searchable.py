"""The search's view of a problem: work to hand out, and a way to score what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from assay.algorithms.base import Algorithm, Params
from assay.search.trials import Candidate, Metric, Trial, UnitResult, ranked


class Workload(Protocol):
    """The data of a job. It is pickled, and reaches each worker once."""

    def run(self, algorithm: Any, params: Params, unit: Any, seconds: float | None) -> UnitResult:
        """Do one unit of work. `seconds` is what it should take at most; it is killed later."""


class Searchable(ABC):
    workload: Workload
    shape: Any
    """What its algorithms look at to decline, and to size their spaces and costs."""
    metric: Metric
    algorithms: Mapping[str, Algorithm[Any]]
    """Those that take part."""
    tunes: bool = True
    """Whether Optuna goes on after the portfolio."""
    prunes: bool = False
    """Whether a trial's first unit says enough to drop it."""
    refit_cost: float = 0.0
    """What the final fit of a trial's model costs, in units of work."""

    def units(self, candidate: Candidate) -> Sequence[Any]:
        """The units of work of a trial. Each is passed to `Workload.run`."""
        return [None]

    def score(self, results: Sequence[UnitResult]) -> float:
        return float(np.mean([result.score for result in results]))

    def variations(self, trials: Sequence[Trial]) -> Sequence[Candidate]:
        """Candidates to try once the portfolio has shown what works."""
        return []

    def promise(self, trials: Sequence[Trial]) -> Mapping[str, float]:
        """The share of the tuning time that each algorithm deserves."""
        order = dict.fromkeys(trial.algorithm for trial in ranked(trials, self.metric))
        return {name: 1 / rank**2 for rank, name in enumerate(order, 1)}

    @abstractmethod
    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        """Seconds that concluding would take if the search stopped now."""
