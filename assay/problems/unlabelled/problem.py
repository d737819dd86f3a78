"""The checks of a table with no target."""

from collections.abc import Sequence

from assay.config import Config
from assay.data.dataset import Dataset
from assay.errors import UsageError
from assay.problems.base import Check, Problem

FEWEST_ROWS = 5


class UnlabelledProblem(Problem):
    def checks(self, config: Config, dataset: Dataset) -> Sequence[Check]:
        if config.horizon:
            raise UsageError(f"--horizon is for forecasting, not {self.name}. Remove one.")
        failure = f"The data has {len(dataset.frame)} rows, and {self.name} needs {FEWEST_ROWS}."
        return [Check("expect_table_row_count_to_be_between", {"min_value": FEWEST_ROWS}, failure)]


def label_checks(config: Config, dataset: Dataset, most: int, advice: str) -> list[Check]:
    """That the target, if there is one, holds from two to `most` different labels."""
    if not config.target:
        return []
    name = dataset.column(config.target, "--target").name
    found = dataset.frame[name].nunique()
    return [
        Check(
            "expect_column_unique_value_count_to_be_between",
            {"column": name, "min_value": 2, "max_value": most},
            f"The target {name!r} holds {found:,} different values. {advice}, or omit --target.",
        )
    ]
