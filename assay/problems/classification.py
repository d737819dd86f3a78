"""Predicting a class."""

from dataclasses import replace

import pandas as pd

from assay.config import Config
from assay.config.scorecard import ScorecardSettings
from assay.config.tables import ClassSettings, TableSettings
from assay.data.dataset import Dataset
from assay.data.schema import Column
from assay.errors import DataError, UsageError, some, suggest
from assay.exhibits import Note
from assay.limits import MOST_CLASSES
from assay.problems.tables.classes import Classes
from assay.problems.tables.problem import TableProblem, holds_classes
from assay.problems.tables.splitting import FEWEST_TO_HOLD_OUT
from assay.problems.tables.target import Target
from assay.search.trials import Metric

HIGHER = ("auc", "gini", "kappa", "weighted_kappa", "accuracy", "f1", "lift")


class Classification(TableProblem):
    name = "classification"
    metrics = (
        Metric("log_loss"),
        *(Metric(m, True) for m in HIGHER),
        Metric("mae"),
        Metric("rmse"),
    )
    headline = ("auc", "accuracy", "kappa", "lift", "cost")
    settings = (TableSettings, ClassSettings, ScorecardSettings)

    def claims(self, config: Config, dataset: Dataset) -> str | None:
        reason = config.target and not config.horizon and holds_classes(config, dataset)
        return f"because {reason}" if reason else None

    def target_column(self, found: Column) -> Column:
        return found if found.role == "category" else replace(found, role="category", levels=())

    def target(self, config: Config, labels: pd.Series) -> tuple[Target, list[Note]]:
        name, counts = str(labels.name), labels.astype(object).value_counts().sort_index()
        if len(counts) > min(MOST_CLASSES, max(2, len(labels) * 0.6)):
            raise DataError(
                f"The target {name!r} has {len(counts):,} classes in {len(labels):,} rows. "
                f"There can be {MOST_CLASSES:,}, and most must recur. "
                "For numbers, use --problem regression."
            )
        metric = self.metric(config).name
        if metric == "weighted_kappa" and not config.classes:
            raise UsageError("weighted_kappa needs `classes`, from the lowest to the highest.")
        if len(counts) > 2 and (config.positive or config.threshold or config.costs):
            raise UsageError(f"positive, threshold and costs need two classes; {name!r} has more.")
        if config.threshold and config.costs:
            raise UsageError("`costs` sets the threshold, so remove it or `threshold`.")
        notes = []
        if len(rare := counts[counts < FEWEST_TO_HOLD_OUT]):
            text = f"Too few rows to learn or score these classes reliably: {some(rare.index)}."
            notes.append(Note(text, warning=True))
        target = Classes(
            name,
            metric,
            self.custom_metric(config),
            _order(config, counts),
            ordered=bool(config.classes),
            costs=config.costs,
            threshold=config.costs.threshold if config.costs else config.threshold,
        )
        return target, notes


def _order(config: Config, counts: pd.Series) -> tuple[str, ...]:
    """The classes as the config orders them, or sorted; of two, the positive comes last."""
    labels = list(counts.index)
    if config.classes:
        ordered = [_label(label, labels) or label for label in config.classes]
        if missing := set(labels) - set(ordered):
            raise UsageError(f"`classes` lacks {some(sorted(missing))}, which the target holds.")
        labels = list(dict.fromkeys(ordered))
    elif (numbers := pd.to_numeric(pd.Series(labels), errors="coerce")).notna().all():
        labels = [labels[at] for at in numbers.argsort(kind="stable")]
    if len(labels) > 2:
        return tuple(labels)
    positive = (
        _label(config.positive, labels) if config.positive else min(labels[::-1], key=counts.get)
    )
    if positive is None:
        raise UsageError(
            f"positive is {config.positive!r}. {suggest(str(config.positive), labels)}"
        )
    return tuple(sorted(labels, key=lambda label: label == positive))


def _label(typed: str, labels: list[str]) -> str | None:
    same = [label for label in labels if label.casefold() == typed.casefold()]
    return typed if typed in labels else next(iter(same), None)


PROBLEM = Classification()
