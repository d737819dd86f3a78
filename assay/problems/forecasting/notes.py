"""What the user is told about the series, in plain words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from assay.errors import some
from assay.exhibits import Note
from assay.problems.forecasting.panel import Panel
from assay.problems.forecasting.work import KINDS
from assay.problems.series.diagnostics import LEVEL, Diagnosis, summary

if TYPE_CHECKING:
    from assay.problems.forecasting.job import ForecastJob


def reading_notes(panel: Panel) -> list[Note]:
    layout = panel.layout
    seasons = " or ".join(str(period) for period in layout.seasons if period > 1)
    text = f"There is a value every {layout.calendar.name}"
    if not layout.calendar.dated:
        text = f"The times are whole numbers, {layout.calendar.step} apart"
    if layout.keys.time is None:
        text = "With no --time, the rows are taken in order"
    if seasons:
        text += f", and a season may last {seasons} steps"
    elif not layout.calendar.dated:
        text += ". If there is a season, give its length with --set season=N"
    return [Note(f"{text}."), *_gaps(panel), *_ended(panel), *_regressors(panel)]


def outcome_notes(
    job: "ForecastJob",
    verdicts: Sequence[Diagnosis],
    table: pd.DataFrame,
    metrics: Mapping[str, float],
) -> list[Note]:
    texts, many = [], len(verdicts) > 1
    widest = max(origin.horizon for origin in job.holdout.origins)
    if widest < job.panel.layout.horizon:
        texts.append(f"The history is short for this horizon: no step beyond {widest} was tested.")
    if job.shape.noise and not many:
        kept = table["model"].iloc[0] == "mean"
        texts += ["No backtest clearly beat its mean, so that is the forecast."] * kept
    if KINDS.index("intermittent") in job.selector.kinds:
        texts.append(
            "For intermittent demand the models are weighed by squared error, since absolute "
            "error would favour a forecast of no demand at all."
        )
    clustered = [bool(d.clustered_variance and not d.seasonal) for d in verdicts]
    if np.mean(clustered) > 0.5:
        texts.append("Calm and wild periods cluster, which --problem volatility forecasts.")
    if count := int(table["outliers"].sum()):
        texts.append(
            f"{_count(count, 'outlier')} in the training data gave way to the expected value. "
            "--set filter_spikes=false keeps outliers."
        )
    if many and (simple := table["model"].isin(["naive", job.baseline.name]).sum()):
        texts.append(f"{simple:,} series have a naive forecast: diagnostics.csv names them.")
    if len(p := table["residual_ljung_box_p"].dropna()):
        left = "look like white noise" if p.iloc[0] > LEVEL else "still hold a pattern"
        texts.append(
            f"The residuals look like white noise in {(p > LEVEL).mean():.0%} of the series."
            if many
            else f"The winner's residuals {left} (Ljung-Box p = {p.iloc[0]:.2g})."
        )
    if share := metrics["mape_left_out"]:
        texts.append(f"MAPE leaves out the {share:.1%} of held-out values that are zero.")
    return [*summary(verdicts), *map(Note, texts)]


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _gaps(panel: Panel) -> list[Note]:
    notes = []
    if filled := sum(int((~series.observed).sum()) for series in panel.series):
        share = filled / sum(map(len, panel.series))
        other = "" if panel.layout.zero_gaps else " If a missing row means zero, --set gaps=zero."
        text = f"Filled {_count(filled, 'gap')} from the past. No gap is scored.{other}"
        notes.append(Note(text, warning=share > 0.2))
    if zeros := sum(series.zeros for series in panel.series):
        text = f"Read {_count(zeros, 'missing row')} as zero. If they are unknown, --set gaps=fill."
        notes.append(Note(text))
    return notes


def _ended(panel: Panel) -> list[Note]:
    if not panel.ended.any():
        return []
    names = some(map(panel.name, np.flatnonzero(panel.ended).tolist()), 5)
    if panel.skipped.any():
        text = f"These series ended long before the rest, and are not forecast: {names}. "
        return [Note(text + "--set ended=forecast forecasts each from its own end.", warning=True)]
    text = f"These series ended before the rest, and are forecast from their own ends: {names}. "
    return [Note(text + "--set ended=skip leaves them out.")]


def _regressors(panel: Panel) -> list[Note]:
    layout, notes = panel.layout, []
    known, lagged = (some(c.name for c in columns) for columns in (layout.known, layout.lagged))
    if known and any(map(panel.lacks_future, panel.alive)):
        text = (
            f"The data has no future values of {known}, so forecast.csv does without them, though "
            "the scores used them. Give them to `assay predict` in a file."
        )
        notes.append(Note(text, warning=True))
    elif known:
        notes.append(Note(f"Known in advance, from the rows with no target: {known}."))
    if lagged:
        text = f"Not known in advance, so used only as lags: {lagged}. `known` says otherwise."
        notes.append(Note(text))
    return notes
