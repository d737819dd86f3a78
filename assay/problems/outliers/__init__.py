"""Outliers: a score for each row, a flag on the strange ones, and the reasons."""

from collections.abc import Sequence

from assay.config import Config
from assay.config.unlabelled import OutlierSettings, ScaleSettings
from assay.data.dataset import Dataset
from assay.problems.base import Check, Job
from assay.problems.outliers.job import OutlierJob
from assay.problems.unlabelled.problem import UnlabelledProblem, label_checks
from assay.problems.unlabelled.table import Unlabelled
from assay.search.trials import Metric


class Outliers(UnlabelledProblem):
    name = catalogue = "outliers"
    answer = "outlier"
    metrics = (Metric("planted_auc", True),)
    headline = ("share_flagged", "auc", "average_precision")
    settings = (ScaleSettings, OutlierSettings)
    combines = True

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        return "because `contamination` is set" if config.contamination else None

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        advice = "Name a column of two, of which the rarer marks the known outliers"
        return [*super().checks(config, dataset), *label_checks(config, dataset, 2, advice)]

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        return OutlierJob(self, config, Unlabelled.of(config, dataset))


PROBLEM = Outliers()
