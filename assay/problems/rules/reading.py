"""Telling how a file holds its baskets."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.arrays import Array
from assay.config import Config
from assay.data.dataset import Dataset
from assay.data.inputs import choose_inputs, named
from assay.data.reading import is_text, read_lists
from assay.data.schema import MISSING, Column, as_text, find_column
from assay.data.sources import read_source
from assay.data.spellings import describe_merges, stacked, unified, without_gap_words
from assay.errors import DataError, UsageError, some
from assay.exhibits import Note
from assay.problems.rules.baskets import Baskets
from assay.problems.rules.layouts import Layout, Named, OneHot, Valued, quantities, range_starts

HEAD = 10_000
SIZE = "items in a basket"
LISTS = Named(["basket"], ["item"])
"""The layout of `listed`."""
OTHERWISE = "If that is wrong, set basket_layout to lists, long, wide, one_hot or table."


@dataclass(frozen=True, eq=False)
class Listed(Dataset):
    """A file with a basket on each line. As a table, it shows only each basket's size."""

    baskets: Baskets = field(kw_only=True)

    @classmethod
    def read(cls, config: Config) -> "Listed":
        rows, merged = _listed(config.data)
        baskets, _ = LISTS.baskets(rows)
        notes = [Note(f"Among the items, {describe_merges(merged)}.")] if merged else []
        sizes = pd.DataFrame({SIZE: np.diff(baskets.matrix.indptr).astype(float)})
        return cls(sizes, sizes, (Column(SIZE, "number"),), notes, baskets=baskets)

    @cached_property
    def row_hashes(self) -> Array:
        return np.asarray(self.baskets.matrix @ pd.util.hash_array(self.baskets.items))


@dataclass(frozen=True)
class Reading:
    layout: Layout
    how: str
    excluded: Mapping[str, str] = field(default_factory=dict)

    def baskets(self, dataset: Dataset) -> tuple[Baskets, int]:
        """The baskets, and how many rows were left out for naming none."""
        if isinstance(dataset, Listed):
            return dataset.baskets, 0
        raw, ids = dataset.raw.copy(deep=False), list(self.layout.ids)
        for name in ids:
            if raw[name].dtype.kind == "O" and raw[name].isin(MISSING).any():
                raw[name] = without_gap_words(as_text(raw[name]))
        return self.layout.baskets(raw)[0], int(raw[ids].isna().any(axis=1).sum())


def listed(path: Path, known: Collection[str] = ()) -> pd.DataFrame:
    """A file of lists as a long table. Each basket is named by its line's number."""
    return _listed(path, known)[0]


def _listed(path: Path, known: Collection[str] = ()) -> tuple[pd.DataFrame, list[list[str]]]:
    entries = read_lists(path, items=known)
    # Arrow keeps what it has freed, which after a large file is more than the baskets need.
    pa.default_memory_pool().release_unused()
    items, merged = unified(entries["item"], known)
    return pd.DataFrame({"basket": entries["line"] + 1, "item": items}, copy=False), merged


