"""The role of each column, and how its cells are parsed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.config.reading import ReadingSettings, Role
from assay.errors import DataError, UsageError, some, suggest
from assay.exhibits import Note

MISSING = ["NA", "N/A", "NaN", "nan", "null", "NULL", "None", "?", "#N/A"]


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    levels: tuple[str, ...] = ()
    """The spellings seen in a category column."""
    gaps: bool = False
    """Whether any cell was missing."""

    def parse(self, cells: pd.Series) -> pd.Series:
        """Numbers as float64, dates as naive datetime64[ns], the rest as categories of text.

        A category column starts with its `levels`, in order; new ones follow them.
        """
        if self.role == "number":
            return pd.to_numeric(cells, errors="coerce").astype(float)
        if self.role == "date":
            return pd.to_datetime(cells, errors="coerce").astype("datetime64[ns]")
        text = as_text(cells)
        new = text.cat.categories.difference(self.levels)
        return text.cat.set_categories([*self.levels, *new])


def as_text(cells: pd.Series) -> pd.Series:
    """Any column as categories of text, spelled as typed."""
    return cells.astype("category").cat.rename_categories(str)


def find_column(name: str, names: Iterable[str], setting: str) -> str:
    """The column that a setting means, whatever its letter case."""
    names = list(names)
    for candidate in [name] if name in names else names:
        if candidate.casefold() == name.strip().casefold():
            return candidate
    raise UsageError(f"{setting}: there is no column {name!r}. {suggest(name, names)}")


def infer_columns(
    raw: pd.DataFrame, settings: ReadingSettings
) -> tuple[tuple[Column, ...], pd.DataFrame, list[Note]]:
    """Each column's role, the parsed frame, and what the user should know about the reading."""
    roles = {find_column(name, raw, "roles"): role for name, role in settings.roles.items()}
    columns = []
    for name in raw:
        role = roles.get(name) or _role(raw[name])
        levels = tuple(as_text(raw[name]).cat.categories) if role == "category" else ()
        columns.append(Column(name, role, levels, bool(raw[name].isna().any())))
    return tuple(columns), parse_columns(raw, columns), []


def parse_columns(raw: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """New data read with known types. Order and extra columns do not matter."""
    if missing := [column.name for column in columns if column.name not in raw]:
        raise DataError(f"The data lacks {some(missing)}, which the model needs.")
    return pd.DataFrame({c.name: c.parse(raw[c.name]) for c in columns}, index=raw.index)


def _role(cells: pd.Series) -> Role:
    if cells.dtype.kind == "M":
        return "date"
    values = cells.dropna().astype(str)
    distinct = pd.Series(values.unique())
    present = distinct[~distinct.isin(MISSING)]
    if np.all(pd.to_numeric(present, errors="coerce").notna()):
        return "category" if present.str.match(r"0\d").any() else "number"
    if present.str.match(r"\d{1,4}[-/]\d{1,2}[-/]\d{1,4}").all():
        return "date"
    if len(distinct) > 30 and distinct.str.count(" ").mean() >= 3:
        return "text"
    return "identifier" if len(distinct) > max(20, 0.95 * len(values)) else "category"
