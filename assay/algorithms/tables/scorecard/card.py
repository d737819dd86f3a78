"""A fitted scorecard in the user's names and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.algorithms.tables.base import Training
from assay.arrays import Array, Floats
from assay.data.cells import Feature
from assay.errors import some
from assay.estimators.coarse_classes import CoarseClasses
from assay.estimators.scorecard import Scorecard
from assay.exhibits import Bars, Exhibit, Figure, Table

CUT_OFFS, MOST_BARS, MOST_LEVELS_NAMED = 20, 20, 4
BASE = "(base points)"


@dataclass(frozen=True, eq=False)
class Card:
    scorecard: Scorecard
    used: Sequence[int]
    """The columns of the matrix that it reads."""
    features: Sequence[Feature]
    reasons: int

    def predict_proba(self, x: Floats) -> Floats:
        return self.scorecard.predict_proba(x[:, self.used])

    def details(self, x: Floats) -> pd.DataFrame:
        """Each row's score, and the bins in which it fell furthest short of the best."""
        names = [f"reason_{number + 1}" for number in range(self.reasons)]
        if not len(x):
            return pd.DataFrame(columns=["score", *names])
        card, x = self.scorecard, x[:, self.used]
        places = card.places(x)
        lost = np.array([own.max() - own[at] for own, at in zip(card.points_, places, strict=True)])
        texts = [self._reasons(at) for at in range(len(self.used))]
        starts, every = np.cumsum([0, *map(len, texts)]), np.concatenate(texts)
        columns, rows = dict.fromkeys(names, np.full(len(x), None)), np.arange(len(x))
        for name, worst in zip(names, np.argsort(-lost, axis=0, kind="stable"), strict=False):
            text = every[starts[worst] + places[worst, rows]]
            columns[name] = np.where(lost[worst, rows] > 0, text, np.array(None))
        return pd.DataFrame({"score": card.scores(x), **columns})

    def exhibits(self, data: Training) -> list[Exhibit]:
        card, x = self.scorecard, data.x[:, self.used]
        weights = np.ones(len(x)) if data.weights is None else data.weights
        information = np.array([own.information for own in card.characteristics_])
        order = np.argsort(-information, kind="stable")
        tables = [
            self._table(at, x[:, at], data.y, weights) for at in order if card.points_[at].any()
        ]
        base = pd.DataFrame({"characteristic": [BASE], "bin": "all", "points": card.base_points_})
        points = pd.concat([base, *tables], ignore_index=True)
        scale = (
            f"Add the base points and one row of each characteristic; other inputs earn none. "
            f"At {card.base_score:g} the odds of {data.labels[0]!r} against {data.labels[1]!r} "
            f"are {card.base_odds:g} to 1, and they double every {card.points_to_double_odds:g} "
            "points."
        )
        bars = Bars(
            [self.features[at].name for at in order[:MOST_BARS]], information[order][:MOST_BARS]
        )
        cut_offs = self._cut_offs(card.scores(x), data.y, weights)
        accepting = (
            f"Accepting every score from the cut-off up, where {data.labels[1]!r} is bad. These "
            "are the rows that the card learned from, so new ones may do a little worse."
        )
        strength = "How well each input separates the classes alone. Under 0.02 is next to nothing."
        return [
            Table("Points", points, scale, "explanation", "scorecard.csv"),
            Table("Cut-offs in points", cut_offs, accepting, "explanation", "score_cutoffs.csv"),
            Figure("Information value", "information value", "", [bars], strength, "explanation"),
        ]

    def _table(self, at: int, x: Floats, bad: Array, weights: Floats) -> pd.DataFrame:
        """A row for each bin of a number, or for each level of a category."""
        own, feature = self.scorecard.characteristics_[at], self.features[at]
        bins, labels = own.bins, _labels(own.bins, feature)
        if feature.levels:
            order = np.argsort(-own.evidence[bins.places], kind="stable")
            places = np.r_[bins.places[order], len(bins) - 1]
            labels = [*(feature.levels[int(code)] for code in bins.values[order]), labels[-1]]
            found = CoarseClasses(None, bins.values, np.argsort(order))(x)
        else:
            places, found = np.arange(len(bins)), bins(x)
        totals, bads = (np.bincount(found, w, len(places)) for w in (weights, bad * weights))
        return pd.DataFrame(
            {
                "characteristic": feature.name,
                "bin": labels,
                "points": self.scorecard.points_[at][places],
                "rows": pd.array(np.bincount(found, minlength=len(places)), "Int64"),
                "bad_rate": bads / np.where(totals > 0, totals, np.nan),
                "weight_of_evidence": own.evidence[places] + 0.0,
            }
        )

    def _reasons(self, at: int) -> Array:
        feature = self.features[at]
        labels = _labels(self.scorecard.characteristics_[at].bins, feature)
        return np.array([f"{feature.name}: {label}" for label in labels], object)

    def _cut_offs(self, scores: Array, bad: Array, weights: Floats) -> pd.DataFrame:
        shares = np.arange(CUT_OFFS) / CUT_OFFS
        cuts = np.unique(np.quantile(scores, shares, weights=weights, method="inverted_cdf"))[::-1]
        accepted = np.array([(scores >= cut) @ weights for cut in cuts])
        bads = np.array([(scores >= cut) @ (weights * bad) for cut in cuts])
        return pd.DataFrame(
            {
                "cut_off": cuts,
                "acceptance_rate": accepted / weights.sum(),
                "bad_rate": bads / accepted,
                "bad_chance_at_cut_off": self.scorecard.bad_chance(cuts),
            }
        )


def _labels(bins: CoarseClasses, feature: Feature) -> list[str]:
    if bins.cuts is None:
        codes = (bins.values[bins.places == place] for place in range(len(bins) - 1))
        groups = ([feature.levels[int(code)] for code in own] for own in codes)
        named = [g[0] if len(g) == 1 else f"one of {some(g, MOST_LEVELS_NAMED)}" for g in groups]
        return [*named, "(missing or other)"]
    marks = [_exact(cut) for cut in bins.cuts]
    inner = [f"{low} to under {high}" for low, high in pairwise(marks)]
    ranges = [f"under {marks[0]}", *inner, f"{marks[-1]} or more"] if marks else ["any number"]
    return [*ranges, *(f"code {_exact(code)}" for code in bins.values), "(missing)"]


def _exact(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")
