"""Baskets prepared for mining, and what is made of the rules."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.rules.base import Miner, Shape
from assay.arrays import Mask
from assay.config import Config
from assay.errors import UsageError
from assay.exhibits import Note
from assay.problems.base import Job, Outcome
from assay.problems.rules.baskets import Baskets
from assay.problems.rules.figures import exhibits, findings
from assay.problems.rules.layouts import Layout
from assay.problems.rules.model import Suggester
from assay.problems.rules.tables import Counts, Tables, half_counts
from assay.problems.rules.thresholds import Mine, Mined
from assay.search.budget import Budget
from assay.search.trials import Ingredient, Metric, Trial, UnitResult, ranked
from assay.search.workers import Workers

CONCLUDING_SECONDS, SECONDS_PER_RULE = 0.5, 1e-5


@dataclass(frozen=True, eq=False)
class RuleWork:
    baskets: Baskets
    config: Config
    wanted: Mask | None

    def run(self, algorithm: Miner, params: Params, unit: Any, seconds: float | None) -> UnitResult:
        deadline = time.monotonic() + (seconds or np.inf)
        try:
            mined = Mine(self.baskets, algorithm, self.config, self.wanted, deadline).run()
        except UsageError as refusal:
            # Raised here it would be a failed trial, though it is the settings that must change.
            return UnitResult(0, model=refusal)
        half = half_counts(self.baskets, mined, self.config.seed)
        return UnitResult(len(mined.rules), model=(mined, half))


@dataclass(eq=False)
class RuleJob(Job):
    work: RuleWork
    layout: Layout
    metric: Metric
    algorithms: Mapping[str, Any]
    excluded: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[Note] = ()

    def __post_init__(self) -> None:
        asked = set(map(str.lower, self.work.config.algorithms)) - {"interpretable"}
        self.workload, self.shape, self.tunes = self.work, Shape(bool(asked)), False

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        rules = max((trial.score or 0 for trial in trials), default=0)
        return CONCLUDING_SECONDS + SECONDS_PER_RULE * rules

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        best, baskets, config = ranked(trials, self.metric)[0], self.work.baskets, self.work.config
        (result,) = best.models()
        if isinstance(result, UsageError):
            raise result
        mined, half = result
        tables, limits = Tables(baskets, mined, half), mined.thresholds
        rules, itemsets = tables.rules(), tables.itemsets()
        negative = tables.negative_rules(self.work.wanted)
        used = {"min_support": limits.support, "min_confidence": limits.confidence}
        metrics = {
            "rules": len(rules),
            "recurring_rules": rules["recurs"].sum(),
            "redundant_rules": rules["redundant"].sum(),
            "negative_rules": len(negative),
            "itemsets": len(itemsets),
            "maximal_itemsets": itemsets["maximal"].sum(),
            "median_lift": rules["lift"].median() if len(rules) else np.nan,
        }
        return Outcome(
            best=best.algorithm,
            model=self._model(mined, tables),
            recipe=[Ingredient(best.algorithm, used | {"max_items": limits.longest})],
            basis=f"{len(baskets):,} baskets of {len(baskets.items):,} different items",
            metrics=metrics | used,
            exhibits=exhibits(rules, negative, itemsets),
            notes=findings(rules, limits, config),
        )

    def _model(self, mined: Mined, tables: Tables) -> Suggester:
        """It keeps the rules that could give a suggestion: one consequent, with lift over 1."""
        lattice, rules, items = mined.lattice, mined.rules, self.work.baskets.items
        single = rules.consequent < lattice.starts[:3][-1]
        rules = rules[single & ~rules.redundant & (Counts.of(lattice.counts, rules).excess > 0)]
        counts = Counts.of(lattice.counts, rules)
        shown = pd.DataFrame(
            {
                "suggestion": tables.names[rules.consequent],
                "confidence": counts.confidence,
                "lift": counts.lift,
                "because": tables.names[rules.antecedent],
                "recurs": tables.recurs(rules),
            }
        )
        order = np.lexsort((-counts.lift, -counts.confidence))
        fixed = items[:0] if self.work.wanted is None else items[self.work.wanted]
        return Suggester(
            self.layout,
            items,
            shown.iloc[order],
            lattice.members(rules.antecedent[order]),
            lattice.members(rules.consequent[order])[:, 0],
            self.work.config.suggestions,
            frozenset(map(self.layout.owner, fixed)),
        )
