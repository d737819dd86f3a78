"""Choosing the winner from out-of-fold predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assay.algorithms.tables.base import Learner
from assay.arrays import Floats
from assay.problems.tables.target import Observed, Target
from assay.search.blend import contender_weights, lean_weights
from assay.search.trials import Metric, Trial

BEST_OF_A_FAMILY = 4
LEADERS = 22
OTHER_FAMILIES = 10
LEAST_GAIN, LEAST_IF_SLOW = 0.0002, 0.0006
"""The share of a blend's loss that a member has to save."""
SMALL_SAMPLE = 150
ROWS_TO_FIT_WEIGHTS = 2000
"""On fewer, greedy weights overfit, and are shrunk towards a plain mean of the contenders."""


@dataclass(frozen=True, eq=False)
class Selection:
    weights: Mapping[Trial, float]
    """The winner."""
    score: float
    blend_score: float | None
    """None if no blend was tried."""

    @property
    def name(self) -> str:
        return "blend" if self.blended else next(iter(self.weights)).algorithm

    @property
    def blended(self) -> bool:
        return len(self.weights) > 1

    def mix(self, predicted: Mapping[Trial, Floats]) -> Floats:
        mixed = sum(
            weight * predicted[trial].astype(float) for trial, weight in self.weights.items()
        )
        return np.asarray(mixed)


@dataclass(frozen=True, eq=False)
class Selector:
    target: Target
    metric: Metric
    algorithms: Mapping[str, Learner]
    may_blend: bool

    def shortlist(self, ranked: Sequence[Trial]) -> list[Trial]:
        """The leaders, a few of a family at most, and the best of other families.

        A filtered trial stays only if it is its family's best.
        """
        seen: Counter[str] = Counter()
        chosen = []
        for trial in ranked:
            if not (trial.params.get("outlier_filter") and seen[trial.algorithm]):
                seen[trial.algorithm] += 1
                chosen.append((seen[trial.algorithm], trial))
        kept = [(place, trial) for place, trial in chosen if place <= BEST_OF_A_FAMILY]
        others = [trial for place, trial in kept[LEADERS:] if place == 1]
        return [trial for _, trial in kept[:LEADERS]] + others[:OTHER_FAMILIES]

    def select(self, predictions: Mapping[Trial, Floats], truth: Observed) -> Selection:
        scores = {t: self.target.search_score(truth, p) for t, p in predictions.items()}
        order = sorted(scores, key=lambda t: (self._loss(scores[t]), t.number))
        best = order[0]
        rivals = [trial for trial in order if not self.algorithms[trial.algorithm].baseline]
        if not self.may_blend or len({trial.algorithm for trial in rivals}) < 2:
            return Selection({best: 1.0}, scores[best], None)
        mixable, loss = self.target.blending(truth, [predictions[trial] for trial in rivals])
        slow = [self.algorithms[trial.algorithm].slow for trial in rivals]
        options = [lean_weights(mixable, loss, np.where(slow, LEAST_IF_SLOW, LEAST_GAIN))]
        if len(truth.y) < ROWS_TO_FIT_WEIGHTS:
            plain = contender_weights(loss(mixable), [trial.algorithm for trial in rivals])
            options.insert(0, (options[0] + plain) / 2)
        # On so few rows a blend's lead is mostly its own overfitting.
        margin = 0.1 * abs(scores[best]) if len(truth.y) < SMALL_SAMPLE else 0
        for shares in options:
            weights = {t: float(share) for t, share in zip(rivals, shares, strict=True) if share}
            blend = self.weighed(weights, predictions, truth)
            if blend.blended and self._loss(blend.score) + margin < self._loss(scores[best]):
                return blend
        return Selection({best: 1.0}, scores[best], blend.score)

    def weighed(
        self, weights: Mapping[Trial, float], predictions: Mapping[Trial, Floats], truth: Observed
    ) -> Selection:
        score = self.target.search_score(truth, Selection(weights, 0, None).mix(predictions))
        return Selection(weights, score, score if len(weights) > 1 else None)

    def _loss(self, score: float) -> float:
        return self.metric.loss(score) if np.isfinite(score) else np.inf
