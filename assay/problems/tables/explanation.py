"""What any winner relies on: permutation importance and partial dependence, on held-out rows."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.data.cells import Cells
from assay.data.schema import Column
from assay.exhibits import Bars, Exhibit, Figure, Layer, Line, Table
from assay.problems.tables.model import TableModel
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.screening import strongest

MOST_ROWS, FEWEST_ROWS = 1000, 50
MOST_COLUMNS = 100
MOST_CELLS = 2e7
SHOWN, PROFILED = 15, 4
GRID, PROFILE_ROWS = 10, 100
MOST_CURVES = 6


@dataclass(frozen=True, eq=False)
class _Unseen:
    """A model, and rows that it has not learned from."""

    model: TableModel
    rows: Ints


def explain(
    table: Prepared, parts: Sequence[tuple[TableModel, Ints]], seconds: float
) -> list[Exhibit]:
    """Takes about `seconds` at most, by using fewer rows and then fewer columns."""
    columns, width = list(table.layout.columns), table.shape.columns
    affordable = min(MOST_CELLS / width, _affordable(table, parts[0], seconds))
    count = int(np.clip(affordable / 2 / FEWEST_ROWS, 5, MOST_COLUMNS))
    if len(columns) > count:
        classes = bool(table.target.labels)
        columns = strongest(table.sample.frame, columns, table.truth.y, classes)[:count]
    size = int(np.clip(affordable * 0.7 / len(columns), FEWEST_ROWS, MOST_ROWS)) // len(parts)
    random = np.random.default_rng(0)
    unseen = [_Unseen(model, random.permutation(rows)[:size]) for model, rows in parts]
    losses = _importance(table, unseen, columns)
    order = np.argsort(-losses, kind="stable")
    names, metric = [columns[at].name for at in order], table.metric.name
    rows = sum(len(part.rows) for part in unseen)
    caption = f"How much worse {metric} gets when a column is shuffled, on {rows:,} held-out rows."
    if len(columns) < len(table.layout.columns):
        caption += f" Only the {len(columns)} columns most related to the target were tried."
    bars, frame = (
        Bars(names[:SHOWN], losses[order][:SHOWN]),
        {"column": names, "importance": losses[order]},
    )
    top = [columns[at] for at in order if losses[at] > 0 and columns[at].role != "text"][:PROFILED]
    few = _Unseen(unseen[0].model, unseen[0].rows[: min(PROFILE_ROWS, max(20, size // 4))])
    return [
        Figure("Importance", f"how much worse {metric} gets", "", [bars], caption, "explanation"),
        *(_dependence(table, few, column) for column in top),
        Table(
            "Importance of each column",
            pd.DataFrame(frame),
            caption,
            "explanation",
            "importance.csv",
        ),
    ]


def _affordable(table: Prepared, part: tuple[TableModel, Ints], seconds: float) -> float:
    """How many rows can be predicted in the time."""
    if math.isinf(seconds):
        return 20_000
    model, rows = part[0], np.resize(part[1], 300)
    start = time.perf_counter()
    model.predict(table.cells[rows])
    return seconds * len(rows) / (time.perf_counter() - start)


def _importance(table: Prepared, unseen: Sequence[_Unseen], columns: Sequence[Column]) -> Floats:
    every = np.concatenate([part.rows for part in unseen])
    donors, blocks = np.random.default_rng(0).permutation(every), []
    for part in unseen:
        cells, own = table.cells[part.rows], table.cells[donors[: len(part.rows)]]
        donors = donors[len(part.rows) :]
        variants = [cells, *(table.layout.swapped(cells, column, own) for column in columns)]
        blocks.append(np.split(part.model.predict(Cells.stack(variants)), len(variants)))
    target, truth = unseen[0].model.target, table.truth[every]
    answers = (target.answer(np.concatenate(parts)) for parts in zip(*blocks, strict=True))
    losses = np.array([table.metric.loss(target.value(truth, each)) for each in answers])
    return np.asarray(np.nan_to_num(losses[1:] - losses[0]))


def _dependence(table: Prepared, part: _Unseen, column: Column) -> Figure:
    values, target = table.sample.frame[column.name], part.model.target
    donors, cells = _grid(values), table.cells[part.rows]
    variants = [table.layout.swapped(cells, column, table.cells[[row]]) for row in donors]
    predicted = target.answer(part.model.predict(Cells.stack(variants))).predicted
    means = predicted.reshape(len(donors), len(cells), -1).mean(axis=1)
    moved = np.argsort(-np.ptp(means, axis=0))[:MOST_CURVES] if len(target.labels) > 2 else [-1]
    names = [f"probability of {target.labels[k]}" if target.labels else target.name for k in moved]
    title, grid = f"Effect of {column.name}", values.iloc[donors].to_numpy()
    caption = "The mean prediction when every row is given this value."
    if column.role not in ("number", "date"):
        order = np.argsort(-means[:, moved[0]])
        bars = Bars(list(map(str, grid[order])), means[order, moved[0]])
        return Figure(title, names[0], "", [bars], caption, "explanation")
    several = len(moved) > 1
    lines: list[Layer] = [
        Line(grid, means[:, k], target.labels[k] if several else "") for k in moved
    ]
    return Figure(
        title, column.name, "probability" if several else names[0], lines, caption, "explanation"
    )


def _grid(values: pd.Series) -> Array:
    """Rows that hold the column's commonest levels, or its quantiles."""
    values = values.iloc[:: 1 + len(values) // 20_000].dropna()
    if isinstance(values.dtype, pd.CategoricalDtype):
        counts = values.value_counts()
        return np.array([(values == level).idxmax() for level in counts[counts > 0].index[:GRID]])
    places = np.linspace(0.02, 0.98, GRID) * (len(values) - 1)
    return np.asarray(values.sort_values().iloc[places.round().astype(int)].drop_duplicates().index)
