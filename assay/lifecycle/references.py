"""From what a user types to a stored run. MLflow is loaded only if a folder does not answer."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from assay.config.base import at_home
from assay.errors import UsageError
from assay.models import Stored
from assay.results import RESULT_FILE
from assay.workspace import Workspace

if TYPE_CHECKING:
    from assay.tracking.store import Store


def open_store() -> "Store":
    workspace = Workspace.open()
    os.environ.update(workspace.environment())
    from assay.tracking.leases import sweep
    from assay.tracking.store import Store

    store = Store.open(workspace)
    sweep(store)
    return store


def split_reference(reference: str) -> tuple[str, str]:
    name, _, version = reference.partition("@")
    return name, version


def find_model(reference: str | Path) -> Stored:
    """A results folder, `NAME` for its champion, `NAME@VERSION`, or the start of a run's id."""
    path = at_home(reference)
    if isinstance(reference, Path) or len(path.parts) > 1 or (path / RESULT_FILE).exists():
        return Stored.open(path)
    # A Python caller's environment is left as it was.
    environment = dict(os.environ)
    try:
        return _from_mlflow(open_store(), reference)
    finally:
        for key in os.environ.keys() - environment.keys():
            del os.environ[key]
        os.environ.update(environment)


def _from_mlflow(store: "Store", reference: str) -> Stored:
    from assay.lifecycle.champion import stored_version
    from assay.tracking.history import find_run
    from assay.tracking.registry import CHAMPION, Registered, fetch

    name, which = split_reference(reference)
    model = Registered(store, name)
    if not (run := find_run(store, reference)) or model.aliases():
        return stored_version(store, model.require(which or CHAMPION))
    if run.status != "succeeded" or run.cleaned:
        state = "was cleaned" if run.cleaned else f"is listed as {run.status}"
        raise UsageError(f"The run {reference} has no model: it {state}.")
    return Stored.open(fetch(store, run.id, run.artifacts))
