"""Clustering: groups of similar rows, their number chosen or given."""

from collections.abc import Sequence

from assay.config import Config
from assay.config.unlabelled import ClusterSettings, ScaleSettings
from assay.data.dataset import Dataset
from assay.limits import MOST_CLASSES
from assay.problems.base import Check, Job
from assay.problems.clustering.job import ClusterJob
from assay.problems.unlabelled.problem import UnlabelledProblem, label_checks
from assay.problems.unlabelled.table import Unlabelled
from assay.search.trials import Metric


class Clustering(UnlabelledProblem):
    name = catalogue = "clustering"
    answer = "cluster"
    metrics = (Metric("separation", True), Metric("silhouette", True))
    headline = ("clusters", "silhouette", "stability", "ari")
    settings = (ScaleSettings, ClusterSettings)

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        return "because `clusters` is set" if config.clusters else None

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        advice = f"Name a column of 2 to {MOST_CLASSES:,} known groups to compare the clusters with"
        return [
            *super().checks(config, dataset),
            *label_checks(config, dataset, MOST_CLASSES, advice),
        ]

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        return ClusterJob(self, config, Unlabelled.of(config, dataset))


PROBLEM = Clustering()
