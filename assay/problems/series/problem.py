"""The checks that every series must pass."""

from collections.abc import Sequence
from typing import ClassVar

from assay.config import Config
from assay.data.dataset import Dataset
from assay.problems.base import Check, Problem
from assay.problems.series.rows import Keys


class SeriesProblem(Problem):
    fewest: ClassVar[int]
    """The values that the longest series must have."""

    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        keys, rows = Keys.of(config, dataset), len(dataset.frame)
        name = keys.target.name
        return [
            Check(
                "expect_table_row_count_to_be_between",
                {"min_value": self.fewest},
                f"The data has {rows} rows, and {self.name} needs {self.fewest}.",
            ),
            Check(
                "expect_column_values_to_not_be_null",
                {"column": name, "mostly": min(1, (self.fewest - 0.5) / max(1, rows))},
                f"The target {name!r} is filled in fewer than {self.fewest} rows.",
            ),
            Check(
                "expect_column_values_to_be_in_type_list",
                {"column": name, "type_list": ["float64"]},
                f"{self.name} needs numbers, but the target {name!r} holds something else.",
            ),
            *(
                Check(
                    "expect_column_values_to_not_be_null",
                    {"column": column.name},
                    f"Every row needs a value in {column.name!r}, which says where it belongs.",
                )
                for column in keys.columns[:-1]
            ),
        ]
