"""A scorecard's bins: the merger of fine classes that fits best, by dynamic programming."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import xlogy

from assay.arrays import Array, Floats, Ints

Trend: TypeAlias = Literal["rising", "falling", "either"]

FINE_CLASSES = 40
TURN_COST = 3.0
"""How much more a bin costs where risk may go up and down than along a trend."""


@dataclass(frozen=True)
class Terms:
    """What the user asks of one characteristic."""

    categorical: bool = False
    cuts: Sequence[float] | None = None
    groups: Sequence[Sequence[int]] | None = None
    """Codes that share a bin. Those in none share one more."""
    special: Sequence[float] = ()
    trend: Trend | None = None


@dataclass(frozen=True, eq=False)
class CoarseClasses:
    """Ranges, then values with a bin each or codes in groups, then a last bin for the rest."""

    cuts: Floats | None
    """Where each range but the first starts. Categories have no ranges."""
    values: Floats
    """In rising order."""
    places: Ints
    """The bin of each of the `values`."""

    @property
    def ranges(self) -> int:
        return 0 if self.cuts is None else len(self.cuts) + 1

    def __len__(self) -> int:
        return int(self.places.max(initial=self.ranges - 1)) + 2

    def __call__(self, x: Floats) -> Ints:
        found = np.full(len(x), len(self) - 1)
        if self.cuts is not None:
            found = np.where(np.isnan(x), found, np.searchsorted(self.cuts, x, side="right"))
        if len(self.values):
            at = np.minimum(np.searchsorted(self.values, x), len(self.values) - 1)
            found = np.where(self.values[at] == x, self.places[at], found)
        return found


def coarse_classes(
    x: Floats, bad: Floats, weights: Floats, terms: Terms, smallest: float, cost: float
) -> CoarseClasses:
    """Each bin weighs `smallest` or more. Each range adds `cost` or more to the log-likelihood."""
    special = np.unique(np.array(terms.special, float))
    plain = ~np.isnan(x) & ~np.isin(x, special)
    values, tie = np.unique(x[plain], return_inverse=True)
    sums = [np.bincount(tie, own[plain], len(values)) for own in (weights, bad * weights)]
    totals, bads = np.asarray(sums, float)
    if terms.categorical:
        return CoarseClasses(None, values, _grouped(values, bads, totals, terms, smallest))
    if terms.cuts is None:
        starts = _merged(bads, totals, smallest, cost, terms.trend)
        cuts = np.array([_roundest(values[at - 1], values[at]) for at in starts], float)
    else:
        cuts = np.unique(np.array(terms.cuts, float))
    return CoarseClasses(cuts, special, len(cuts) + 1 + np.arange(len(special)))


def _grouped(codes: Floats, bads: Floats, totals: Floats, terms: Terms, smallest: float) -> Ints:
    if terms.groups is not None:
        group = {code: at for at, members in enumerate(terms.groups) for code in members}
        asked = [group.get(int(code), len(terms.groups)) for code in codes]
        return np.unique(np.array(asked, int), return_inverse=True)[1]
    # A rare level's own rate is mostly luck, so levels are ordered by rates drawn to the mean.
    prior = min(smallest, 20)
    rates = (bads + prior * bads.sum() / max(totals.sum(), 1e-12)) / (totals + prior)
    order = np.argsort(rates, kind="stable")
    starts = _merged(bads[order], totals[order], smallest, 0, "rising")
    return np.searchsorted(starts, np.argsort(order), side="right")


def _merged(
    bads: Floats, totals: Floats, smallest: float, cost: float, trend: Trend | None
) -> Ints:
    """Where each bin but the first starts, among ordered values with these weights."""
    if len(totals) < 2:
        return np.empty(0, int)
    seen, seen_bad = np.r_[0, np.cumsum(totals)], np.r_[0, np.cumsum(bads)]
    edges = np.arange(len(seen))
    if len(totals) > FINE_CLASSES:
        after = np.searchsorted(seen, np.linspace(0, seen[-1], FINE_CLASSES + 1)[1:-1])
        # A value that fills several fine classes gets an edge on each side.
        heavy = np.flatnonzero(totals >= seen[-1] / FINE_CLASSES)
        edges = np.unique(np.r_[0, after, heavy, len(totals)])
    total = seen[edges] - seen[edges, None]
    bad = seen_bad[edges] - seen_bad[edges, None]
    rate = np.clip(bad / np.where(total > 0, total, 1), 1e-12, 1 - 1e-12)
    fit = xlogy(bad, rate) + xlogy(total - bad, 1 - rate)
    fit[total < min(smallest, seen[-1])] = -np.inf
    signs = {"rising": [1], "falling": [-1], "either": [1, -1], None: [1, -1, 0]}[trend]
    options = [_best_path(fit, sign * rate, cost + (0 if sign else TURN_COST)) for sign in signs]
    return edges[max(options, key=lambda option: option[0])[1]]


def _best_path(fit: Array, order: Array, cost: float) -> tuple[float, Ints]:
    """The best edges between the first and the last, along which `order` never falls."""
    count = len(fit)
    best, before = np.full((count, count), -np.inf), np.zeros((count, count), int)
    best[0] = fit[0]
    for edge in range(1, count - 1):
        allowed = order[:edge, edge, None] <= order[edge]
        reached = np.where(allowed, best[:edge, edge, None], -np.inf)
        best[edge], before[edge] = reached.max(axis=0) + fit[edge] - cost, reached.argmax(axis=0)
    path, stop, start = [], count - 1, int(best[:, -1].argmax())
    while start:
        path.append(start)
        start, stop = int(before[start, stop]), start
    return float(best[:, -1].max()), np.array(path[::-1], int)


def _roundest(below: float, value: float) -> float:
    """The number with the fewest digits that is over `below` and at most `value`."""
    if below < 0 <= value:
        return 0.0
    tries = (
        float(f"{at:.{digits}g}")
        for digits in range(1, 18)
        for at in (value, below / 2 + value / 2)
    )
    return next((cut for cut in tries if below < cut <= value), value)
