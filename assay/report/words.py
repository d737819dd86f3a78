"""Figures as people read them."""

import math
from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats
from assay.results import Result

STRONG_KAPPA = 0.75
ACCURATE_MAPE = 10
MOST_PARTS = 5

METRICS = {
    "accuracy": ("accuracy", "share of cases given the right class"),
    "ari": ("adjusted Rand index", "agreement with the labels: 0 is chance, 1 is perfect"),
    "auc": ("AUC", "how well cases are ranked: 0.5 is chance, 1 is perfect"),
    "average_precision": ("average precision", "share of true cases among the highest scores"),
    "between_variation": ("between variation", "squared distances of the clusters from the centre"),
    "breach_rate": ("breach rate", "share of losses that passed the value at risk"),
    "cost": ("cost", "average cost of the mistakes, per case"),
    "coverage_80": ("80% coverage", "share of actual values inside the 80% interval"),
    "coverage_95": ("95% coverage", "share of actual values inside the 95% interval"),
    "f1": ("F1", "balance of precision and recall: 1 is perfect"),
    "gini": ("Gini", "how well cases are ranked: 0 is chance, 1 is perfect"),
    "kappa": ("kappa", "agreement with the truth: 0 is chance, 1 is perfect"),
    "lift": ("lift", "how many times the average the top-scored tenth yields"),
    "log_likelihood": ("log-likelihood", "how probable new rows are under the model"),
    "log_loss": ("log loss", "error of the probabilities: 0 is perfect"),
    "mae": ("MAE", "average size of an error"),
    "mape": ("MAPE", "average error, in percent of the actual value"),
    "mape_left_out": ("left out of MAPE", "share of cases whose actual value is zero"),
    "mase": ("MASE", "average error, in units of a naive forecast's error on the history"),
    "mse": ("MSE", "average squared error"),
    "noise": ("noise", "share of the rows in no cluster"),
    "path_silhouette": ("path silhouette", "silhouette along chains of neighbours, for any shape"),
    "planted_auc": ("planted AUC", "how well artificial outliers are found: 0.5 is chance"),
    "qlike": ("QLIKE", "error of the variance forecasts: lower is better"),
    "r2": ("R²", "share of the variation explained: 1 is perfect"),
    "residual": ("residual", "how far one more iteration would move the scores"),
    "residual_ljung_box_p": ("Ljung-Box p", "under 0.05, the residuals still hold a pattern"),
    "rmse": ("RMSE", "typical size of an error, with large ones counting more"),
    "separation": ("separation", "how distinct the clusters are: higher is better"),
    "share_flagged": ("share flagged", "share of the rows marked as outliers"),
    "silhouette": ("silhouette", "how distinct the groups are: 0 overlaps, 1 is far apart"),
    "smape": ("sMAPE", "average error, in percent of the mean of actual and forecast"),
    "stability": ("stability", "how well the clusters recur in other samples: 1 is always"),
    "weighted_kappa": ("weighted kappa", "kappa with credit for near misses"),
    "white_residuals": ("white residuals", "share of series whose errors hold no pattern"),
    "within_variation": ("within variation", "squared distances of rows from their cluster's mean"),
}
"""Each metric's name in a sentence, and what it means."""
ERRORS = {"cost", "log_loss", "mae", "mape", "mase", "mse", "rmse", "smape"}
"""The metrics that are zero at best. Only these can be said to fall by a share."""


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{value:z.{digits}g}"


def rounded(*values: float | None) -> list[str]:
    """With three digits, or as many more as keep them apart, and apart from a perfect 1."""
    distinct = {1.0, *(value for value in values if value is not None)}
    apart = (d for d in range(3, 7) if len({number(v, d) for v in distinct}) == len(distinct))
    digits = next(apart, 3)
    return [number(value, digits) for value in values]


def column_of_numbers(values: Floats, digits: int = 4, *, exact: bool = True) -> list[str]:
    """Numbers with the same decimals. If `exact`, one too small for them keeps two digits."""
    finite = values[np.isfinite(values)]
    largest = float(np.abs(finite).max(initial=0))
    needed = max(0, digits - 1 - math.floor(math.log10(largest or 1)))
    enough = (d for d in range(min(needed, 7)) if np.allclose(finite, finite.round(d), 1e-12, 0))
    decimals = next(enough, needed) if largest < 1e15 else 0
    # Years and codes read badly with a comma.
    form = f"{',' * (largest >= 1e4)}.{decimals}f"

    def written(value: float) -> str:
        if math.isnan(value):
            return ""
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        if value and (decimals > 7 or abs(value) >= 1e15):
            return f"{value:.{digits}g}"
        if exact and 0 < abs(value) < 10.0**-decimals:
            return f"{value:.2g}"
        return f"{value:z{form}}" if decimals <= 7 else "0"

    return [written(value) for value in values.tolist()]


def clipped(text: str, most: int = 200) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int = MOST_PARTS) -> str:
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def metric_name(metric: str) -> str:
    return METRICS[metric][0] if metric in METRICS else metric.replace("_", " ")


def meaning(metric: str) -> str:
    return METRICS[metric][1] if metric in METRICS else ""


def interval(result: Result, metric: str) -> str:
    return " to ".join(map(number, result.intervals.get(metric, ())))


def reading(metric: str, value: float) -> str:
    """What a figure means, where custom has a word for it."""
    if metric == "kappa" and value >= STRONG_KAPPA:
        return "strong agreement"
    return "accurate" if metric == "mape" and value < ACCURATE_MAPE else ""


def judged(result: Result) -> bool:
    """Whether the run's metric says how good the winner is. A count or a tolerance does not."""
    return bool(result.baseline) or result.metric in METRICS


def winner(result: Result) -> str:
    parts = dict.fromkeys(p.algorithm for p in sorted(result.recipe, key=lambda p: -p.weight))
    mixed = len(result.recipe) > 1 and list(parts) != [result.best]
    return f"{result.best} of {listed(list(parts))}" if mixed else str(result.best)
