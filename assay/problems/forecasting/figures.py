"""The tables and figures of a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.estimators.seasonal import detrended
from assay.exhibits import Band, Columns, Exhibit, Figure, Layer, Line, Table
from assay.problems.forecasting.intervals import LEVELS
from assay.problems.forecasting.method import Combined, Order
from assay.problems.forecasting.work import KINDS
from assay.problems.series.diagnostics import FEWEST_VALUES, Diagnosis
from assay.problems.series.figures import correlograms, verdicts_table

if TYPE_CHECKING:
    from assay.problems.forecasting.job import ForecastJob

EXTREMES = 2
LISTED = 5


@dataclass(frozen=True, eq=False)
class Gallery:
    job: "ForecastJob"
    final: Order
    future: Combined
    backtests: Combined
    held: Mapping[str, Floats]
    """The holdout's forecasts and bounds, by column name."""
    forecast: Mapping[str, Floats]
    naive: Floats

    def exhibits(self, verdicts: Sequence[Diagnosis], table: pd.DataFrame) -> list[Exhibit]:
        scores = table["holdout_mase"].dropna().sort_values()
        typical = int(scores.index[len(scores) // 2])
        single = len(self.job.panel.series) == 1
        overview = [self._forecast(typical, "Forecast")] if single else self._many(table, scores)
        history = self.job.workload.history(self.job.windows.origin(typical, 0))
        subject = "the series" if single else f"a typical series, {self.job.panel.name(typical)}"
        residuals = self.future.residuals[self._row(typical)]
        return [
            *overview,
            self._backtests(typical, subject),
            *self._by_step(),
            self._members(typical, single),
            verdicts_table(verdicts),
            *self._decomposition(typical, subject),
            *correlograms(history.values, history.period, subject),
            *correlograms(residuals, history.period, "the residuals", "results")[:single],
        ]

    def _row(self, index: int) -> int:
        return int(np.searchsorted(self.job.panel.alive, index))

    def _history(self, index: int, start: int) -> Line:
        series, start = self.job.panel.series[index], max(0, start)
        return Line(
            self.job.panel.times(index, start, len(series)), series.actual[start:], "actual"
        )

    def _figure(self, title: str, layers: Sequence[Layer], caption: str = "") -> Figure:
        keys = self.job.panel.layout.keys
        x_label = keys.time.name if keys.time else "row"
        return Figure(title, x_label, keys.target.name, layers, caption, wide=True)

    def _fan(
        self, index: int, origin: tuple[int, int], columns: Mapping[str, Floats], row: int
    ) -> list[Layer]:
        seen, steps = origin
        # From the last value, so that a forecast of one step is a line too.
        times = self.job.panel.times(index, seen - 1, seen + steps)
        last = self.job.panel.series[index].values[seen - 1]
        path = {name: np.append(last, matrix[row, :steps]) for name, matrix in columns.items()}
        bands = [
            Band(times, path[f"lower_{level}"], path[f"upper_{level}"], f"{level}% interval")
            for level in reversed(LEVELS)
        ]
        return [*bands, Line(times, path["forecast"], "forecast")]

    def _forecast(self, index: int, title: str, caption: str = "") -> Figure:
        layout, length = self.job.panel.layout, len(self.job.panel.series[index])
        history = self._history(index, length - max(120, 6 * layout.horizon))
        fan = self._fan(index, (length, layout.horizon), self.forecast, self._row(index))
        return self._figure(title, [history, *fan], caption)

    def _backtests(self, index: int, subject: str) -> Figure:
        job, times, paths = self.job, [], []
        row = int(np.searchsorted(job.holdout.series, index))
        _, seen, steps = job.holdout.origins[row]
        earliest = seen
        for case in np.flatnonzero(job.cases.series == index)[::-1]:
            _, start, width = job.cases.origins[case]
            times.append(job.panel.times(index, start, start + width + (width > 1)))
            paths.append(np.append(self.backtests.mean[case, :width], [np.nan] * (width > 1)))
            earliest = min(earliest, start)
        layers = [self._history(index, earliest - 2 * steps)]
        layers += [Line(np.concatenate(times), np.concatenate(paths), "backtests")] if times else []
        caption = "Each forecast saw only what came before it. The last window is the holdout."
        fan = self._fan(index, (seen, steps), self.held, row)
        return self._figure(f"Backtests of {subject}", [layers[0], *fan, *layers[1:]], caption)

    def _by_step(self) -> list[Exhibit]:
        holdout, lines = self.job.holdout, []
        for label, forecast in {"model": self.held["forecast"], "baseline": self.naive}.items():
            errors = pd.DataFrame(holdout.losses("mase", forecast)).mean().dropna()
            lines.append(Line(errors.index.to_numpy() + 1, errors.to_numpy(), label))
        figure = Figure("Held-out error by step", "steps ahead", "MASE", lines)
        return [figure] if len(lines[0].x) > 1 else []

    def _many(self, table: pd.DataFrame, scores: pd.Series) -> list[Exhibit]:
        top = float(scores.quantile(0.98)) or 1.0
        counts, edges = np.histogram(scores.clip(upper=top), min(30, len(scores)), (0, top))
        bars = [Columns((edges[1:] + edges[:-1]) / 2, counts)]
        caption = "The last bar holds every series beyond it."
        ends = (
            scores.index if len(scores) <= 2 * LISTED else scores.index[np.r_[:LISTED, -LISTED:0]]
        )
        listed = table.loc[ends, ["id", "holdout_mase", "model", "kind", "gaps_filled", "outliers"]]
        shown = min(EXTREMES, len(scores) // 2)
        titles = dict.fromkeys(scores.index[:shown], "Among the best")
        titles[scores.index[len(scores) // 2]] = "A typical series"
        titles |= dict.fromkeys(scores.index[len(scores) - shown :], "Among the worst")
        return [
            *(
                self._forecast(
                    i, f"{title}: {self.job.panel.name(i)}", f"Held-out MASE {scores[i]:.2f}."
                )
                for i, title in titles.items()
            ),
            Figure("Held-out error of each series", "MASE", "series", bars, caption),
            Table("The best and worst series", listed),
        ]

    def _members(self, index: int, single: bool) -> Table:
        members, kinds = self.final.method.members, np.unique(self.future.kinds)
        table = pd.DataFrame({"algorithm": [member.algorithm.name for member in members]})
        for kind in kinds:
            name = "weight" if len(kinds) == 1 else f"weight for {KINDS[kind]} series"
            table[name] = self.final.method.weights[kind]
        fitted = "fitted as" if single else f"fitted to {self.job.panel.name(index)} as"
        table[fitted] = [batch.forms[self._row(index)] for batch in self.final.batches]
        used = self.final.method.weights[kinds].any(axis=0)
        table = table[used].sort_values(table.columns[1], ascending=False)
        return Table("What the forecast is made of", table, section="explanation")

    def _decomposition(self, index: int, subject: str) -> list[Exhibit]:
        origin = self.job.windows.origin(index, -1)
        history = self.job.workload.history(origin)
        count = len(history.values)
        if count < FEWEST_VALUES or not np.ptp(history.values):
            return []
        noise = detrended(history.adjusted, min(max(history.period, 5), count // 3))
        parts = {
            "season": history.net - history.adjusted,
            "regressors": history.effects[:count],
            "noise": noise,
        }
        shown = slice(-min(count, max(240, 3 * history.period)), None)
        times = self.job.panel.times(index, origin.seen - count, origin.seen)[shown]
        trend = [Line(times, history.values[shown], "values")]
        trend.append(Line(times, (history.adjusted - noise)[shown], "trend and cycle"))
        rest = [Line(times, part[shown], name) for name, part in parts.items() if part.any()]
        figures = {f"Trend of {subject}": trend, "What is added to the trend": rest}
        return [
            replace(self._figure(title, layers), section="explanation")
            for title, layers in figures.items()
            if layers
        ]
