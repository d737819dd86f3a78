"""Density models are chosen by cross-validation, and the winner is scored on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.density.base import DensityEstimator
from assay.arrays import Array, Floats, Ints
from assay.config import Config
from assay.data.cells import Cells
from assay.data.dataset import digest
from assay.data.splits import group_keys, hashed_holdout, row_keys
from assay.errors import DataError
from assay.exhibits import Note
from assay.problems.base import Duel, Model, Outcome, Problem
from assay.problems.density import figures
from assay.problems.density.model import DensityModel, Distribution, Fitter
from assay.problems.unlabelled.coordinates import numbers_of
from assay.problems.unlabelled.job import Paced, SampleJob, over_rows, paced
from assay.problems.unlabelled.table import Unlabelled
from assay.search.budget import Budget
from assay.search.trials import Candidate, Ingredient, Trial, UnitResult
from assay.search.workers import Workers

SAMPLE = 10_000
MOST_HELD_OUT = 20_000
HOLDOUT = 0.2
FOLDS = 3
FEW_ROWS = 30


@dataclass(frozen=True, eq=False)
class DensityWork:
    fitter: Fitter
    cells: Cells
    folds: Ints

    def run(
        self, algorithm: DensityEstimator, params: Params, unit: int, seconds: float | None
    ) -> UnitResult:
        fitted = self.fitter(algorithm, params, self.cells[self.folds != unit])
        log_density, pace = paced(fitted, self.cells[self.folds == unit])
        return UnitResult(float(log_density.mean()), Paced(pace))

    def fit(self, algorithm: DensityEstimator, params: Params, cells: Cells) -> Distribution:
        return self.fitter(algorithm, params, cells)


class DensityJob(SampleJob):
    tuned_trials = 12
    refit_cost = 3.0
    workload: DensityWork

    def __init__(self, problem: Problem, config: Config, table: Unlabelled) -> None:
        super().__init__(problem, config, table)
        dataset, order = table.dataset, table.order
        ids = [dataset.column(name, "--id").name for name in config.id]
        self.keys = group_keys(dataset.frame[ids]) if ids else row_keys(dataset.row_hashes)
        held = _holdout(self.keys)
        self.training = order[~held[order]][:SAMPLE]
        # The smallest keys, so that the rows scored do not move with the seed.
        self.holdout = np.flatnonzero(held)[np.argsort(self.keys[held])[:MOST_HELD_OUT]]
        self.holdout_digest = digest(self.keys[self.holdout])
        self.shape = table.shape(len(self.training), len(numbers_of(table.layout)))
        folds = pd.factorize(self.keys[self.training])[0] % FOLDS
        fitter = Fitter(table.layout, self.shape, config)
        self.workload = DensityWork(fitter, table.cells[self.training], folds)
        self.notes = [*table.notes, *table.sampling(min(SAMPLE, len(order)))]

    def units(self, candidate: Candidate) -> Sequence[int]:
        return range(FOLDS)

    def seconds(self, trials: Sequence[Trial], workers: int) -> float:
        refits = sum(trial.seconds for trial in trials) / min(2, workers)
        return super().seconds(trials, workers) + refits

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        table, cells = self.table, self.workload.cells
        best, notes = self.winner(trials, workers, budget)
        algorithm, sample = self.algorithms[best.algorithm], table.sample(SAMPLE)
        (baseline,) = (found for found in self.algorithms.values() if found.baseline)
        fits = [
            (algorithm, best.params, cells),
            (algorithm, best.params, sample),
            (baseline, {}, cells),
        ]
        futures = [workers.submit(DensityWork.fit, *fit) for fit in fits]
        scored, final, plain = (future.result() for future in futures)
        held = table.cells[self.holdout]
        likelihood = scored(held)
        model = DensityModel(table, final)
        described = pd.DataFrame({"log_density": over_rows(final, table.cells, workers)})
        if len(held) < FEW_ROWS:
            text = f"Only {len(held)} rows were held out, so the likelihood is a rough figure."
            notes.append(Note(text, warning=True))
        return Outcome(
            best.algorithm,
            model,
            [Ingredient(best.algorithm, best.params)],
            f"{len(held):,} held-out rows",
            {self.metric.name: float(likelihood.mean())},
            {self.metric.name: float(plain(held).mean())},
            _interval(self.metric.name, likelihood, self.keys[self.holdout]),
            DensityModel(table, scored, np.unique(self.keys[self.training])),
            outputs={"density.csv": model.beside(table.dataset.raw, described)},
            exhibits=[
                figures.contours(final, sample),
                *figures.components(final.coordinates, sample),
            ],
            notes=notes,
        )

    def duel(self, champion: Model, challenger: Model) -> Duel | None:
        """Densities of different columns cannot be compared."""
        if not isinstance(champion, DensityModel) or not isinstance(challenger, DensityModel):
            return None
        names = [{(c.name, c.role) for c in model.columns} for model in (champion, challenger)]
        rows = self.holdout[~np.isin(self.keys[self.holdout], np.asarray(champion.seen))]
        if names[0] != names[1] or not len(rows):
            return None

        def loss(model: DensityModel) -> Callable[[Ints], float]:
            losses = -model.score(self.table.dataset.raw.iloc[rows]).frame["log_density"].to_numpy()
            return lambda cases: float(losses[cases].mean())

        return Duel(self.keys[rows], loss(champion), loss(challenger))


def _holdout(keys: Array) -> Array:
    """A fifth of the keys by their hash, but at least one, and enough are left for the folds."""
    distinct = np.unique(keys)
    if len(distinct) <= FOLDS:
        raise DataError(
            f"--id has {len(distinct)} different values, and density needs {FOLDS + 1} to hold "
            "some out. Leave --id out."
        )
    count = np.clip(hashed_holdout(distinct, HOLDOUT).sum(), 1, len(distinct) - FOLDS)
    return np.asarray(keys <= distinct[count - 1])


def _interval(name: str, values: Floats, keys: Array) -> dict[str, tuple[float, float]]:
    """A normal 95% interval of the mean, in which the rows of one id count as one case."""
    sums = np.bincount(pd.factorize(keys)[0], values - values.mean())
    if len(sums) < 2:
        return {}
    margin = 1.96 * np.sqrt(len(sums) * sums.var(ddof=1)) / len(values)
    return {name: (float(values.mean() - margin), float(values.mean() + margin))}
