"""How much of the response the top-scored rows hold."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Columns, Exhibit, Figure, Line, Table
from assay.metrics.ranking import gains

DIAGONAL = Line(np.array([0, 1]), np.array([0, 1]), guide=True)


def lift_exhibits(responses: Mapping[str, tuple[Array, Floats]], weights: Floats) -> list[Exhibit]:
    """`responses` holds a response and its scores for each class. Their gains are averaged."""
    shares = np.linspace(0, 1, 101)
    curves = [
        gains(response, scores, weights[None], shares)
        for response, scores in responses.values()
        if response @ weights > 0
    ]
    if not curves:
        return []
    curve, deciles = np.mean(curves, axis=0), np.arange(1, 11)
    lifts = 10 * np.diff(curve[::10])
    what = next(iter(responses)) if len(responses) == 1 else "a class (mean of all)"
    table = pd.DataFrame({"decile": deciles, "lift": lifts, "gain": curve[10::10]})
    chance = Line(np.array([0.5, 10.5]), np.ones(2), guide=True)
    caption = "Rows in tenths, from the highest score down. A lift of 1 is chance."
    return [
        Figure("Lift", "decile", "lift", [Columns(deciles, lifts), chance], caption),
        Figure("Gains", "share of rows", f"share of {what}", [Line(shares, curve), DIAGONAL]),
        Table("Lift by decile", table, file="lift.csv"),
    ]
