"""The winner's figures on rows that chose nothing, beside the baseline's."""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Floats
from assay.exhibits import Note
from assay.metrics.bootstrap import Bootstrap
from assay.problems.tables.target import Observed, Target
from assay.search.trials import Metric

BOOTSTRAP_CELLS = 6000


@dataclass(frozen=True, eq=False)
class Judged:
    """Finished predictions, with the target that turns them into decisions."""

    target: Target
    predicted: Floats

    def metrics(self, truth: Observed, rows: Array | slice = slice(None)) -> dict[str, float]:
        """Those that are undefined on these rows are absent."""
        truth, predicted = truth[rows], self.predicted[rows]
        values = {m: self.target.value(truth, predicted, m) for m in self.target.metric_names()}
        return {name: value for name, value in values.items() if np.isfinite(value)}

    def resampled(self, metric: str, truth: Observed, bootstrap: Bootstrap) -> Floats:
        truth, predicted = truth[bootstrap.rows], self.predicted[bootstrap.rows]
        with np.errstate(all="ignore"):
            return self.target.measure(metric, truth.y, predicted, bootstrap.counts * truth.weights)


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    baseline: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    notes: list[Note]


def evaluate(
    winner: Judged, baseline: Judged, truth: Observed, units: Array, metric: Metric
) -> Evaluation:
    """`units` says which rows are resampled together."""
    metrics, floor = winner.metrics(truth), baseline.metrics(truth)
    outputs = max(1, len(winner.target.labels) - 1)
    bootstrap = Bootstrap.of(units, max(500, BOOTSTRAP_CELLS // outputs))
    resampled = {name: winner.resampled(name, truth, bootstrap) for name in metrics}
    intervals = {
        name: interval
        for name, values in resampled.items()
        if (interval := bootstrap.interval(metrics[name], values))
    }
    name, lead = metric.name, None
    if name in metrics and name in floor:
        gaps = baseline.resampled(name, truth, bootstrap) - resampled[name]
        lead = bootstrap.interval(floor[name] - metrics[name], gaps)
    notes = []
    if lead is None or min(map(metric.loss, lead)) <= 0:
        text = "On this data the model cannot be told from the baseline. Do not rely on it."
        notes.append(Note(text, warning=True))
    if share := metrics.get("mape_left_out"):
        notes.append(Note(f"MAPE leaves out the {share:.1%} of rows whose actual value is zero."))
    return Evaluation(metrics, floor, intervals, notes)
