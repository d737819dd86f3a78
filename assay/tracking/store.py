"""The connection to MLflow."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock
from mlflow import MlflowClient
from mlflow.entities import LifecycleStage
from mlflow.exceptions import MlflowException
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request
from sqlalchemy.exc import SQLAlchemyError

from assay.data.sources import CONNECT_SECONDS, TAKE_A_TIMEOUT, open_database
from assay.errors import AssayError
from assay.tracking.database import prepare_database
from assay.workspace import Workspace, without_secrets

T = TypeVar("T")

EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}
CLIENT_DEFAULTS = {
    # MLflow's own would spend four minutes on each call to a server that has gone.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
LONGEST_REASON = 300


class TrackingError(AssayError):
    """MLflow did not answer, or refused."""


@contextlib.contextmanager
def reporting(doing: str) -> Iterator[None]:
    """Turn MLflow's failures into a message. It also serves as a decorator."""
    try:
        yield
    except (MlflowException, SQLAlchemyError, OSError) as error:
        cause: BaseException = error
        while cause.__context__ and not cause.__suppress_context__:
            cause = cause.__context__
        reason = without_secrets(" ".join(str(cause).split()))[:LONGEST_REASON].rstrip(".")
        raise TrackingError(f"Cannot {doing}: {reason}.") from None


def found(lookup: Callable[..., T], *args: Any) -> T | None:
    """What a lookup gives, or None if there is no such thing. An outage still raises."""
    try:
        return lookup(*args)
    except MlflowException as error:
        if error.error_code not in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
            raise
        return None


def pages(search: Callable[..., Any], *args: Any, **options: Any) -> Iterator[Any]:
    """Every result of one of MLflow's searches."""
    page = search(*args, **options)
    yield from page
    while page.token:
        page = search(*args, **options, page_token=page.token)
        yield from page


@dataclass(frozen=True)
class Store:
    """A client with explicit ids throughout: MLflow's fluent calls change global state."""

    client: MlflowClient
    workspace: Workspace
    uri: str

    @classmethod
    def open(cls, workspace: Workspace) -> "Store":
        uri = workspace.tracking_uri
        os.environ.update(CLIENT_DEFAULTS | os.environ)
        try:
            with reporting(f"reach MLflow at {without_secrets(uri)}"):
                if uri == workspace.own_tracking_uri:
                    prepare_database(workspace)
                _probe(uri)
                # MLflow takes no lock while it makes or upgrades its tables.
                with FileLock(workspace.folder("locks") / "database.lock"):
                    return cls(MlflowClient(uri, uri), workspace, uri)
        except (TrackingError, ImportError) as error:
            if uri == workspace.own_tracking_uri:
                raise
            hint = "Check MLFLOW_TRACKING_URI, or unset it to log in the workspace."
            raise TrackingError(f"{error} {hint}") from None

    @property
    def address(self) -> str:
        """Where it logs, without the password or query that a URI may hold."""
        return without_secrets(self.uri)

    def folder(self, *names: str) -> Path:
        """A folder of the workspace that belongs with this store."""
        own = self.uri == self.workspace.own_tracking_uri
        return self.workspace.folder(*names, "own" if own else _short(self.address))

    def lock(self, name: str) -> BaseFileLock:
        """Held while a command reads a model's champion and then changes it."""
        return FileLock(self.folder("locks") / f"{_short(name)}.lock")

    def experiment_id(self, name: str) -> str:
        if not (experiment := self.client.get_experiment_by_name(name)):
            # With a database URI, artifacts would go to ./mlruns in the current folder.
            served = self.workspace.tracking_served
            location = None if served else self.workspace.folder("artifacts").as_uri()
            try:
                return str(self.client.create_experiment(name, location, EXPERIMENT_TAGS))
            except MlflowException:
                if not (experiment := self.client.get_experiment_by_name(name)):
                    raise
        if experiment.lifecycle_stage == LifecycleStage.DELETED:
            # A deleted experiment keeps its name, so no other can be made.
            self.client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)


def _probe(uri: str) -> None:
    """One try with a short timeout, since MLflow would retry for minutes."""
    if uri.startswith("http"):
        credentials = get_default_host_creds(uri)
        http_request(credentials, "/health", "GET", max_retries=0, timeout=CONNECT_SECONDS)
    elif uri.startswith(TAKE_A_TIMEOUT):
        open_database(uri).connect().close()


def _short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
