"""The connection to MLflow."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from mlflow import MlflowClient
from mlflow.entities import LifecycleStage
from mlflow.exceptions import MlflowException

from assay.workspace import Workspace

EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


@dataclass(frozen=True)
class Store:
    """A client with explicit ids throughout: MLflow's fluent calls change global state."""

    client: MlflowClient
    workspace: Workspace

    @classmethod
    def open(cls, workspace: Workspace) -> "Store":
        uri = workspace.tracking_uri
        return cls(MlflowClient(uri, uri), workspace)

    @property
    def address(self) -> str:
        """Where it logs, without the password or query that a URI may hold."""
        return re.sub(r"//[^/]*@", "//", self.workspace.tracking_uri).partition("?")[0]

    def experiment_id(self, name: str) -> str:
        if not (experiment := self.client.get_experiment_by_name(name)):
            # With a database URI, artifacts would go to ./mlruns in the current folder.
            served = urlsplit(self.workspace.tracking_uri).scheme in (
                "http",
                "https",
                "databricks",
                "",
            )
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
