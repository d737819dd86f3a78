"""Density: how likely each row is, and the directions in which the rows vary."""

from assay.config import Config
from assay.config.unlabelled import ScaleSettings
from assay.data.dataset import Dataset
from assay.errors import DataError
from assay.problems.base import Job
from assay.problems.density.job import DensityJob
from assay.problems.unlabelled.problem import UnlabelledProblem
from assay.problems.unlabelled.table import Unlabelled
from assay.search.trials import Metric


class Density(UnlabelledProblem):
    name = catalogue = "density"
    answer = "log_density"
    metrics = (Metric("log_likelihood", True),)
    settings = (ScaleSettings,)

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        table = Unlabelled.of(config, dataset, unusable=["text"])
        if not table.layout.numbers:
            raise DataError(
                "density needs a column of numbers or dates, and there are only categories. To "
                "find rare rows among them, use --problem outliers."
            )
        return DensityJob(self, config, table)


PROBLEM = Density()
