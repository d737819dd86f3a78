"""Ranking the nodes of a graph."""

from collections.abc import Sequence
from dataclasses import replace

from assay.config import Config
from assay.config.ranking import RankingSettings
from assay.data.dataset import Dataset
from assay.data.schema import Column, infer_columns
from assay.data.sources import read_source
from assay.exhibits import Note
from assay.problems.base import Check, Job, Problem
from assay.problems.ranking.graph import Graph
from assay.problems.ranking.job import RankJob
from assay.problems.ranking.reading import find_ends, read_edges
from assay.search.trials import Metric


class NodeRanking(Problem):
    name = catalogue = "ranking"
    answer = "in_degree"
    metrics = (Metric("residual"),)
    headline = ("iterations",)
    settings = (RankingSettings,)

    def load(self, config: Config) -> Dataset:
        named = True if config.source or config.target else None
        header = named if config.header is None else config.header
        if config.query or not config.data.is_file():
            raw, notes = read_source(config)
        else:
            raw, notes = read_edges(config.data, config, header)
        # Names of nodes need no parsing, and there may be millions.
        columns, frame = {name: Column(name, "identifier") for name in raw}, raw.copy(deep=False)
        if weight := find_ends(config, raw).weight:
            numeric = config.model_copy(update={"roles": {weight: "number"}})
            (columns[weight],), parsed, remarks = infer_columns(raw[[weight]], numeric)
            frame[weight], notes = parsed[weight], notes + remarks
        return Dataset(raw, frame, tuple(columns.values()), notes)

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        failure = "The data holds no edges."
        checks = [Check("expect_table_row_count_to_be_between", {"min_value": 1}, failure)]
        if weight := find_ends(config, dataset.raw).weight:
            failure = f"The weight {weight!r} has negative values, which a ranking cannot use."
            bounds = {"column": weight, "min_value": 0}
            checks.append(Check("expect_column_values_to_be_between", bounds, failure))
        return checks

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        ends = find_ends(config, dataset.raw)
        if ends.weight:
            ends = replace(ends, notation=dataset.column(ends.weight, "edge_weight").notation)
        graph = Graph.of(dataset.raw, ends, undirected=config.undirected)
        way = "join {!r} and {!r}" if config.undirected else "lead from {!r} to {!r}"
        weighted = f", weighted by {ends.weight!r}" if ends.weight else ""
        notes = [Note(f"Edges {way.format(ends.source, ends.target)}{weighted}.")]
        if graph.incomplete:
            notes.append(Note(f"{graph.incomplete:,} rows lack an end, and give no edge.", True))
        reason = "not an end of the edges, and not named as edge_weight"
        excluded = {name: reason for name in dataset.raw if name not in ends.names}
        metric, algorithms = self.metric(config), self.algorithms(config)
        return RankJob(config, graph, ends, metric, algorithms, excluded, notes)


PROBLEM = NodeRanking()
