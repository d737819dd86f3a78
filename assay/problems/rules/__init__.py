"""Association rules: which items go together in baskets."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Array, Mask
from assay.config import Config
from assay.config.rules import RuleSettings
from assay.data.dataset import Dataset
from assay.errors import DataError, UsageError, suggest
from assay.exhibits import Note
from assay.problems.base import Check, Job, Problem
from assay.problems.rules import reading
from assay.problems.rules.job import RuleJob, RuleWork
from assay.problems.rules.layouts import Layout
from assay.search.trials import Metric


class AssociationRules(Problem):
    name = catalogue = "rules"
    answer = "suggestion"
    metrics = (Metric("rules", True),)
    headline = ("recurring_rules", "itemsets", "median_lift")
    settings = (RuleSettings,)

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        return "because `item` is set" if config.item else None

    def load(self, config: Config) -> Dataset:
        return reading.load(config)

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        failure = "The data holds no baskets."
        checks = [Check("expect_table_row_count_to_be_between", {"min_value": 1}, failure)]
        if config.item and len(dataset.frame):
            name = dataset.column(config.item, "item").name
            filled = {"column": name, "mostly": 0.5 / len(dataset.frame)}
            failure = f"The column of items, {name!r}, is empty."
            checks.append(Check("expect_column_values_to_not_be_null", filled, failure))
        return checks

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        read = reading.choose_layout(config, dataset)
        baskets, nameless = read.baskets(dataset)
        told = "" if config.basket_layout or config.item else f" {reading.OTHERWISE}"
        notes = [Note(f"The baskets were read as {read.how}.{told}")]
        if np.diff(baskets.matrix.indptr).max(initial=0) < 2:
            raise DataError(f"No basket holds two items, so there are no rules. {notes[0].text}")
        if nameless:
            notes.append(Note(f"{nameless:,} rows name no basket and were left out.", True))
        if name := reading.likely_id(dataset, read.layout):
            text = f"Each row was taken as a basket. If {name!r} names the baskets, use --id "
            notes.append(Note(f"{text}with it, and --set item=COLUMN.", True))
        work = RuleWork(baskets, config, _consequents(config, baskets.items, read.layout))
        algorithms = self.algorithms(config)
        return RuleJob(work, read.layout, self.metric(config), algorithms, read.excluded, notes)


def _consequents(config: Config, items: Array, layout: Layout) -> Mask | None:
    """The items that `consequent` and `--target` name, by themselves or by their column."""
    asked = [*config.consequent, *filter(None, [config.target])]
    if not asked:
        return None
    names = np.array([items, [layout.owner(item) or item for item in items]], object)
    folded = np.vectorize(str.casefold, otypes=[object])(names)
    wanted = np.zeros(len(items), bool)
    for name in asked:
        found = names == name if (names == name).any() else folded == name.casefold()
        if not found.any():
            raise UsageError(f"consequent: there is no item {name!r}. {suggest(name, names.flat)}")
        wanted |= found.any(axis=0)
    return wanted


PROBLEM = AssociationRules()
