"""A graph prepared for ranking. Nothing is chosen: the user's algorithm ships."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.ranking.base import Ranker, Ranks, Walk
from assay.config import Config
from assay.errors import AssayError, some
from assay.exhibits import Bars, Exhibit, Figure, Line, Note, Points, Table
from assay.problems.base import Job, Outcome
from assay.problems.ranking.graph import Ends, Graph
from assay.problems.ranking.model import Ranking
from assay.search.budget import Budget
from assay.search.trials import Ingredient, Metric, Trial, UnitResult
from assay.search.workers import Workers

MOST_BARS, MOST_POINTS = 20, 1000
CONCLUDING_SECONDS, SECONDS_PER_NODE = 0.3, 5e-6


@dataclass(frozen=True, eq=False)
class RankWork:
    walk: Walk

    def run(
        self, algorithm: Ranker, params: Params, unit: Any, seconds: float | None
    ) -> UnitResult:
        ranks = algorithm.rank(self.walk, time.monotonic() + 0.8 * (seconds or np.inf))
        return UnitResult(self.walk.residual(ranks.scores), model=ranks)


@dataclass(eq=False)
class RankJob(Job):
    config: Config
    graph: Graph
    ends: Ends
    metric: Metric
    algorithms: Mapping[str, Any]
    excluded: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[Note] = ()

    def __post_init__(self) -> None:
        self.workload = RankWork(self.graph.walk(self.config.damping, self.config.personalisation))
        self.shape, self.tunes = None, False

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        return CONCLUDING_SECONDS + SECONDS_PER_NODE * len(self.graph.nodes)

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        config, graph = self.config, self.graph
        ranker = min(self.algorithms.values(), key=lambda algorithm: algorithm.baseline)
        trial = next((trial for trial in trials if trial.algorithm == ranker.name), None)
        if trial is None or trial.score is None:
            why = trial.reason if trial else "it was not reached"
            raise AssayError(f"{ranker.name} gave no ranks: {why}. Try a larger --budget.")
        (ranks,) = trial.models()
        table = graph.table(ranker.name, ranks.scores)
        notes = [Note(f"The top nodes are {some(table['node'][:3])}.", finding=True)]
        if len(self.algorithms) > 1:
            notes.append(Note("The baseline's residual only says how far it is from PageRank."))
        if not ranks.settled:
            error = trial.score / (1 - config.damping)
            text = f"Time ran out: the scores' errors may add up to {error:.2g}. Raise --budget."
            notes.append(Note(text, warning=True))
        settings = config.undirected, config.damping, config.personalisation
        return Outcome(
            best=ranker.name,
            model=Ranking(table, ranker, self.ends, *settings),
            recipe=[Ingredient(ranker.name, {"damping": config.damping})],
            basis=f"{len(table):,} nodes and {len(graph.sources):,} directed edges",
            metrics={
                "residual": trial.score,
                "iterations": len(ranks.changes),
                "nodes": len(table),
                "edges": len(graph.sources),
                "dangling_nodes": (table["out_degree"] == 0).sum(),
            },
            exhibits=_exhibits(ranker.name, table, ranks),
            notes=notes,
        )


def _exhibits(name: str, table: pd.DataFrame, ranks: Ranks) -> list[Exhibit]:
    top, many = table.head(MOST_BARS), table.head(MOST_POINTS)
    bars = Bars([str(node) for node in top["node"]], top[name].to_numpy())
    caption = "Scores add up to 1. The degrees count the edges into and out of each node."
    shown: list[Exhibit] = [
        Figure("Top nodes", name, "", [bars]),
        Table("Ranks", table, caption, file="ranks.csv"),
    ]
    if len(ranks.changes):
        points = Points(many["in_degree"].to_numpy(), many[name].to_numpy())
        caption = f"The top {len(many):,} nodes. Edges from high nodes lift one above the trend."
        shown.append(Figure("Score against degree", "edges in", name, [points], caption))
        steps = np.arange(len(ranks.changes)) + 1
        line = Line(steps, np.log10(np.maximum(ranks.changes, 1e-17)))
        caption = "How far each iteration moved the scores, added over all nodes."
        shown.append(Figure("Convergence", "iteration", "log10 of the change", [line], caption))
    return shown
