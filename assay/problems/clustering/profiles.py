"""What sets each cluster apart from the whole table, in the user's units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.algorithms.clustering.base import NOISE
from assay.arrays import Array, Floats, Ints
from assay.data.cells import FIRST_LEVEL, MISSING
from assay.data.encoding import MOST_ONE_HOT
from assay.exhibits import Exhibit, Figure, Heat, Table
from assay.problems.unlabelled.coordinates import numbers_of
from assay.problems.unlabelled.table import Unlabelled

MOST_TRAITS = 3
NOTABLE = 0.3
MOST_DRAWN = 16


@dataclass(frozen=True, eq=False)
class _Trait:
    """A number, or the flag of one level."""

    name: str
    column: str
    means: Floats
    """In each cluster."""
    overall: float
    spread: float
    show: Callable[[float], str]

    @property
    def differences(self) -> Floats:
        return np.nan_to_num((self.means - self.overall) / (self.spread or 1))

    def phrase(self, at: int) -> str:
        mean, overall = self.show(self.means[at]), self.show(self.overall)
        if self.name != self.column:
            return f"{self.name} in {mean} (all rows: {overall})"
        side = "high" if self.differences[at] > 0 else "low"
        return f"{self.name} {side} at {mean} (all rows: {overall})"


def cluster_name(cluster: int) -> str:
    return "Noise" if cluster == NOISE else f"Cluster {cluster}"


def profiles(table: Unlabelled, clusters: Ints) -> list[Exhibit]:
    names = np.arange(clusters.max() + 1)
    names = np.append(names, NOISE) if (clusters == NOISE).any() else names
    places = clusters % len(names)
    sizes = np.bincount(places)
    traits = list(_traits(table, places, sizes))
    summary = pd.DataFrame({"cluster": names, "rows": sizes, "share": sizes / sizes.sum()})
    summary["what sets it apart"] = [_apart(traits, at) for at in range(len(names))]
    exhibits: list[Exhibit] = [
        Table(
            "The clusters", summary, "The largest first. -1 is noise.", file="cluster_summary.csv"
        )
    ]
    if not traits:
        return exhibits
    differences = np.array([trait.differences for trait in traits])
    long = pd.DataFrame(
        {
            "cluster": np.repeat(names, len(traits)),
            "feature": [trait.name for trait in traits] * len(names),
            "mean": np.array([trait.means for trait in traits]).T.ravel(),
            "overall": [trait.overall for trait in traits] * len(names),
            "difference": differences.T.ravel(),
        }
    )
    drawn = np.argsort(-(differences**2 @ sizes), kind="stable")[:MOST_DRAWN]
    heat = Heat(
        [traits[at].name for at in drawn],
        ["noise" if name == NOISE else str(name) for name in names[:MOST_DRAWN]],
        differences[drawn, :MOST_DRAWN],
    )
    caption = "Each cluster's mean less the table's, in standard deviations."
    return [
        *exhibits,
        Figure("Profiles", "Cluster", "", [heat], caption),
        Table("Profiles in full", long, caption, "explanation", "profiles.csv"),
    ]


def _traits(table: Unlabelled, places: Ints, sizes: Array) -> Iterator[_Trait]:
    for number in numbers_of(table.layout):
        values = table.cells.numbers[:, number.place]
        known = ~np.isnan(values)
        values, at = values[known], places[known]
        if len(values):
            counts = np.bincount(at, minlength=len(sizes))
            means = np.bincount(at, values, len(sizes)) / np.where(counts, counts, np.nan)
            yield _Trait(number.name, number.name, means, values.mean(), values.std(), number.show)
    for column, codes in zip(table.layout.categories, table.cells.codes.T, strict=True):
        totals = np.bincount(codes)
        for code in np.argsort(-totals, kind="stable")[: min(MOST_ONE_HOT, (totals > 0).sum())]:
            if code == MISSING or code >= FIRST_LEVEL:
                test = "is missing" if code == MISSING else f"= {column.levels[code - FIRST_LEVEL]}"
                means = np.bincount(places[codes == code], minlength=len(sizes)) / sizes
                share = totals[code] / len(codes)
                spread = np.sqrt(share * (1 - share))
                yield _Trait(
                    f"{column.name} {test}", column.name, means, share, spread, "{:.0%}".format
                )


def _apart(traits: list[_Trait], at: int) -> str:
    """A level counts only where it is common: to say what a cluster lacks says little."""
    strengths = [
        t.differences[at] if t.name != t.column else abs(t.differences[at]) for t in traits
    ]
    phrases: dict[str, str] = {}
    for place in np.argsort(np.negative(strengths), kind="stable"):
        if strengths[place] >= NOTABLE and len(phrases) < MOST_TRAITS:
            phrases.setdefault(traits[place].column, traits[place].phrase(at))
    return "; ".join(phrases.values()) or "near the average in every column"
