"""Registered versions of a model, its champion, and the record of each change of champion."""

import contextlib
import re
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path
from pydantic import BaseModel

from assay.errors import UsageError, some, suggest
from assay.models import MODEL_FOLDER
from assay.tracking.batches import text
from assay.tracking.runs import Run, user
from assay.tracking.store import Store, found, pages, reporting

CHAMPION, CHALLENGER = "champion", "challenger"
CHANGE, SCHEDULED = "assay.promotion.", "assay.scheduled"


class Change(BaseModel, frozen=True):
    """A change of champion. It is kept as a tag of the version that took over."""

    version: int
    replaced: int | None
    who: str
    when: datetime
    why: str


@dataclass(frozen=True)
class Version:
    number: int
    run: str
    results: str
    """The URI of the results folder that holds its model."""
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Registered:
    """One name in the registry. Every call asks MLflow afresh."""

    store: Store
    name: str

    @reporting("read MLflow's registry")
    def aliases(self) -> dict[str, int]:
        model = found(self.store.client.get_registered_model, self.name)
        return {alias: int(version) for alias, version in model.aliases.items()} if model else {}

    @reporting("read MLflow's registry")
    def version(self, which: str | int = CHAMPION) -> Version | None:
        """By number or by alias."""
        number = which if str(which).isdecimal() else self.aliases().get(str(which))
        version = number and found(self.store.client.get_model_version, self.name, str(number))
        return _version(version) if version else None

    @reporting("read MLflow's registry")
    def versions(self) -> list[Version]:
        # MLflow's filters have no way to escape a quote.
        query = "name LIKE '{}'".format(re.sub(r"['\"]", "_", self.name))
        every = pages(self.store.client.search_model_versions, query)
        return sorted((_version(v) for v in every if v.name == self.name), key=lambda v: v.number)

    def changes(self) -> list[Change]:
        return sorted((c for v in self.versions() for c in v.changes), key=lambda c: c.when)

    @reporting("read MLflow's registry")
    def require(self, which: str) -> Version:
        if version := self.version(which):
            return version
        if numbers := [version.number for version in reversed(self.versions())]:
            raise UsageError(f"{self.name!r} has no version {which!r}. It has {some(numbers)}.")
        names = [model.name for model in pages(self.store.client.search_registered_models)]
        hint = suggest(self.name, names) if names else "Make one with `assay run`."
        raise UsageError(f"{self.name!r} is not a results folder, a run or a model. {hint}")

    @reporting("register the model")
    def add(self, run: Run, description: str, under: str | None = None) -> int:
        """Register the model among a run's artifacts, and return its version."""
        client = self.store.client
        # Another command may have made it, even just now.
        with contextlib.suppress(MlflowException):
            client.create_registered_model(self.name)
        source = "/".join(filter(None, [run.artifacts, under, MODEL_FOLDER]))
        made = client.create_model_version(self.name, source, run.id, description=text(description))
        return int(made.version)

    @reporting("change the champion")
    def crown(self, version: int, why: str, *, scheduled: bool = False) -> Change:
        """The record is written first, so that no champion is ever without one."""
        client, aliases = self.store.client, self.aliases()
        who = f"the schedule, as {user()}" if scheduled else user()
        when, replaced = datetime.now(UTC), aliases.get(CHAMPION)
        change = Change(version=version, replaced=replaced, who=who, when=when, why=why[:2000])
        key = f"{CHANGE}{when:%Y%m%d-%H%M%S.%f}"
        client.set_model_version_tag(self.name, str(version), key, change.model_dump_json())
        client.set_registered_model_alias(self.name, CHAMPION, str(version))
        if aliases.get(CHALLENGER) == version:
            client.delete_registered_model_alias(self.name, CHALLENGER)
        return change

    @reporting("mark the challenger")
    def nominate(self, version: int) -> None:
        self.store.client.set_registered_model_alias(self.name, CHALLENGER, str(version))

    @reporting("read MLflow's registry")
    def scheduled(self) -> bool:
        """Whether a schedule maintains its champion."""
        model = found(self.store.client.get_registered_model, self.name)
        return bool(model and model.tags.get(SCHEDULED) == "true")

    @reporting("mark the model")
    def set_scheduled(self, scheduled: bool) -> None:
        found(self.store.client.set_registered_model_tag, self.name, SCHEDULED, text(scheduled))


@reporting("fetch the results from MLflow")
def fetch(store: Store, run: str, uri: str) -> Path:
    """A run's stored results as a local folder. Remote ones are downloaded once."""
    if uri.startswith(("file:", "/")):
        return Path(local_file_uri_to_path(uri))
    cached = store.folder("cache", "runs") / run / uri.rpartition("/")[2]
    if not cached.exists():
        cached.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            into = str(Path(scratch, "results"))
            folder = download_artifacts(uri, dst_path=into, tracking_uri=store.uri)
            with contextlib.suppress(OSError):  # Another command was quicker.
                Path(folder).rename(cached)
    return cached


def _version(version: Any) -> Version:
    records = [value for key, value in version.tags.items() if key.startswith(CHANGE)]
    changes = tuple(map(Change.model_validate_json, records))
    return Version(int(version.version), version.run_id, version.source.rpartition("/")[0], changes)
