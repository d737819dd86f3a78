"""What the child process is asked to do. The caller imports this too, so the imports are late."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from assay.config import Config
from assay.report.progress import Progress
from assay.search.budget import Budget
from assay.search.trials import Entry, Trial


class Caller(Progress):
    """The process that asked for the work, as the child sees it."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self.budget = Budget(None)

    def hurry(self) -> None:
        self.budget.interrupted = True

    def stage(self, name: str) -> None:
        self.say(name)

    def say(self, text: str) -> None:
        self._send(text)

    def trial(self, trial: Trial, leaderboard: Sequence[Entry], metric: str) -> None:
        outcome = trial.status if trial.score is None else f"{metric} {trial.score:.4g}"
        self.say(f"trial {trial.number}, {trial.algorithm}: {outcome}")


def experiment(
    caller: Caller, config: Config, began: float, own_algorithms: Any, own_metrics: Any
) -> Path:
    """`began` is by the wall clock, which unlike the monotonic one is the same in every process."""
    from assay import algorithms
    from assay.flows.handover import hand_over
    from assay.flows.launch import launch
    from assay.metrics import custom

    algorithms.users.update(own_algorithms)
    custom.registered.update(own_metrics)
    caller.budget.seconds = config.seconds
    caller.budget.started = time.monotonic() - (time.time() - began)
    # The process that `assay serve` keeps loaded knows nothing of what the caller registered.
    served = None if own_algorithms or own_metrics else hand_over(config, caller.budget, caller)
    return served or launch(config, caller.budget, caller)


def locate(caller: Caller, reference: str) -> Path:
    from assay.lifecycle.references import find_model

    return find_model(reference).folder
