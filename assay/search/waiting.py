"""Waiting for workers without passing the budget."""

import logging
import time
from collections.abc import Collection
from concurrent.futures import Future, wait
from typing import TypeVar

from assay.search.budget import Budget
from assay.search.workers import Workers

T = TypeVar("T")

POLL = 0.05
log = logging.getLogger(__name__)


def finish(
    futures: Collection[Future[T]], workers: Workers, budget: Budget, at_least: float = 0.0
) -> set[Future[T]]:
    """The calls that succeed within the budget, or `at_least` seconds. The rest are killed."""
    earliest = time.monotonic() + at_least
    while wait(futures, POLL).not_done and (budget.remaining or time.monotonic() < earliest):
        pass
    done = {future for future in futures if future.done()}
    # The waiting ones first, or a freed worker would take them up.
    for future in sorted(set(futures) - done, key=Future.running):
        workers.kill(future)
    for error in filter(None, (future.exception() for future in done)):
        log.warning("A call failed in a worker: %s", error)
    return {future for future in done if not future.exception()}
