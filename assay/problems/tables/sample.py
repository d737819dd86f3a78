"""The rows that a table's models learn from and are scored on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints, Mask
from assay.config import Config
from assay.data.dataset import Dataset
from assay.data.reading import read_table
from assay.data.schema import Column, parse_columns
from assay.data.splits import group_keys, row_keys
from assay.errors import DataError, UsageError
from assay.exhibits import Note


@dataclass(frozen=True)
class Keys:
    """The columns that the config gives a part other than input."""

    target: Column
    time: Column | None
    ids: tuple[Column, ...]
    weight: Column | None

    @classmethod
    def of(cls, config: Config, dataset: Dataset) -> "Keys":
        if not config.target:
            raise UsageError(f"{config.problem} needs --target, the column to predict.")
        if config.horizon:
            raise UsageError(f"--horizon is for forecasting, not {config.problem}. Remove one.")
        keys = cls(
            dataset.column(config.target, "--target"),
            dataset.column(config.time, "--time") if config.time else None,
            tuple(dataset.column(name, "--id") for name in config.id),
            dataset.column(config.weight, "weight") if config.weight else None,
        )
        if keys.target in (keys.time, keys.weight, *keys.ids):
            raise UsageError(
                f"{keys.target.name!r} cannot be the target and also time, id or weight."
            )
        if config.label_delay and not keys.time:
            raise UsageError("label_delay needs --time, the column that says when a row arose.")
        return keys

    @property
    def reserved(self) -> set[str]:
        return {column.name for column in (self.target, self.weight, *self.ids) if column}


@dataclass(frozen=True, eq=False)
class Sample:
    """The labelled rows of the data, followed by those of the user's test file."""

    frame: pd.DataFrame
    labels: pd.Series
    weights: Floats
    keys: Array
    """A stable hash of each row."""
    groups: Array | None
    times: Array | None
    delay: Any
    tested: Mask
    """Rows from the test file."""
    positions: Ints
    """Where each row is in its file, from 0."""
    notes: list[Note]


def draw_sample(
    config: Config, dataset: Dataset, keys: Keys, inputs: tuple[Column, ...], target: Column
) -> Sample:
    """`target` says how the target's cells are parsed."""
    columns = list(dict.fromkeys(filter(None, [*inputs, keys.time, keys.weight, *keys.ids])))
    frame = dataset.frame[[column.name for column in columns]]
    labels, hashes = target.parse(dataset.raw[target.name]), row_keys(dataset.row_hashes)
    if config.test:
        test = parse_columns(read_table(config.test, config), [*columns, target])
        frame = _stacked(frame, test.drop(columns=target.name), columns)
        labels = pd.concat([labels, test[target.name]], ignore_index=True)
        hashes = np.concatenate([hashes, row_keys(group_keys(test))])
    tested = np.arange(len(frame)) >= len(dataset.frame)
    dropped = {f"have no {target.name!r}": labels.isna().to_numpy()}
    weights, times, delay = np.ones(len(frame)), None, None
    if keys.weight:
        weights = frame[keys.weight.name].to_numpy(float)
        dropped["have no weight"] = ~(weights > 0)
    if keys.time:
        times = frame[keys.time.name].to_numpy()
        dropped[f"have no {keys.time.name!r}"] = pd.isna(times)
        delay = _delay(config.label_delay or "0", keys.time)
        latest = frame[keys.time.name].max()
        dropped["are too recent for their labels to be final"] = np.asarray(times > latest - delay)
    kept, notes = np.ones(len(frame), bool), []
    for why, rows in dropped.items():
        if count := int((rows & kept).sum()):
            notes.append(Note(f"Left out {count:,} rows that {why}."))
        kept &= ~rows
    if config.test and not (kept & tested).any():
        raise DataError(f"{config.test} has no row with a {target.name!r} to score against.")
    groups = None
    if keys.ids:
        ids = frame[[column.name for column in keys.ids]]
        # A row with no id belongs to nobody else.
        groups = np.where(ids.isna().all(axis=1), hashes, group_keys(ids))[kept]
    return Sample(
        frame if kept.all() else frame[kept].reset_index(drop=True),
        labels[kept].reset_index(drop=True),
        weights[kept] / (weights[kept].mean() if kept.any() else 1),
        hashes[kept],
        groups,
        None if times is None else times[kept],
        delay,
        tested[kept],
        np.flatnonzero(kept) - len(dataset.frame) * tested[kept],
        notes,
    )


def _stacked(first: pd.DataFrame, second: pd.DataFrame, columns: list[Column]) -> pd.DataFrame:
    """Categories keep their codes: those of `second` start with the same levels."""
    both = pd.concat([first, second], ignore_index=True)
    for column in columns:
        if column.role not in ("number", "date"):
            parts = [first[column.name], second[column.name]]
            both[column.name] = pd.api.types.union_categoricals(parts)
    return both


def _delay(text: str, time: Column) -> Any:
    try:
        delay = pd.Timedelta(text).to_timedelta64() if time.role == "date" else float(text)
    except ValueError:
        delay = None
    unitless = time.role == "date" and text != "0" and text.replace(".", "").isdigit()
    if delay is None or unitless or text.startswith("-"):
        example = "`30 days`" if time.role == "date" else f"30, in the units of {time.name!r}"
        raise UsageError(f"label_delay is {text!r}. Give a length of time such as {example}.")
    return delay
