"""The report's account of the search."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.exhibits import Bars, Exhibit, Figure, Layer, Line, Points, Table
from assay.report.words import counted, metric_name
from assay.results import Result
from assay.search.trials import Trial

NAMED_ALGORITHMS = 4
MOST_BARS = 12


def search_exhibits(result: Result, trials: Sequence[Trial]) -> list[Exhibit]:
    scored = [t for t in trials if t.status == "scored" and t.score is not None]
    figures = [_leaders(result), _over_time(result, scored)] if len(scored) > 2 else []
    tables = [leaderboard_table(result), _unscored(result), *_settings(result)]
    return [*figures, *(table for table in tables if len(table.frame))]


def _score_name(result: Result) -> str:
    return f"{'validation ' * bool(result.baseline)}{metric_name(result.metric or 'score')}"


def _direction(result: Result) -> str:
    return f"{'Higher' if result.higher_is_better else 'Lower'} is better."


def _leaders(result: Result) -> Figure:
    entries = [entry for entry in result.leaderboard if entry.score is not None][:MOST_BARS]
    bars = Bars([entry.algorithm for entry in entries], np.array([e.score for e in entries]))
    return Figure("The leading algorithms", _score_name(result), "", [bars], _direction(result))


def _over_time(result: Result, scored: Sequence[Trial]) -> Figure:
    scored = sorted(scored, key=lambda trial: trial.finished)
    sign = -1 if result.higher_is_better else 1
    times = np.array([trial.finished for trial in scored])
    losses = sign * np.array([trial.score for trial in scored], float)
    names = np.array([trial.algorithm for trial in scored])
    # One wild trial would flatten all the others into a line.
    shown = losses <= max(losses[0], losses.min() + 5 * (np.quantile(losses, 0.75) - losses.min()))
    leaders = list(dict.fromkeys(names[np.argsort(losses, kind="stable")]))[:NAMED_ALGORITHMS]
    groups = {str(name): names == name for name in leaders} | {"others": ~np.isin(names, leaders)}
    best = sign * np.minimum.accumulate(losses)
    layers: list[Layer] = [
        Points(times[rows & shown], sign * losses[rows & shown], name)
        for name, rows in groups.items()
        if (rows & shown).any()
    ]
    layers.append(Line(times.repeat(2)[1:], best.repeat(2)[:-1], "best so far", guide=True))
    caption = f"Each dot is a trial that ran to its end. {_direction(result)}"
    if hidden := int((~shown).sum()):
        caption += f" Off the scale: {counted(hidden, 'trial')}."
    return Figure("The search over time", "seconds", _score_name(result), layers, caption)


def leaderboard_table(result: Result) -> Table:
    rows = [
        (
            entry.algorithm + " (chosen)" * (entry.algorithm == result.best),
            entry.score,
            entry.trials or np.nan,
            round(entry.seconds, 2) if entry.trials else np.nan,
        )
        for entry in result.leaderboard
        if entry.score is not None
    ]
    frame = pd.DataFrame(rows, columns=["algorithm", _score_name(result), "trials", "seconds"])
    return Table("Leaderboard", frame, f"Each algorithm at its best setting. {_direction(result)}")


def _unscored(result: Result) -> Table:
    by_reason = defaultdict(list)
    for entry in result.leaderboard:
        if entry.score is None:
            by_reason[entry.status.replace("_", " "), entry.reason].append(entry.algorithm)
    rows = [(", ".join(names), *why) for why, names in by_reason.items()]
    return Table("Without a score", pd.DataFrame(rows, columns=["algorithms", "outcome", "reason"]))


def _settings(result: Result) -> list[Table]:
    rows = [
        (
            part.algorithm,
            part.weight,
            ", ".join(
                f"{key} = {f'{value:.3g}' if isinstance(value, float) else value}"
                for key, value in part.params.items()
            ),
        )
        for part in sorted(result.recipe, key=lambda part: -part.weight)
    ]
    frame = pd.DataFrame(rows, columns=["algorithm", "weight", "settings"])
    if not frame.settings.any():
        return []
    return [
        Table("The winner's settings", frame if len(rows) > 1 else frame.drop(columns="weight"))
    ]
