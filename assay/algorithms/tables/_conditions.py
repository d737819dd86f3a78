"""The readable forms of models that sort rows by conditions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.algorithms.tables._equations import explanation
from assay.algorithms.tables.base import Training
from assay.arrays import Floats, Mask
from assay.data.cells import Feature
from assay.estimators.bins import Bins
from assay.exhibits import Table

ANY_ROW = "any row"


@dataclass(frozen=True, eq=False)
class Branch:
    """A node of a tree."""

    depth: int
    test: str
    rule: str
    """The tests from the root to here."""
    rows: float
    output: Floats
    leaf: bool
    gaps: str = ""
    """When a row that its parent cannot test comes here."""


def in_range(feature: Feature, low: float, high: float) -> str:
    """That an input is above `low` and at most `high`."""
    name = feature.name
    if feature.kind == "flag":
        if low >= 0:
            return name
        if name.startswith(f"{feature.column} = "):
            return name.replace(f"{feature.column} = ", f"{feature.column} ≠ ", 1)
        return f"{name.removesuffix(' is missing')} is not missing"
    if high == np.inf:
        return f"{name} is not missing" if low == -np.inf else f"{name} > {low:.15g}"
    return f"{name} ≤ {high:.15g}" if low == -np.inf else f"{low:.15g} < {name} ≤ {high:.15g}"


def in_ranges(data: Training, ranges: Mapping[int, tuple[float, float]]) -> str:
    return all_of(in_range(data.features[at], *ends) for at, ends in ranges.items())


def in_codes(data: Training, bins: Bins, column: int, allowed: Mask) -> str:
    """That an input has one of the `allowed` codes, which for a number are neighbours."""
    feature, codes = data.features[column], np.flatnonzero(allowed[: bins.sizes[column]])
    if not len(codes):
        return f"{feature.name} is missing{' or new' if feature.levels else ''}"
    if feature.levels:
        levels = ", ".join(feature.levels[code] for code in codes)
        return (
            f"{feature.name} = {levels}" if len(codes) == 1 else f"{feature.name} in {{{levels}}}"
        )
    edges = [-np.inf, *bins.edges[column], np.inf]
    return in_range(feature, edges[codes[0]], edges[codes[-1] + 1])


def all_of(conditions: Iterable[str]) -> str:
    return " AND ".join(conditions) or ANY_ROW


def outputs(data: Training, values: Sequence[Floats]) -> dict[str, Floats]:
    """Columns named as `assay predict` names them."""
    names = [f"probability_{label}" for label in data.labels] or ["prediction"]
    return dict(zip(names, np.transpose(values), strict=True))


def tree_tables(data: Training, branches: Sequence[Branch], gaps: str) -> list[Table]:
    """`branches` come depth first, and `gaps` says what becomes of missing values."""
    shared = {"rows": [b.rows for b in branches], **outputs(data, [b.output for b in branches])}
    tests = ["│ " * (b.depth - 1) + "├ " * bool(b.depth) + b.test for b in branches]
    tree = pd.DataFrame({"test": tests, **shared, "leaf": [b.leaf for b in branches]})
    if any(b.gaps for b in branches):
        tree["if_missing"] = [b.gaps for b in branches]
    rules = pd.DataFrame({"if": [b.rule for b in branches], **shared})[tree.leaf]
    rules = rules.sort_values("rows", ascending=False, kind="stable", ignore_index=True)
    walk = "A row goes down the tests that it passes, and gets the figures of its leaf."
    leaning = "A node's shares lean on its parent's, so none is zero." if data.classes else ""
    return [
        explanation("The tree", tree, "tree.csv", walk, leaning, gaps),
        explanation("The tree as rules", rules, "tree_rules.csv", "Its leaves, the largest first."),
    ]
