"""Ranks to look up, and the settings to rank another graph with."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from assay.algorithms.ranking.base import Ranker
from assay.config.reading import ReadingSettings
from assay.data.schema import Column, as_text
from assay.errors import DataError, some
from assay.problems.base import Model, Scored
from assay.problems.ranking.graph import Ends, Graph
from assay.problems.ranking.reading import UNNAMED, read_edges


@dataclass(eq=False)
class Ranking(Model):
    ranks: pd.DataFrame
    ranker: Ranker
    ends: Ends
    undirected: bool
    damping: float
    personalisation: Mapping[str, float]

    rowwise = False

    def __post_init__(self) -> None:
        self.optional = [Column(n, "category") for n in dict.fromkeys(["node", *self.ends.names])]

    def read(self, path: Path, settings: ReadingSettings) -> Iterator[pd.DataFrame]:
        nodes = self.ranks["node"].astype(str).tolist()
        raw, _ = read_edges(path, settings, None, nodes)
        if len(raw.columns) == 1 and raw.columns[0] != "node":
            raw = read_edges(path, settings, False, nodes)[0].set_axis(["node"], axis=1)
        elif tuple(raw.columns[:2]) == UNNAMED and self.ends.source not in raw:
            unnamed = zip([*UNNAMED, "3"], self.ends.names, strict=False)
            raw = raw.rename(columns=dict(unnamed))
        yield raw

    def score(self, raw: pd.DataFrame | None) -> Scored:
        """With no data, all ranks; with edges, the ranks of their graph; with nodes, theirs."""
        if raw is None:
            return Scored(self.ranks)
        if all(name in raw for name in self.ends.names):
            graph = Graph.of(raw, self.ends, undirected=self.undirected)
            ranks = self.ranker.rank(graph.walk(self.damping, self.personalisation))
            notices = Counter({"lacked an end, and gave no edge": graph.incomplete})
            return Scored(graph.table(self.ranker.name, ranks.scores), +notices)
        if "node" not in raw:
            raise DataError(
                f"The data needs a column 'node' to look nodes up, or {some(self.ends.names)} "
                "to rank a new graph."
            )
        known = self.ranks.set_index(self.ranks["node"].astype(str)).drop(columns="node")
        known = known.astype(dict.fromkeys(known.select_dtypes("integer"), "Int64"))
        found = known.reindex(as_text(raw["node"]).astype(object)).set_axis(raw.index)
        unknown = Counter(
            {"named a node that is not in the graph": int(found["rank"].isna().sum())}
        )
        return Scored(pd.concat([raw[["node"]], found], axis=1), +unknown)
