"""Predicting a number."""

from collections.abc import Sequence

import pandas as pd

from assay.config import Config
from assay.config.tables import TableSettings
from assay.data.dataset import Dataset
from assay.data.schema import Column
from assay.errors import DataError, UsageError
from assay.exhibits import Note
from assay.problems.base import Check
from assay.problems.tables.problem import TableProblem, has_role
from assay.problems.tables.quantity import Quantity
from assay.problems.tables.sample import Keys
from assay.problems.tables.target import Target
from assay.search.trials import Metric

LARGEST = 1e30
"""Several learners work in single precision, which ends soon after."""


class Regression(TableProblem):
    name = "regression"
    metrics = (
        *map(Metric, ["rmse", "mae", "mse", "mape"]),
        Metric("r2", True),
        Metric("lift", True),
    )
    headline = ("rmse", "mae", "mape", "r2")
    settings = (TableSettings,)

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        if not config.target or config.horizon:
            return None
        return f"because {dataset.column(config.target, '--target').name!r} holds numbers"

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        numeric = has_role(Keys.of(config, dataset).target, "regression", "number")
        return [*super().checks(config, dataset), numeric]

    def target_column(self, found: Column) -> Column:
        return found

    def target(self, config: Config, labels: pd.Series) -> tuple[Target, list[Note]]:
        name, metric = str(labels.name), self.metric(config).name
        if count := int((labels.abs() > LARGEST).sum()):
            raise DataError(
                f"The target {name!r} is infinite or beyond {LARGEST:g} in {count:,} rows. "
                "Mend or empty them."
            )
        if metric == "lift" and labels.mean() <= 0:
            raise UsageError(f"lift needs a target whose mean is positive, and {name!r} has none.")
        return Quantity(name, metric, self.custom_metric(config)), []


PROBLEM = Regression()
