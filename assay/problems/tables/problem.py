"""From a table and a target to a job."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from assay.algorithms.tables.base import Learner
from assay.config import Config
from assay.data.cells import Layout
from assay.data.dataset import Dataset
from assay.data.inputs import choose_inputs, named
from assay.data.schema import Column
from assay.errors import DataError, some
from assay.exhibits import Exhibit, Note, Table
from assay.metrics.custom import CustomMetric, registered
from assay.problems.base import Check, Job, Problem
from assay.problems.series.diagnostics import diagnose_target
from assay.problems.tables.job import TableJob
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.sample import Keys, draw_sample
from assay.problems.tables.screening import dependence, screen
from assay.problems.tables.splitting import split_sample
from assay.problems.tables.target import Observed, Target
from assay.search.trials import Metric

FEWEST_ROWS = 10
MOST_WHOLE_CLASSES = 10


class TableProblem(Problem):
    catalogue = "tables"
    answer = "prediction"
    combines = True

    @abstractmethod
    def target_column(self, found: Column) -> Column:
        """How the target's cells are parsed, whatever role was inferred."""

    @abstractmethod
    def target(self, config: Config, labels: pd.Series) -> tuple[Target, list[Note]]: ...

    def metric(self, config: Config) -> Metric:
        own = self.custom_metric(config)
        return Metric(own.name, own.higher_is_better) if own else super().metric(config)

    def custom_metric(self, config: Config) -> CustomMetric | None:
        return registered.get((self.name, config.metric or ""))

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        keys = Keys.of(config, dataset)
        name, rows = keys.target.name, max(1, len(dataset.frame))
        checks = [
            Check(
                "expect_table_row_count_to_be_between",
                {"min_value": FEWEST_ROWS},
                f"The data has {len(dataset.frame)} rows, and a model needs {FEWEST_ROWS}.",
            ),
            Check(
                "expect_column_values_to_not_be_null",
                {"column": name, "mostly": min(1, (FEWEST_ROWS - 0.5) / rows)},
                f"The target {name!r} is filled in fewer than {FEWEST_ROWS} rows.",
            ),
            Check(
                "expect_column_unique_value_count_to_be_between",
                {"column": name, "min_value": 2},
                f"The target {name!r} never varies, so there is nothing to predict.",
            ),
        ]
        if keys.time:
            checks.append(has_role(keys.time, "--time", "date", "number"))
        if keys.weight:
            checks.append(has_role(keys.weight, "weight", "number"))
            failure = f"The weight {keys.weight.name!r} has negative values."
            bounds = {"column": keys.weight.name, "min_value": 0}
            checks.append(Check("expect_column_values_to_be_between", bounds, failure))
        return checks

    def prepare(self, config: Config, dataset: Dataset) -> Job:
        keys = Keys.of(config, dataset)
        inputs, excluded = choose_inputs(dataset, config, keys.reserved)
        if not inputs:
            left_out = "; ".join(f"{name!r}: {why}" for name, why in list(excluded.items())[:8])
            raise DataError(f"No column is left to predict from. {left_out}")
        learners = self.algorithms(config)
        for learner in learners.values():
            cast(Learner, learner).check(config, inputs)
        sample = draw_sample(config, dataset, keys, inputs, self.target_column(keys.target))
        if (usable := int((~sample.tested).sum())) < FEWEST_ROWS:
            why = " ".join(note.text for note in sample.notes)
            raise DataError(
                f"Only {usable} rows can be used, and a model needs {FEWEST_ROWS}. {why}"
            )
        if sample.labels[~sample.tested].nunique() < 2:
            raise DataError(f"The target {keys.target.name!r} never varies in the usable rows.")
        target, notes = self.target(config, sample.labels)
        y, classes = target.encode(sample.labels), bool(target.labels)
        if classes and (cells := _saved_labels(config.data, keys.target.name)) is not None:
            parsed = self.target_column(keys.target).parse(cells)
            target = target.typed_like(cells, target.encode(parsed))
        split = split_sample(sample, y if classes else None, config.holdout, config.seed)
        training = np.delete(np.arange(len(y)), split.holdout)
        found = screen(sample.frame, inputs, y, training, named(dataset, config, "keep"), classes)
        if split.how == "by row":
            notes += dependence(sample.frame, inputs, y, classes)
        if found.copies:
            notes.append(Note(f"Left out as copies of the target: {some(found.copies)}.", True))
        tested: list[Exhibit] = []
        if sample.times is not None:
            # For classes, the series is the share of one class at each time.
            series = target.matrix(y[training])[:, -1]
            tests, verdicts = diagnose_target(sample.times[training], series)
            tested = [Table("Tests of the target over time", tests, "", "data", "diagnostics.csv")]
            notes += verdicts
        identifiers = {name for name, why in excluded.items() if why.startswith("identifier")}
        table = Prepared(
            config,
            self.metric(config),
            learners,
            sample,
            split,
            Layout([column for column in inputs if column.name not in found.copies]),
            [c for c in dataset.columns if c.name in identifiers or c in (keys.time, *keys.ids)],
            target,
            Observed(y, sample.weights),
        )
        return TableJob(
            table, excluded | found.copies, [*sample.notes, *notes, *found.notes], tested
        )


def _saved_labels(path: Path, name: str) -> pd.Series | None:
    """The distinct cells of a Parquet column, in the pandas type that they were saved with."""
    if not (path.suffix == ".parquet" and path.is_file() and name in pq.read_schema(path).names):
        return None
    saved = pd.read_parquet(path, columns=[name])
    return saved[name].drop_duplicates() if name in saved else None


def has_role(column: Column, setting: str, *roles: str) -> Check:
    types = {"number": "float64", "date": "datetime64[ns]"}
    return Check(
        "expect_column_values_to_be_in_type_list",
        {"column": column.name, "type_list": [types[role] for role in roles]},
        f"{setting} needs {' or '.join(f'{role}s' for role in roles)}, but {column.name!r} "
        f"holds {'text' if column.role != 'date' else 'dates'}.",
    )


def holds_classes(config: Config, dataset: Dataset) -> str | None:
    """Why the target looks like classes, if it does."""
    column = dataset.column(config.target or "", "--target")
    if column.role != "number":
        return f"{column.name!r} holds text"
    values = dataset.frame[column.name].dropna().unique()
    if len(values) <= MOST_WHOLE_CLASSES and np.array_equal(values, np.rint(values)):
        return f"{column.name!r} holds {len(values)} different whole numbers"
    return None
