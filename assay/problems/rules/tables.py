"""The tables of itemsets and rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints, Mask
from assay.estimators.bitsets import count_sets
from assay.problems.rules.baskets import Baskets
from assay.problems.rules.lattice import Rules
from assay.problems.rules.thresholds import Mined

JOIN = " + "


@dataclass(frozen=True, eq=False)
class Counts:
    """The baskets that hold each rule's two sides, and both."""

    antecedent: Floats
    consequent: Floats
    both: Floats
    baskets: float

    @classmethod
    def of(cls, counts: Ints, rules: Rules) -> "Counts":
        held = counts.astype(float)
        sides = rules.antecedent, rules.consequent, rules.union
        return cls(held.take(sides[0]), held.take(sides[1]), held.take(sides[2]), held[0])

    def negated(self) -> "Counts":
        """Those of `A → not B`."""
        absent, alone = self.baskets - self.consequent, self.antecedent - self.both
        return Counts(self.antecedent, absent, alone, self.baskets)

    @property
    def confidence(self) -> Floats:
        return self.both / np.maximum(self.antecedent, 1)

    @property
    def lift(self) -> Floats:
        return self.both * self.baskets / (self.antecedent * self.consequent)

    @property
    def excess(self) -> Floats:
        """Positive where lift is over 1. Products of counts are exact, unlike shares."""
        return self.both * self.baskets - self.antecedent * self.consequent

    def reach(self, support: float, confidence: float) -> Mask:
        return (self.both / max(self.baskets, 1) >= support) & (self.confidence >= confidence)


class Tables:
    def __init__(self, baskets: Baskets, mined: Mined, half: Ints) -> None:
        self._baskets, self._mined, self._half = baskets, mined, half

    @cached_property
    def names(self) -> Array:
        """Each itemset's items in alphabetical order."""
        names, items = [""], self._baskets.items
        if levels := self._mined.lattice.levels:
            frequent = levels[0].items[:, 0]
            ordered = frequent[np.argsort(items[frequent], kind="stable")]
            place = np.empty(len(items), int)
            place[ordered] = np.arange(len(ordered))
            for level in levels:
                columns = items[ordered][np.sort(place[level.items]).T].tolist()
                names += map(JOIN.join, zip(*columns, strict=True))
        return np.array(names, object)

    def itemsets(self) -> pd.DataFrame:
        lattice = self._mined.lattice
        order = 1 + np.argsort(-lattice.counts[1:], kind="stable")
        return pd.DataFrame(
            {
                "items": self.names[order],
                "count": lattice.counts[order],
                "support": lattice.counts[order] / lattice.baskets,
                "maximal": lattice.maximal()[order],
                "length": np.searchsorted(lattice.starts, order, side="right") - 1,
            }
        )

    def rules(self) -> pd.DataFrame:
        return self._table(self._mined.rules, self.names, lambda counts: counts)

    def negative_rules(self, wanted: Mask | None) -> pd.DataFrame:
        """`A → not B` for each rule whose lift is under 1, and for such pairs of items."""
        lattice, rules, limits = self._mined.lattice, self._mined.rules, self._mined.thresholds
        # A pair that seldom meets is too weak for a rule, and so makes the strongest negative one.
        pairs = lattice.rules(0, wanted, 2 * len(lattice), longest=2)
        counts = Counts.of(lattice.counts, pairs)
        weak = counts.confidence < limits.confidence
        pairs = pairs[weak & counts.negated().reach(limits.support, limits.confidence)]
        both = zip(vars(rules).values(), vars(pairs).values(), strict=True)
        rules = Rules(*map(np.concatenate, both))
        rules = rules[Counts.of(lattice.counts, rules).excess < 0]
        negated = "not " + self.names
        longer = slice(lattice.starts[min(2, len(lattice.starts) - 1)], None)
        negated[longer] = "not (" + self.names[longer] + ")"
        return self._table(rules, negated, Counts.negated).drop(columns="redundant")

    def recurs(self, rules: Rules, turn: Callable[[Counts], Counts] = lambda same: same) -> Mask:
        """Whether each half of the baskets, mined apart, has the rule, leaning the same way."""
        limits, counts = self._mined.thresholds, self._mined.lattice.counts
        whole = Counts.of(counts, rules)
        lean, direct = np.sign(whole.excess), whole.confidence >= limits.confidence
        recurs = np.ones(len(rules), bool)
        for held in self._half, counts - self._half:
            half = Counts.of(held, rules)
            # A negative rule has the thresholds of whichever form of it was mined.
            found = half.reach(limits.support, limits.confidence)
            if not direct.all():
                found = np.where(direct, found, turn(half).reach(limits.support, limits.confidence))
            recurs &= found & (np.sign(half.excess) == lean)
        return recurs

    def _table(
        self, rules: Rules, consequents: Array, turn: Callable[[Counts], Counts]
    ) -> pd.DataFrame:
        """The rules that recur and are not redundant come first, each group by falling lift."""
        held, recurs = self._mined.lattice.counts, self.recurs(rules, turn)
        doubts = ~recurs + 2 * (rules.redundant & (consequents is self.names))
        lift = turn(Counts.of(held, rules)).lift
        order = np.argsort(doubts - lift / (1 + lift.max(initial=0)), kind="stable")
        rules = rules[order]
        counts = turn(Counts.of(held, rules))
        total, confidence = counts.baskets, counts.confidence
        conviction = np.full(len(rules), np.inf)
        np.divide(1 - counts.consequent / total, 1 - confidence, conviction, where=confidence < 1)
        columns = {
            "antecedent": self.names.take(rules.antecedent),
            "consequent": consequents.take(rules.consequent),
            "support": counts.both / total,
            "confidence": confidence,
            "lift": lift[order],
            "leverage": counts.excess / total**2,
            "conviction": conviction,
            "count": counts.both.astype(int),
            "recurs": recurs[order],
            "redundant": rules.redundant,
        }
        return pd.DataFrame(columns, copy=False)


def half_counts(baskets: Baskets, mined: Mined, seed: int) -> Ints:
    """Each itemset's count in a random half of the baskets."""
    levels = mined.lattice.levels
    half = baskets.matrix[np.random.default_rng(seed).permutation(len(baskets)) % 2 == 0]
    singles = np.bincount(half.indices, minlength=half.shape[1])
    counts: list[Ints] = [singles[level.items[:, 0]] for level in levels[:1]]
    counts += [count_sets(half, level.items) for level in levels[1:]]
    return np.concatenate([[half.shape[0]], *counts])
