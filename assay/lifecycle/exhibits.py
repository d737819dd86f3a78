"""The champion against the challenger, and drift, for the report."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from assay.exhibits import Bars, Exhibit, Figure, Table
from assay.results import Result

MOST_BARS = 15


def drift_exhibits(result: Result) -> list[Exhibit]:
    if not result.drift:
        return []
    top = sorted(result.drift, key=lambda shift: -shift.psi)[:MOST_BARS]
    bars = Bars([shift.column for shift in top], np.array([shift.psi for shift in top]))
    caption = "The rows that are new since the champion was trained, against those it learned from."
    table = pd.DataFrame(map(asdict, result.drift))
    return [
        Figure("Drift", "population stability index", "", [bars], caption, "history"),
        Table("Drift by column", table, caption, "history", "drift.csv"),
    ]


def contest_exhibits(result: Result, rival: Result | None) -> list[Exhibit]:
    if not (contest := result.contest) or not rival:
        return []
    table = pd.DataFrame(
        {
            "model": ["champion before this run", "challenger"],
            "version": [rival.model_version, result.model_version],
            "algorithm": [rival.best, result.best],
            "trained": [f"{run.started:%Y-%m-%d %H:%M} UTC" for run in (rival, result)],
            str(result.metric): [contest.champion, contest.challenger],
        }
    )
    return [Table("Champion against challenger", table, result.promotion or "", "history")]
