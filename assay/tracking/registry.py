"""Registered versions of a model, and its champion."""

import contextlib
from pathlib import Path

from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException

from assay.errors import UsageError, suggest
from assay.models import MODEL_FOLDER, Stored
from assay.tracking.runs import Run
from assay.tracking.store import Store

CHAMPION = "champion"


def register(run: Run, name: str) -> int:
    """Register the model among a run's artifacts, and return its version."""
    client = run.store.client
    # Another command may have made it, even just now.
    with contextlib.suppress(MlflowException):
        client.create_registered_model(name)
    source = f"{client.get_run(run.id).info.artifact_uri}/{MODEL_FOLDER}"
    return int(client.create_model_version(name, source, run.id).version)


def champion_version(store: Store, name: str) -> int | None:
    version = store.client.get_registered_model(name).aliases.get(CHAMPION)
    return None if version is None else int(version)


def crown(store: Store, name: str, version: int) -> None:
    store.client.set_registered_model_alias(name, CHAMPION, str(version))


def fetch(store: Store, reference: str) -> Stored:
    """The results of `NAME@VERSION`, or of the champion of `NAME`."""
    name, _, version = reference.partition("@")
    try:
        if version.isdecimal():
            found = store.client.get_model_version(name, version)
        else:
            found = store.client.get_model_version_by_alias(name, version or CHAMPION)
    except MlflowException:
        names = [model.name for model in store.client.search_registered_models()]
        if name in names:
            raise UsageError(
                f"The model {name!r} has no version {version or CHAMPION!r}."
            ) from None
        hint = suggest(name, names) if names else "Make one with `assay run`."
        raise UsageError(f"{reference!r} is neither a results folder nor a model. {hint}") from None
    artifacts = store.client.get_run(str(found.run_id)).info.artifact_uri
    local = artifacts.startswith(("file:", "/"))
    cache = None if local else str(store.workspace.folder("cache", "runs", str(found.run_id)))
    return Stored.open(
        Path(
            download_artifacts(artifacts, dst_path=cache, tracking_uri=store.workspace.tracking_uri)
        )
    )
