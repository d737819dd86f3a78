"""The readable forms of models that add up their inputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assay.algorithms.tables.base import Training
from assay.arrays import Floats, Ints
from assay.data.cells import Feature
from assay.estimators.base import Standard
from assay.exhibits import Table

INTERCEPT = "(intercept)"
FILE = "coefficients.csv"


def explanation(title: str, frame: pd.DataFrame, file: str, *sentences: str) -> Table:
    return Table(title, frame, " ".join(filter(None, sentences)), "explanation", file)


def affine(function: Callable[[Floats], Floats], x: Floats) -> Floats:
    """The intercept, then the slopes, of each output of a linear function.

    Probing it sees through whatever scaling and projection lie inside.
    """
    scale = Standard(x)
    probes = scale.undo(np.vstack([np.zeros(x.shape[1]), np.eye(x.shape[1])]))
    values = np.reshape(function(probes), (len(probes), -1))
    rises = values[1:] - values[0]
    slopes = np.where(abs(rises) > 1e-13 * abs(values).max(), rises, 0) / scale.spread[:, None]
    return np.vstack([values[0] - scale.centre @ slopes, slopes])


def terms(data: Training, coef: Floats, outputs: Sequence[str]) -> pd.DataFrame:
    """A row for each term. A category's levels are stated against one of them, which has 0."""
    names, coef = [INTERCEPT, *(feature.name for feature in data.features)], coef.copy()
    for flags in _full_categories(data):
        unused = flags[~coef[1 + flags].any(axis=1)]
        reference = coef[1 + (unused if len(unused) else flags)[0]].copy()
        coef[0] += reference
        coef[1 + flags] -= reference
        if reference.any():
            names.append(f"{data.features[flags[0]].column} is a new value")
            coef = np.vstack([coef, -reference])
    return pd.DataFrame({"term": names} | dict(zip(outputs, coef.T, strict=True)))


def coefficients(data: Training, coef: Floats, *sentences: str) -> Table:
    """Of a regression, given the `affine` of its estimator's prediction."""
    frame, factors = terms(data, coef, ["coefficient"]), ""
    if data.logged:
        frame.loc[0, "coefficient"] += np.log(data.log_scale)
        frame["factor"] = _exp(frame.coefficient)
        factors = "One more unit of a term multiplies by its factor."
    return explanation(
        "Coefficients", frame, FILE, summing(data), factors, *sentences, filled_gaps(data)
    )


def odds_ratios(data: Training, coef: Floats) -> Table:
    """Of a logistic model, given the `affine` of its decision function."""
    against = coef if data.classes == 2 else coef[:, 1:] - coef[:, :1]
    blocks = [terms(data, column[:, None], ["coefficient"]) for column in against.T]
    frame = pd.concat(blocks, keys=data.labels[1:], names=["class"]).reset_index("class")
    frame["odds_ratio"] = _exp(frame.coefficient)
    caption = (
        f"The log-odds of the class against {data.labels[0]!r} are the sum of each coefficient "
        "times its term. One more unit of a term multiplies the odds by its odds ratio."
    )
    return explanation(
        "Odds ratios", frame.reset_index(drop=True), FILE, caption, filled_gaps(data)
    )


def r_squared(data: Training, predicted: Floats) -> str:
    errors = np.average((data.y - predicted.ravel()) ** 2, weights=data.weights)
    spread = np.average(
        (data.y - np.average(data.y, weights=data.weights)) ** 2, None, data.weights
    )
    scale = ", in logarithms" if data.logged else ""
    return f"R² is {1 - errors / spread:.3f} on the training rows{scale}."


def inflation(data: Training) -> Floats:
    """Each input's variance inflation factor, NaN for the reference level of a category."""
    kept = np.ptp(data.x, axis=0) > 0
    kept[[flags[0] for flags in _full_categories(data)]] = False
    z = Standard(data.x[:, kept])(data.x[:, kept])
    values, vectors = np.linalg.eigh(z.T @ z / len(z))
    factors = np.full(len(kept), np.nan)
    factors[kept] = vectors**2 @ (1 / np.maximum(values, 1e-15))
    return np.where(factors > 1e10, np.inf, factors)


def summing(data: Training) -> str:
    """How a regression's prediction follows from its table."""
    total = "the sum of each coefficient times its term"
    if not data.logged:
        return f"The prediction is {total}."
    less = f", less {data.log_shift:.10g}" if data.log_shift else ""
    return f"The prediction is exp({total}){less}, capped at about twice the largest target."


def factor(feature: Feature) -> str:
    """An input's name as it stands in a product."""
    return f"({feature.name})" if feature.kind == "flag" else feature.name


def filled_gaps(data: Training) -> str:
    """What stands in for missing numbers in the `plain` encoding."""
    places, filled = {feature.name: at for at, feature in enumerate(data.features)}, []
    for name, at in places.items():
        if (mark := places.get(f"{name} is missing")) is not None:
            values = np.unique(data.x[data.x[:, mark] > 0, at])
            value = f"{values[0]:.10g}" if len(values) == 1 else "an estimate from the other inputs"
            filled.append(f"{name} as {value}")
    return f"Gaps count too: {', '.join(filled)}." if filled else ""


def only(data: Training, columns: Sequence[int]) -> Training:
    return replace(data, x=data.x[:, columns], features=[data.features[at] for at in columns])


def by_column(data: Training) -> dict[str, list[int]]:
    """The inputs that come from each of the user's columns."""
    found: dict[str, list[int]] = {}
    for at, feature in enumerate(data.features):
        found.setdefault(feature.column, []).append(at)
    return found


def _full_categories(data: Training) -> list[Ints]:
    """Sets of flags of which every row has exactly one, the commonest first."""
    sets = [
        np.array([at for at in places if data.features[at].kind == "flag"], int)
        for places in by_column(data).values()
    ]
    return [flags for flags in sets if len(flags) > 1 and (data.x[:, flags].sum(axis=1) == 1).all()]


def _exp(values: pd.Series) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(values.to_numpy()))
