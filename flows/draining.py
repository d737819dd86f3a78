"""Handing Prefect's queued records to its server."""

from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

SECONDS = 5


def drain() -> None:
    """Prefect does this at exit, which is after an embedded server has gone."""
    APILogWorker.drain_all(timeout=SECONDS)
    EventsWorker.drain_all(timeout=SECONDS)
