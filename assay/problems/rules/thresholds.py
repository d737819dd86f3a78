"""Mining at the user's thresholds, or at ones that give a useful number of rules."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assay.algorithms.rules.base import Miner
from assay.arrays import Mask
from assay.config.rules import RuleSettings
from assay.errors import UsageError
from assay.estimators.itemsets import TooMany
from assay.problems.rules.baskets import Baskets, least_count
from assay.problems.rules.lattice import Lattice, Rules

SUPPORTS = (
    *(1.0, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1),
    *(float(f"{digit}e-{power}") for power in range(2, 10) for digit in (7, 5, 3, 2, 1)),
)
CONFIDENCES = (0.5, 0.25, 0.1)
ENOUGH, TOO_FEW, PLENTY = 100, 10, 50_000
"""Open thresholds fall until `ENOUGH` rules are telling, but never give more than `PLENTY`."""
TELLING_LIFT = 1.1


@dataclass(frozen=True)
class Thresholds:
    support: float
    confidence: float
    longest: int | None


@dataclass(frozen=True, eq=False)
class Mined:
    thresholds: Thresholds
    lattice: Lattice
    rules: Rules

    @cached_property
    def telling(self) -> Rules:
        """The rules that have some lift and are not redundant."""
        rules, shares = self.rules, self.lattice.counts / self.lattice.baskets
        lift = shares[rules.union] / shares[rules.antecedent] / shares[rules.consequent]
        return rules[(lift >= TELLING_LIFT) & ~rules.redundant]


@dataclass(frozen=True, eq=False)
class Mine:
    baskets: Baskets
    miner: Miner
    settings: RuleSettings
    wanted: Mask | None = None
    """The items that may be consequents."""
    deadline: float = np.inf

    def run(self) -> Mined:
        settings = self.settings
        confidence = CONFIDENCES[0] if settings.min_confidence is None else settings.min_confidence
        asked = Thresholds(settings.min_support or 0, confidence, settings.max_items)
        try:
            mined = self._at(asked, settings.max_rules) if asked.support else self._open(asked)
        except TooMany:
            raise UsageError(self._refusal(asked)) from None
        for lower in CONFIDENCES[1:] if settings.min_confidence is None else ():
            if len(mined.telling) >= TOO_FEW or len(mined.rules) >= ENOUGH:
                break
            try:
                rules = mined.lattice.rules(lower, self.wanted, min(PLENTY, settings.max_rules))
            except TooMany:
                break
            if len(rules) > len(mined.rules):
                mined = Mined(replace(mined.thresholds, confidence=lower), mined.lattice, rules)
        return mined

    def _at(self, thresholds: Thresholds, most: int) -> Mined:
        fewest = least_count(thresholds.support, len(self.baskets))
        levels = self.miner.mine(self.baskets.matrix, fewest, thresholds.longest, most)
        lattice = Lattice(levels, len(self.baskets))
        return Mined(thresholds, lattice, lattice.rules(thresholds.confidence, self.wanted, most))

    def _descent(self, asked: Thresholds, fewest: int, most: int) -> Iterator[Mined]:
        """The results at ever lower round supports. It raises `TooMany` where they stop fitting."""
        counts = {least_count(support, len(self.baskets)): support for support in SUPPORTS[::-1]}
        for count in sorted((count for count in counts if count >= fewest), reverse=True):
            started = time.monotonic()
            yield self._at(replace(asked, support=counts[count]), most)
            if time.monotonic() + 4 * (time.monotonic() - started) > self.deadline:
                return

    def _open(self, asked: Thresholds) -> Mined:
        # An itemset in fewer baskets than this says nothing, however few the baskets are.
        fewest = min(len(self.baskets), int(np.clip(len(self.baskets) // 20, 2, 10)))
        found = []
        # Items that always go together make rules by the million, unless itemsets are kept short.
        for longest in [asked.longest] if asked.longest else [None, 3, 2]:
            most, mined = min(PLENTY, self.settings.max_rules), None
            try:
                for mined in self._descent(replace(asked, longest=longest), fewest, most):
                    if self._is_enough(mined.telling):
                        break
            except TooMany:
                if mined is None or len(mined.telling) < TOO_FEW:
                    found += [mined] if mined else []
                    continue
            assert mined
            found.append(mined)
            break
        if not found:
            raise TooMany
        return max(found, key=lambda mined: (len(mined.telling), bool(mined.rules)))

    def _is_enough(self, telling: Rules) -> bool:
        """Of a few fixed consequents each needs a rule: the rarest often matters most."""
        wanted = 0 if self.wanted is None else np.count_nonzero(self.wanted)
        served = wanted > TOO_FEW or len(np.unique(telling.consequent)) >= wanted
        return bool(served) and len(telling) >= ENOUGH

    def _refusal(self, asked: Thresholds) -> str:
        most, fits = self.settings.max_rules, None
        fewest = least_count(asked.support, len(self.baskets)) + 1
        try:
            for mined in self._descent(asked, fewest, most):
                fits = mined
        except TooMany:
            pass
        cause = f"min_support={asked.support:g}" if asked.support else "Every support"
        remedy = (
            f"--set min_support={fits.thresholds.support:g} fits, with {len(fits.rules):,} rules. "
            "Or keep itemsets short with --set max_items=3, or raise max_rules."
            if fits
            else "Keep itemsets short with --set max_items=2, or raise max_rules."
        )
        return f"{cause} gives too many itemsets or rules: max_rules is {most:,}. {remedy}"
