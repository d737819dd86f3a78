"""Tables and figures of held-out classes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Exhibit, Figure, Heat, Layer, Line, Points, Table
from assay.metrics.classification import confusion, f1, kappa
from assay.metrics.ranking import by_score, gains
from assay.problems.tables.lift_figures import DIAGONAL, lift_exhibits
from assay.problems.tables.target import Answers, Observed
from assay.problems.tables.threshold import confusions

MOST_CURVES = 6
MOST_HEAT_CLASSES = 30


def class_exhibits(
    labels: Sequence[str], truth: Observed, answers: Answers, threshold: float
) -> list[Exhibit]:
    shares, binary = answers.predicted, len(labels) == 2
    counts = np.bincount(truth.y, minlength=len(labels))
    common = [1] if binary else np.argsort(-counts, kind="stable").tolist()
    each = {labels[k]: (truth.y == k, shares[:, k]) for k in common if 0 < counts[k] < len(shares)}
    exhibits = _confusion(labels, truth, answers)
    if each:
        exhibits += _curves(dict(list(each.items())[:MOST_CURVES]), truth.weights)
    exhibits.append(_calibration(labels, truth, shares))
    if each and binary:
        exhibits += [_threshold(truth, shares[:, 1], threshold)]
    exhibits += lift_exhibits(each, truth.weights)
    if each and binary:
        exhibits += _cut_offs(labels[1], truth, shares[:, 1])
    return exhibits


def _confusion(labels: Sequence[str], truth: Observed, answers: Answers) -> list[Exhibit]:
    matrix = confusion(truth.y, answers.decided, len(labels), truth.weights[None])[0]
    matrix = matrix.astype(int) if np.array_equal(matrix, np.rint(matrix)) else matrix
    table = pd.DataFrame(matrix, columns=[f"predicted {label}" for label in labels])
    table.insert(0, "actual", list(labels))
    heat = Figure("Confusion matrix", "predicted", "actual", [Heat(labels, labels, matrix)])
    counts = Table("Rows by actual and predicted class", table, file="confusion.csv")
    return [heat, counts] if len(labels) <= MOST_HEAT_CLASSES else [counts]


def _curves(each: dict[str, tuple[Array, Floats]], weights: Floats) -> list[Exhibit]:
    rocs, precisions = [], []
    for label, (actual, scores) in each.items():
        parts = by_score(scores, (weights * actual)[None], (weights * ~actual)[None])
        name = label if len(each) > 1 else ""
        hits, misses = (np.cumsum(part[0]) for part in parts)
        rocs.append(Line(np.r_[0, misses / misses[-1]], np.r_[0, hits / hits[-1]], name))
        precisions.append(Line(hits / hits[-1], hits / (hits + misses), name))
    caption = "Each of the commonest classes against the rest." if len(each) > 1 else ""
    return [
        Figure("ROC", "false positive rate", "true positive rate", [*rocs, DIAGONAL], caption),
        Figure("Precision and recall", "recall", "precision", precisions, caption),
    ]


def _calibration(labels: Sequence[str], truth: Observed, shares: Floats) -> Figure:
    binary = len(labels) == 2
    claimed = shares[:, 1] if binary else shares.max(axis=1)
    happened = truth.y == (1 if binary else shares.argmax(axis=1))
    bands = int(np.clip(len(claimed) // 25, 2, 10))
    edges = np.quantile(claimed, np.arange(1, bands) / bands)
    band = np.unique(np.searchsorted(edges, claimed), return_inverse=True)[1]
    sizes = np.bincount(band, truth.weights)
    x, y = (np.bincount(band, truth.weights * values) / sizes for values in (claimed, happened))
    what = labels[1] if binary else "the likeliest class"
    caption = "On the diagonal, probabilities can be taken at face value."
    layers: list[Layer] = [Line(x, y), Points(x, y), DIAGONAL]
    return Figure("Calibration", f"probability of {what}", "observed share", layers, caption)


def _threshold(truth: Observed, scores: Floats, threshold: float) -> Figure:
    cuts = np.linspace(scores.min(), scores.max(), 100)
    matrices = confusions(truth, scores, cuts)
    with np.errstate(all="ignore"):
        layers = [
            Line(cuts, matrices[:, 1, 1] / matrices[:, :, 1].sum(axis=1), "precision"),
            Line(cuts, matrices[:, 1, 1] / matrices[:, 1].sum(axis=1), "recall"),
            Line(cuts, f1(matrices), "F1"),
            Line(cuts, kappa(matrices), "kappa"),
            Line(np.full(2, threshold), np.arange(2), guide=True),
        ]
    caption = "The dashed line is the threshold in use. It was not chosen on these rows."
    return Figure("Threshold", "threshold", "", layers, caption)


def _cut_offs(bad: str, truth: Observed, scores: Floats) -> list[Exhibit]:
    """Credit scoring's view: accept the rows least likely to be positive."""
    accepted, actual = np.arange(1, 21) / 20, truth.y == 1
    overall = np.average(actual, weights=truth.weights)
    rates = gains(actual, -scores, truth.weights[None], accepted) * overall / accepted
    cuts = np.quantile(scores, accepted, weights=truth.weights, method="inverted_cdf")
    table = pd.DataFrame({"acceptance_rate": accepted, "probability": cuts, "bad_rate": rates})
    caption = f"Rows are accepted from the safest up. The bad rate is their share of {bad!r}."
    title = "Bad rate against acceptance rate"
    return [
        Figure(title, "share accepted", f"share {bad}", [Line(accepted, rates)], caption),
        Table("Cut-offs", table, caption, file="cutoffs.csv"),
    ]
