"""The events that Prefect's automations can act on."""

import contextlib
from collections.abc import Iterator

from prefect.events import emit_event

from assay.errors import DataError

LONGEST_MESSAGE = 4000


@contextlib.contextmanager
def announcing_rejection(name: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        announce("data.rejected", name, {"error": str(error)[:LONGEST_MESSAGE]})
        raise


def announce(what: str, name: str, payload: dict[str, object]) -> None:
    resource = {"prefect.resource.id": f"assay.experiment.{name}", "prefect.resource.name": name}
    emit_event(f"assay.{what}", resource, payload=payload)
