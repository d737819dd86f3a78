"""A table prepared for finding outliers, and what is concluded from the trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from assay.algorithms.base import Params
from assay.algorithms.outliers.base import Detector, Rows
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats, Mask
from assay.config import Config
from assay.estimators.robust import centre_and_spread
from assay.exhibits import Note
from assay.metrics import ranking
from assay.problems.base import Outcome, Problem, blends
from assay.problems.outliers import figures
from assay.problems.outliers.model import Calibrated, OutlierModel, Panel, blended
from assay.problems.outliers.planting import REAL, Planted
from assay.problems.outliers.reasons import Reasons
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.job import Paced, SampleJob, over_rows, paced
from assay.problems.unlabelled.table import Unlabelled
from assay.search.budget import Budget
from assay.search.trials import Entry, Ingredient, Trial, UnitResult, ranked
from assay.search.workers import Workers

SAMPLE = 5000
NEVER_FLAGGED, ALWAYS_FLAGGED = 4.0, 20.0
"""In robust standard deviations above the median score."""
TAIL_LENGTHS = 5


@dataclass(frozen=True, eq=False)
class Tested(Paced):
    scores: Floats
    """Of the real and the planted rows, on the common scale."""


@dataclass(frozen=True, eq=False)
class OutlierWork:
    rows: Rows
    planted: Planted
    shape: Shape
    seed: int

    def run(
        self, algorithm: Detector, params: Params, unit: None, seconds: float | None
    ) -> UnitResult:
        real, planted = algorithm.view(self.rows), self.planted
        scorer = algorithm.fit(real, params, self.shape, self.seed)
        scores, pace = paced(scorer, real)
        tester = algorithm.fit(algorithm.view(planted.learned), params, self.shape, self.seed)
        tested = tester(algorithm.view(planted.rows))
        tested = Calibrated.of(algorithm, tester, tested[planted.kinds == REAL]).scale(tested)
        model = Calibrated.of(algorithm, scorer, scores)
        return UnitResult(planted.auc(tested), Tested(pace, tested), model)


class OutlierJob(SampleJob):
    tuned_trials = 8
    workload: OutlierWork
    algorithms: Mapping[str, Detector]

    def __init__(self, problem: Problem, config: Config, table: Unlabelled) -> None:
        super().__init__(problem, config, table)
        self.cells = cells = table.sample(SAMPLE)
        self.coordinates = Coordinates(table.layout, cells, config.standardise)
        x, self.encoding_pace = paced(self.coordinates, cells)
        rows, self.shape = Rows(x, cells.codes), table.shape(*x.shape)
        planted = Planted.among(cells, rows, self.coordinates, config.seed)
        self.workload = OutlierWork(rows, planted, self.shape, config.seed)
        self.notes = [*table.notes, *table.sampling(len(x))]
        asked = {name.lower() for name in config.algorithms} & set(self.algorithms)
        panel = asked or {name for name, detector in self.algorithms.items() if detector.panel}
        self._panel = panel if blends(config) else set()
        # The blend takes its members untuned: tuning would fit them to the planted rows.
        self.tunes = len(self._panel) < 2 or bool(config.trials)

    def shipped(self, trials: Sequence[Trial]) -> Sequence[Trial]:
        scored = sorted(ranked(trials, self.metric), key=lambda trial: -trial.number)
        first = {t.algorithm: t for t in scored if t.algorithm in self._panel}
        return (
            [first[name] for name in sorted(first)] if len(first) > 1 else super().shipped(trials)
        )

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        table, (members, notes) = self.table, self._members(trials, workers, budget)
        panel = Panel(self.coordinates, [trial.models()[0] for trial in members])
        scores = over_rows(panel, table.cells, workers)
        threshold = _threshold(scores, self.config.contamination)
        flagged = scores > threshold
        sampled = flagged[table.order[: len(self.cells)]]
        reasons = Reasons(table.layout, self.coordinates, self.cells[~sampled])
        model = OutlierModel(table, panel, threshold, reasons)
        frame = model.frame(scores, over_rows(reasons, table.cells[flagged], workers))
        described = model.beside(table.dataset.raw, frame)
        proxy = self.workload.planted.auc(blended([t.results[0].data.scores for t in members]))
        metrics = {self.metric.name: proxy, "share_flagged": float(flagged.mean())}
        if table.labels is not None:
            rarer = table.labels.value_counts(sort=False)[::-1].idxmin()
            metrics |= _against(table.labels, rarer, scores)
            notes.append(Note(f"The rows labelled {rarer!r}, the rarer, are the known outliers."))
        blend = len(members) > 1
        return Outcome(
            "blend" if blend else members[0].algorithm,
            model,
            [Ingredient(t.algorithm, t.params, 1 / len(members)) for t in members],
            f"all {len(scores):,} rows",
            metrics,
            entries=[Entry("blend", "scored", proxy) if blend else self._no_blend()],
            outputs={"outliers.csv": described},
            exhibits=[
                figures.histogram(scores, threshold),
                figures.projection(self.coordinates, self.cells, sampled),
                figures.strangest(described),
            ],
            notes=[_finding(flagged), *notes, _proxy_note(blend)],
        )

    def _members(
        self, trials: Sequence[Trial], workers: Workers, budget: Budget
    ) -> tuple[list[Trial], list[Note]]:
        """The blend, less its slowest members if they could not score every row in time."""
        members = list(self.fixed or self.shipped(trials))
        if len(members) == 1:
            best, notes = self.winner(trials, workers, budget)
            return [best], notes
        notes = []
        while len(members) > 1 and not self.affordable(members, workers, budget):
            slowest = max(members, key=lambda trial: trial.results[0].data.pace)
            members.remove(slowest)
            text = f"{slowest.algorithm} is not in the blend, for lack of time. Raise --budget."
            notes.append(Note(text, warning=True))
        return members, notes

    def _no_blend(self) -> Entry:
        why = "it needs two detectors" if blends(self.config) else "the config asks for one model"
        return Entry("blend", "declined", reason=why)


def _threshold(scores: Floats, share: float | None) -> float:
    """The score above which a row is flagged. Rows that tie at it are not."""
    if share:
        return float(np.sort(scores)[-1 - max(1, round(share * len(scores)))])
    # Scores have a long tail even among ordinary rows, so the fence follows how the tail begins.
    shoulder, tail = np.quantile(scores, [0.7, 0.85])
    centre, spread = centre_and_spread(scores[:, None])
    bounds = centre[0] + max(1, spread[0]) * np.array([NEVER_FLAGGED, ALWAYS_FLAGGED])
    return float(np.clip(tail + TAIL_LENGTHS * (tail - shoulder), *bounds))


def _against(labels: pd.Series, rarer: str, scores: Floats) -> dict[str, float]:
    known = labels.notna().to_numpy()
    actual, scores = (labels == rarer).to_numpy()[known], scores[known]
    weights = np.ones((1, len(scores)))
    return {
        "auc": float(ranking.auc(actual, scores, weights)[0]),
        "average_precision": float(average_precision_score(actual, scores)),
        "lift": float(ranking.lift(actual, scores, weights)[0]),
    }


def _finding(flagged: Mask) -> Note:
    text = f"{flagged.sum():,} of {len(flagged):,} rows ({flagged.mean():.1%}) stand out."
    return Note(text if flagged.any() else "No row stands out from the rest.", finding=True)


def _proxy_note(blend: bool) -> Note:
    text = (
        "There is no ground truth to choose by, so planted_auc is a proxy: how well a detector "
        "finds artificial outliers, which need not be like the real ones."
    )
    return Note(text + " So the blend ships, even if one detector scores higher." * blend)
