"""The columns and rows that an unlabelled problem works on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.algorithms.unlabelled import Shape
from assay.arrays import Ints
from assay.config import Config
from assay.data.cells import Cells, Layout
from assay.data.dataset import Dataset
from assay.data.encoding import MOST_ONE_HOT, TEXT_TOPICS
from assay.data.inputs import choose_inputs
from assay.data.schema import Column, as_text
from assay.errors import DataError
from assay.exhibits import Note
from assay.limits import MOST_DIMENSIONS, check_limit
from assay.problems.unlabelled.coordinates import numbers_of


@dataclass(frozen=True, eq=False)
class Unlabelled:
    dataset: Dataset
    layout: Layout
    cells: Cells
    order: Ints
    """The rows in a seeded random order, so that the first of them are a fair sample."""
    echoed: Sequence[Column]
    """Written back beside each row's result."""
    labels: pd.Series | None
    """The target, as text. It only scores the result."""
    excluded: Mapping[str, str]
    notes: Sequence[Note]

    @classmethod
    def of(cls, config: Config, dataset: Dataset, unusable: Collection[str] = ()) -> "Unlabelled":
        """`unusable` are the roles of columns that the problem has no use for."""
        target = dataset.column(config.target, "--target").name if config.target else None
        keys = {dataset.column(name, "--id").name for name in config.id}
        keys |= {dataset.column(config.time, "--time").name} if config.time else set()
        inputs, excluded = choose_inputs(dataset, config, {*keys, target or ""})
        excluded |= {
            c.name: f"{config.problem} uses no {c.role}" for c in inputs if c.role in unusable
        }
        layout = Layout([column for column in inputs if column.name not in excluded])
        if not layout.columns:
            left_out = "; ".join(f"{name!r}: {why}" for name, why in list(excluded.items())[:8])
            raise DataError(f"No column is left for {config.problem}. {left_out}")
        advice = "Choose among the columns with --set include= or exclude=."
        check_limit("The table", _width(layout), MOST_DIMENSIONS, "numbers and levels", advice)
        keys |= {name for name, why in excluded.items() if why.startswith("identifier")}
        text = f"{target!r} is not an input: the result is found without it."
        return cls(
            dataset,
            layout,
            layout.cells(dataset.frame),
            np.random.default_rng(config.seed).permutation(len(dataset.frame)),
            [column for column in dataset.columns if column.name in keys],
            _labels(dataset, target) if target else None,
            excluded,
            [Note(text)] if target else [],
        )

    def without(self, reasons: Mapping[str, str]) -> "Unlabelled":
        layout = Layout([column for column in self.layout.columns if column.name not in reasons])
        cells, excluded = layout.cells(self.dataset.frame), {**self.excluded, **reasons}
        return replace(self, layout=layout, cells=cells, excluded=excluded)

    def sample(self, most: int) -> Cells:
        return self.cells[self.order[:most]]

    def shape(self, rows: int, width: int) -> Shape:
        numbers, categories = len(numbers_of(self.layout)), len(self.layout.categories)
        return Shape(rows, width, numbers, categories, len(self.cells))

    def sampling(self, rows: int) -> list[Note]:
        """Says so, if the models saw only some rows."""
        text = (
            f"Models were fitted and compared on a seeded sample of {rows:,} rows. The winner was "
            f"then applied to all {len(self.cells):,}."
        )
        return [Note(text)] if rows < len(self.cells) else []


def _labels(dataset: Dataset, target: str) -> pd.Series:
    missing = dataset.frame[target].isna()
    return as_text(dataset.raw[target]).mask(missing).cat.remove_unused_categories()


def _width(layout: Layout) -> int:
    flags = sum(min(MOST_ONE_HOT, len(column.levels)) for column in layout.categories)
    return len(numbers_of(layout)) + flags + TEXT_TOPICS * len(layout.texts)
