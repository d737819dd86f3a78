"""Which columns a model may learn from."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from assay.config import Config
from assay.data.dataset import Dataset
from assay.data.schema import Column

FEWEST_ROWS_TO_NUMBER = 20


def choose_inputs(
    dataset: Dataset, config: Config, reserved: Collection[str]
) -> tuple[tuple[Column, ...], dict[str, str]]:
    """The usable columns, and the reason for each other one. `reserved` ones are in neither."""
    include = named(dataset, config, "include")
    exclude = named(dataset, config, "exclude")
    keep = named(dataset, config, "keep")
    vouched = keep | {dataset.column(name, "roles").name for name in config.roles}
    inputs, excluded = [], {}
    for column in dataset.columns:
        name, values = column.name, dataset.frame[column.name]
        if name in reserved:
            continue
        if name in exclude or (include and name not in include | keep):
            excluded[name] = "excluded by the config"
        elif values.isna().all():
            excluded[name] = "empty"
        elif (values == values.iloc[0]).all():
            excluded[name] = "constant"
        elif column.role == "identifier" and name not in keep:
            excluded[name] = "identifier"
        elif column.role == "number" and name not in vouched and _is_row_number(values):
            excluded[name] = "identifier: it numbers the rows"
        else:
            inputs.append(column)
    return tuple(inputs), excluded


def named(dataset: Dataset, config: Config, setting: str) -> set[str]:
    """The columns listed under a setting, spelled as in the data."""
    return {dataset.column(name, setting).name for name in getattr(config, setting)}


def _is_row_number(values: pd.Series) -> bool:
    """Distinct whole numbers that rise with the rows, or that fill their range in any order."""
    numbers = values.to_numpy()
    if len(numbers) < FEWEST_ROWS_TO_NUMBER or not np.array_equal(numbers, np.rint(numbers)):
        return False
    dense = np.ptp(numbers) < 2 * len(numbers)
    return bool((dense or values.is_monotonic_increasing) and values.is_unique)