def head(path: Path, known: Collection[str] = ()) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The entries on a text file's first line, past any title, and those on the next lines."""
    entries = read_lists(path, most_lines=HEAD, items=known)
    entries["item"], _ = unified(entries["item"], known)
    sizes = entries.groupby("line").size()
    below = sizes.iloc[len(sizes) // 2 :]
    # Only above rows of one length can a shorter line be told from a small basket.
    even = len(below) > 5 and (below == below.median()).mean() > 0.9
    first = (sizes >= below.median()).idxmax() if even else entries["line"].min()
    return entries[entries["line"] == first], entries[entries["line"] > first]


def load(config: Config) -> Dataset:
    if _is_lists(config):
        return Listed.read(config)
    # Codes such as 85123 and 85123A are names, whatever most of them look like.
    roles = {name: "identifier" for name in (*config.id, config.item) if name}
    try:
        return Dataset.read(config.model_copy(update={"roles": config.roles | roles}))
    except UsageError:
        raw, _ = read_source(config)
        for name in roles:
            find_column(name, raw, "item" if name == config.item else "--id")
        raise


def _is_lists(config: Config) -> bool:
    if config.basket_layout or config.id or config.item:
        return config.basket_layout == "lists"
    if config.query or not config.data.is_file():
        return False
    return not (_has_header(config.data) if config.header is None else config.header)


def _has_header(path: Path) -> bool:
    """A header is as long as any row, and its names are not among the values below it."""
    if not is_text(path):
        return True
    first, rest = head(path)
    if rest.empty:
        return False
    if rest["item"].nunique() <= 2 and rest.duplicated(["line", "item"]).mean() > 0.3:
        return True
    names, longer = first["item"].astype(object), rest["place"] > first["place"].max()
    ragged = rest["line"][longer].nunique() > 0.01 * rest["line"].nunique()
    numbers = pd.to_numeric(names, errors="coerce").notna().all()
    return not (ragged or numbers or names.isin(rest["item"]).mean() >= 0.5)


def choose_layout(config: Config, dataset: Dataset) -> Reading:
    if isinstance(dataset, Listed):
        return Reading(LISTS, "a list of items on each line")
    ids = [dataset.column(name, "--id").name for name in config.id]
    include, exclude = named(dataset, config, "include"), named(dataset, config, "exclude")
    left = [name for name in dataset.raw if name not in ids and name not in exclude]
    left = [name for name in left if name in include or not include]
    kind = config.basket_layout
    if not ids and len(left) == 2 and kind in (None, "long") and _is_long(dataset, *left):
        if _names_baskets(dataset, left[1]) and not _names_baskets(dataset, left[0]):
            left.reverse()
        ids, left = left[:1], left[1:]
    if config.item or kind == "long" or (ids and len(left) == 1 and not kind):
        if not ids or not (config.item or len(left) == 1):
            raise UsageError(
                "A long table needs both its columns named: --id BASKET --set item=COLUMN."
            )
        item = dataset.column(config.item or left[0], "item").name
        return _named(dataset, ids, [item], f"a row for each {item!r} in each {some(ids)}", {})
    excluded = {name: "excluded by the config" for name in dataset.raw if name not in left + ids}
    if not ids and len(left) > 2 and _names_rows(dataset.raw[left[0]]):
        first, *others = left
        if kind in ("one_hot", "wide") or _is_one_hot(dataset.raw, others):
            ids, left = [first], others
    if kind == "one_hot" or (not kind and _is_one_hot(dataset.raw, left)):
        for name in left:
            if (unread := np.isnan(quantities(dataset.raw[name]))).any():
                raise DataError(
                    f"Column {name!r} holds {dataset.raw[name][unread].iloc[0]!r}. A one-hot table "
                    "holds yes and no, or quantities. Name it with --id, or exclude it."
                )
        return Reading(OneHot(ids, left), "a column for each item", excluded)
    if kind == "wide" or (not kind and _is_wide(dataset.raw, left)):
        return _named(dataset, ids, left, "rows whose cells name items", excluded)
    return _valued(config, dataset, ids)


def _named(
    dataset: Dataset, ids: list[str], columns: list[str], how: str, excluded: Mapping[str, str]
) -> Reading:
    items, merged = unified(stacked([dataset.raw[name] for name in columns]))
    layout = Named(ids, columns, items.cat.categories.tolist())
    return Reading(layout, f"{how}; {describe_merges(merged)}" if merged else how, excluded)


def _names_baskets(dataset: Dataset, name: str) -> bool:
    """Whether a column's many values come in short runs, as the orders of a long table do."""
    codes, values = pd.factorize(dataset.raw[name].iloc[:HEAD])
    runs = 1 + np.count_nonzero(np.diff(codes))
    return bool(max(20, len(codes) / 100) < runs < min(0.7 * len(codes), 1.1 * len(values)))


def _is_long(dataset: Dataset, first: str, second: str) -> bool:
    """Both columns repeat themselves, but their pairs hardly do."""
    rows = dataset.raw[[first, second]].iloc[:HEAD]
    repeats = (rows.nunique() < len(rows)).all() and rows.duplicated().mean() < 0.2
    return bool(repeats and not _is_one_hot(rows, [first, second]))


def likely_id(dataset: Dataset, layout: Layout) -> str | None:
    """A column that seems to name the baskets, in a table whose rows were taken as baskets."""
    names = [] if layout.ids or not isinstance(layout, Valued) else list(dataset.raw)[:2]
    return next((str(name) for name in names if _names_baskets(dataset, name)), None)


def _names_rows(cells: pd.Series) -> bool:
    return len(cells) > 2 and bool(cells.notna().all() and cells.is_unique)


def _is_one_hot(raw: pd.DataFrame, names: Sequence[str]) -> bool:
    """Every column says yes or no, or holds quantities that are mostly none."""
    flags, empty = True, []
    for name in names:
        amounts = quantities(raw[name].iloc[:HEAD])
        if np.isnan(amounts).any():
            return False
        flags &= bool(np.isin(amounts, (0, 1)).all())
        empty.append(np.mean(amounts == 0) if amounts.min(initial=0) >= 0 else 0)
    return bool(names) and (flags or (min(empty) > 0 and float(np.mean(empty)) > 0.5))


def _is_wide(raw: pd.DataFrame, names: Sequence[str]) -> bool:
    """Columns such as `item 1` and `item 2`, which share values that a row does not repeat."""
    if len(names) < 2 or len({re.sub(r"\d+$", "", name) for name in names}) > 1:
        return False
    cells = raw[list(names)].iloc[:HEAD].astype(object).melt(ignore_index=False).dropna()
    if pd.to_numeric(cells["value"], errors="coerce").notna().all():
        return False
    shared = cells.groupby("value")["variable"].nunique() > 1
    return bool(shared.mean() > 0.3 and cells["value"].reset_index().duplicated().mean() < 0.05)


def _valued(config: Config, dataset: Dataset, ids: Sequence[str]) -> Reading:
    inputs, excluded = choose_inputs(dataset, config, ids)
    excluded |= {c.name: f"{c.role}s make no items" for c in inputs if c.role in ("date", "text")}
    usable = [column for column in inputs if column.name not in excluded]
    if len(usable) < 2 and not (ids and usable):
        raise DataError(
            f"Rules need two columns of values, and this table has {len(usable)}. For a row for "
            f"each item in a basket, use --id BASKET --set item=COLUMN. {OTHERWISE}"
        )
    numbers = [column for column in usable if column.role == "number"]
    starts = {c.name: (c, range_starts(dataset.frame[c.name].to_numpy())) for c in numbers}
    levels = {column.name: column.levels for column in usable}
    layout = Valued(ids, list(levels), starts, levels)
    return Reading(layout, "a table whose items are column=value", excluded)
