"""Forecasting one series or many."""

from assay.config import Config
from assay.config.series import ForecastSettings
from assay.data.dataset import Dataset
from assay.metrics.forecasting import LOSSES
from assay.problems.base import Job
from assay.problems.forecasting.job import ForecastJob
from assay.problems.forecasting.layout import settle
from assay.problems.forecasting.notes import reading_notes
from assay.problems.forecasting.panel import build_panel
from assay.problems.forecasting.windows import FEWEST_VALUES
from assay.problems.series.problem import SeriesProblem
from assay.search.trials import Metric


class Forecasting(SeriesProblem):
    name = "forecasting"
    catalogue = "series"
    answer = "forecast"
    metrics = tuple(map(Metric, LOSSES))
    headline = ("mase", "mae", "smape", "coverage_80", "coverage_95")
    settings = (ForecastSettings,)
    combines = True
    fewest = FEWEST_VALUES

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        return "because --horizon is given" if config.horizon else None

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        layout, rows, excluded, notes = settle(config, dataset)
        panel = build_panel(rows, layout)
        job = ForecastJob(config, self.metric(config), self.algorithms(config), rows, panel)
        job.excluded, job.notes = excluded, [*notes, *reading_notes(panel)]
        return job


PROBLEM = Forecasting()
