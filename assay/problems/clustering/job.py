"""A table prepared for clustering, and what is concluded from the trials."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.algorithms.clustering.base import NOISE
from assay.arrays import Ints
from assay.config import Config
from assay.data.inputs import named
from assay.errors import DataError, UsageError
from assay.exhibits import Note
from assay.metrics.clusters import agreement, variation
from assay.problems.base import Outcome, Problem
from assay.problems.clustering import figures
from assay.problems.clustering.model import Assigner, ClusterModel, Embedding
from assay.problems.clustering.profiles import profiles
from assay.problems.clustering.work import ClusterWork, Found
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.job import SampleJob, over_rows, paced
from assay.problems.unlabelled.table import Unlabelled
from assay.search.budget import Budget
from assay.search.trials import Ingredient, Trial, ranked
from assay.search.waiting import finish
from assay.search.workers import Workers

SAMPLE = 4000
MOST_CLUSTERS = 40
RESAMPLES = 4
UNRELATED = "its few values are unrelated to the other columns; list it under `keep` to use it"
STABLE = 0.7
CLEAR_GAPS = 0.1
CLEAR_SILHOUETTE = 0.5


class ClusterJob(SampleJob):
    tuned_trials = 4
    workload: ClusterWork

    def __init__(self, problem: Problem, config: Config, table: Unlabelled) -> None:
        keep = named(table.dataset, config, "keep")
        while True:
            cells = table.sample(SAMPLE)
            coordinates = Coordinates(table.layout, cells, config.standardise)
            self.embedding = Embedding(coordinates, cells, keep)
            if not self.embedding.ignored:
                break
            table = table.without(dict.fromkeys(self.embedding.ignored, UNRELATED))
        super().__init__(problem, config, table)
        x, self.encoding_pace = paced(self.embedding, cells)
        counts = _counts(config.clusters, len(x), len(np.unique(x, axis=0)))
        self.workload = ClusterWork(x, counts, config.clusters, self.metric.name, config.seed)
        self.shape = table.shape(*x.shape)
        self.notes = [*table.notes, *table.sampling(len(x))]

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        table, x = self.table, self.workload.x
        best, notes = self.winner(trials, workers, budget)
        found: Found = best.results[0].data
        assigner = Assigner(self.embedding, best.models()[0])
        assigned = over_rows(assigner, table.cells, workers)
        numbering = _by_size(assigned)
        model, clusters = ClusterModel(table, assigner, numbering), numbering[assigned]
        sampled = clusters[table.order[: len(x)]]
        within, between = variation(x, sampled)
        metrics = {
            **found.indices,
            "clusters": int(clusters.max()) + 1,
            "noise": float(np.mean(clusters == NOISE)),
            "within_variation": within,
            "between_variation": between,
            "stability": self._stability(best, workers, budget),
        }
        if table.labels is not None:
            metrics |= agreement(table.labels.cat.codes.to_numpy(), clusters)
        rungs = [rung for t in ranked(trials, self.metric) for rung in t.results[0].data.rungs]
        described = model.beside(table.dataset.raw, pd.DataFrame({"cluster": clusters}))
        return Outcome(
            best.algorithm,
            model,
            [Ingredient(best.algorithm, best.params)],
            f"a sample of {len(x):,} rows" if len(x) < len(clusters) else f"all {len(x):,} rows",
            metrics,
            outputs={"clusters.csv": described},
            exhibits=[
                *profiles(table, clusters),
                figures.projection(self.embedding, x, sampled),
                *figures.elbow(rungs, self.metric.name, found.count),
                *figures.dendrogram(x, sampled, found.tree),
            ],
            notes=[_finding(clusters), *notes, *self._cautions(found, metrics["stability"])],
        )

    def _stability(self, best: Trial, workers: Workers, budget: Budget) -> float:
        args = self.algorithms[best.algorithm], best.params, best.results[0].data
        futures = [workers.submit(ClusterWork.agreement, *args, draw) for draw in range(RESAMPLES)]
        done = finish(futures, workers, budget, at_least=1)
        return float(np.mean([f.result() for f in futures if f in done])) if done else np.nan

    def _cautions(self, found: Found, stability: float) -> list[Note]:
        notes = [
            Note(
                f"There is no ground truth, so the score that chose, {self.metric.name}, is a "
                "proxy: it says how distinct the clusters are, not whether they are useful."
            )
        ]
        gaps, silhouette = found.indices["path_silhouette"], found.indices["silhouette"]
        if gaps < CLEAR_GAPS and silhouette < CLEAR_SILHOUETTE:
            text = "No clear gaps divide these clusters: they may be slices of one mass of rows."
            notes.append(Note(text, warning=True))
        if stability < STABLE:
            text = f"The clusters change without a fifth of the rows: stability is {stability:.2f}."
            notes.append(Note(text, warning=True))
        return notes


def _finding(clusters: Ints) -> Note:
    noise = np.mean(clusters == NOISE)
    rest = f", and {noise:.1%} of them into none" if noise else ""
    return Note(f"The rows fall into {clusters.max() + 1} clusters{rest}.", finding=True)


def _counts(wanted: int | None, rows: int, distinct: int) -> Sequence[int]:
    most = min(distinct, rows - 1)
    if distinct < 2:
        raise DataError("The rows are all alike in the usable columns, so there are no clusters.")
    if wanted and wanted > most:
        raise UsageError(f"clusters is {wanted}, but these rows can make at most {most}. Lower it.")
    return [wanted] if wanted else range(2, min(MOST_CLUSTERS, most, int(1.2 * rows**0.5)) + 1)


def _by_size(labels: Ints) -> Ints:
    """New numbers for the labels, 0 for the largest cluster. Noise, -1, finds itself last."""
    sizes = np.bincount(labels[labels != NOISE])
    numbering = np.full(len(sizes) + 1, NOISE)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbering[order] = range(len(order))
    return numbering
