"""The winner's figures on rows that chose nothing, beside the baseline's."""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats
from assay.exhibits import Note
from assay.metrics.bootstrap import Bootstrap
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.target import Answers, Observed, Target

BOOTSTRAP_CELLS = 6000


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    baseline: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    notes: list[Note]


def evaluate(table: Prepared, winner: Answers, baseline: Answers) -> Evaluation:
    """Both answer for `table.scored_rows`."""
    target, truth = table.target, table.truth[table.scored_rows]
    metrics, floor = _metrics(target, truth, winner), _metrics(target, truth, baseline)
    most_rows = max(500, BOOTSTRAP_CELLS // max(1, len(target.labels) - 1))
    bootstrap = Bootstrap.of(table.row_units[table.scored_rows], most_rows)
    drawn = truth[bootstrap.rows]
    weights = bootstrap.counts * drawn.weights

    def resampled(name: str, answers: Answers) -> Floats:
        return target.measure(name, drawn.y, answers[bootstrap.rows], weights)

    intervals = {
        name: interval
        for name, value in metrics.items()
        if (interval := bootstrap.interval(value, resampled(name, winner)))
    }
    name, lead, notes = table.metric.name, None, []
    if name in metrics and name in floor:
        gaps = resampled(name, baseline) - resampled(name, winner)
        lead = bootstrap.interval(floor[name] - metrics[name], gaps)
    if lead is None or min(map(table.metric.loss, lead)) <= 0:
        text = "On this data the model cannot be told from the baseline. Do not rely on it."
        notes.append(Note(text, warning=True))
    if share := metrics.get("mape_left_out"):
        notes.append(Note(f"MAPE leaves out the {share:.1%} of rows whose actual value is zero."))
    if metrics.get("kappa", 0) > 0 and metrics["accuracy"] < floor["accuracy"]:
        text = "The threshold favours the positive class, so accuracy is under the baseline's."
        notes += [Note(text)] if len(target.labels) == 2 else []
    apart = _by_customer(table, truth, winner)
    if both := [
        f"{k} {apart[f'{k}_{name}']:.4g}" for k in ("new", "returning") if f"{k}_{name}" in apart
    ]:
        notes.append(Note(f"{name} by kind of id: {', '.join(both)}."))
    return Evaluation(metrics | apart, floor, intervals, notes)


def _metrics(target: Target, truth: Observed, answers: Answers) -> dict[str, float]:
    """Those that are undefined on these rows are absent."""
    values = {name: target.value(truth, answers, name) for name in target.metric_names()}
    return {name: value for name, value in values.items() if np.isfinite(value)}


def _by_customer(table: Prepared, truth: Observed, winner: Answers) -> dict[str, float]:
    """In a time split with ids, the metrics of new and of returning customers."""
    groups, rows = table.sample.groups, table.split.holdout
    if groups is None or table.sample.times is None:
        return {}
    known = np.isin(groups[rows], np.delete(groups, rows))
    return {
        f"{kind}_{name}": value
        for kind, part in (("new", ~known), ("returning", known))
        if part.any()
        for name, value in _metrics(table.target, truth[part], winner[part]).items()
    }
