"""The exhibits of a series' tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.exhibits import Columns, Exhibit, Figure, Line, Section, Table
from assay.problems.series.diagnostics import MOST_VALUES, NOT_APPLICABLE, Diagnosis, testable

MOST_LAGS = 60


def correlograms(
    values: Floats, period: int, subject: str, section: Section = "data"
) -> list[Exhibit]:
    from statsmodels.tsa.stattools import acf, pacf

    values = values[np.isfinite(values)][-MOST_VALUES:]
    if not testable(values):
        return []
    most = min(max(20, 2 * period + 1), MOST_LAGS, len(values) // 2 - 1)
    lags, bound = np.arange(1, most + 1), 1.96 / np.sqrt(len(values))
    guides = [Line(np.array([0, most + 1]), np.full(2, y), guide=True) for y in (bound, -bound)]
    caption = "White noise stays between the dashed lines at 19 lags in 20."
    found = {
        "Autocorrelation": acf(values, nlags=most),
        "Partial autocorrelation": pacf(values, most, "ldb"),
    }
    return [
        Figure(
            f"{name} of {subject}",
            "lag",
            "correlation",
            [Columns(lags, heights[1:]), *guides],
            caption,
            section,
        )
        for name, heights in found.items()
    ]


def verdicts_table(diagnoses: Sequence[Diagnosis]) -> Table:
    """For one series, each answer with its evidence; for many, how many gave each answer."""
    first = diagnoses[0]
    bound = {0.01: "<", 0.1: ">"}.get(first.kpss_p, "=")
    questions = {
        "Is it white noise?": (
            [d.white_noise for d in diagnoses],
            f"Ljung-Box p = {first.ljung_box_p:.2g}",
        ),
        "Is it stationary?": (
            [d.stationary for d in diagnoses],
            f"ADF p = {first.adf_p:.2g}; KPSS p {bound} {first.kpss_p:.2g}",
        ),
        "Does it have a season?": (
            [d.seasonal for d in diagnoses],
            f"strength {first.seasonal_strength:.2f} at {first.season} steps"
            if first.season > 1
            else "no season was set",
        ),
        "Does its variance cluster?": (
            [d.clustered_variance for d in diagnoses],
            f"ARCH test p = {first.arch_p:.2g}",
        ),
    }
    words = {True: "yes", False: "no", None: NOT_APPLICABLE}
    rows = [
        {"question": question, **{word: answers.count(answer) for answer, word in words.items()}}
        if len(diagnoses) > 1
        else {
            "question": question,
            "answer": words[answers[0]],
            "evidence": "" if answers[0] is None else evidence,
        }
        for question, (answers, evidence) in questions.items()
    ]
    caption = "The tests saw the training data only. diagnostics.csv has every statistic."
    return Table("Statistical tests", pd.DataFrame(rows), caption, "data")
