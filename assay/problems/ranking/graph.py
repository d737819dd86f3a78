"""From a table of edges to a graph."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.algorithms.ranking.base import Walk
from assay.arrays import Floats, Ints, Mask
from assay.data.numbers import Notation
from assay.data.schema import Column, as_text
from assay.errors import DataError, UsageError, some

SUGGESTED_NODES = 5


@dataclass(frozen=True)
class Ends:
    """The columns of an edge table."""

    source: str
    target: str
    weight: str | None = None
    notation: Notation | None = None
    """How the weights are written."""

    @property
    def names(self) -> list[str]:
        return list(filter(None, [self.source, self.target, self.weight]))


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: pd.Index
    """Their names, as typed."""
    sources: Ints
    targets: Ints
    weights: Floats
    incomplete: int = 0
    """How many rows lacked an end. A node that one names is kept, without the edge."""

    @classmethod
    def of(cls, raw: pd.DataFrame, ends: Ends, *, undirected: bool = False) -> "Graph":
        nodes, sources, targets = _numbered(raw[ends.source], raw[ends.target])
        whole = (sources >= 0) & (targets >= 0)
        weights = _weights(raw, ends, whole) if ends.weight else np.ones(len(raw))
        if not whole.all():
            sources, targets, weights = sources[whole], targets[whole], weights[whole]
        if not weights.any():
            raise DataError("The graph has no edge with two ends and a weight above zero.")
        if undirected:
            back = sources != targets
            sources, targets = np.r_[sources, targets[back]], np.r_[targets, sources[back]]
            weights = np.r_[weights, weights[back]]
        return cls(nodes, sources, targets, weights, int(np.count_nonzero(~whole)))

    def walk(self, damping: float, personalisation: Mapping[str, float]) -> Walk:
        landing = np.ones(len(self.nodes))
        if personalisation:
            names = pd.Index(list(personalisation))
            places = self.nodes.astype(str).get_indexer(names)
            if (places < 0).any():
                raise UsageError(
                    f"personalisation: the graph has no node {some(names[places < 0])}. "
                    f"Its nodes are named like {some(self.nodes[:SUGGESTED_NODES])}."
                )
            landing[:] = np.bincount(places, list(personalisation.values()), len(self.nodes))
            if not landing.any():
                raise UsageError("personalisation needs a node whose weight is above zero.")
        return Walk(self.sources, self.targets, self.weights, landing / landing.sum(), damping)

    def table(self, name: str, scores: Floats) -> pd.DataFrame:
        """The nodes from the highest score down. Equal scores share a rank."""
        order = np.argsort(-scores, kind="stable")
        falling = scores[order]
        return pd.DataFrame(
            {
                "node": self.nodes.take(order),
                name: falling,
                "rank": np.searchsorted(-falling, -falling * (1 + 1e-12)) + 1,
                "in_degree": np.bincount(self.targets, minlength=len(order))[order],
                "out_degree": np.bincount(self.sources, minlength=len(order))[order],
            }
        )


def _numbered(sources: pd.Series, targets: pd.Series) -> tuple[pd.Index, Ints, Ints]:
    """The nodes' names, and each end as a place among them or -1."""
    if sources.dtype != targets.dtype or sources.dtype.kind == "f":
        sources, targets = as_text(sources), as_text(targets)
        names = sources.cat.categories.union(targets.cat.categories, sort=False)
        sources, targets = sources.cat.set_categories(names), targets.cat.set_categories(names)
    codes, nodes = pd.factorize(pd.concat([sources, targets], ignore_index=True))
    codes = codes.astype(np.int32)
    return pd.Index(np.asarray(nodes)), codes[: len(sources)], codes[len(sources) :]


def _weights(raw: pd.DataFrame, ends: Ends, needed: Mask) -> Floats:
    cells = raw[ends.weight]
    weights: Floats = Column(str(ends.weight), "number", notation=ends.notation).values(cells)
    if len(wrong := np.flatnonzero(needed & ~(np.isfinite(weights) & (weights >= 0)))):
        cell = cells.iloc[wrong[0]]
        raise DataError(
            f"The weight {cells.name!r} is {'empty' if pd.isna(cell) else repr(str(cell))} in "
            f"row {wrong[0] + 1:,}. Weights must be numbers and never negative. Mend the rows "
            f"({len(wrong):,} in all), or rank without weights."
        )
    return weights
