"""What problems and algorithms hand to the report: notes, tables and figures, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pandas as pd

from assay.arrays import Array

Section: TypeAlias = Literal["data", "results", "explanation", "history"]


@dataclass(frozen=True)
class Note:
    """A sentence for the user. Warnings stand beside the headline score."""

    text: str
    warning: bool = False
    finding: bool = False
    """It answers the user's question better than the winner's name does, so it opens the report."""


@dataclass(frozen=True)
class Table:
    """The report shows the first rows. With a `file`, the results folder gets all of them."""

    title: str
    frame: pd.DataFrame
    caption: str = ""
    section: Section = "results"
    file: str | None = None


@dataclass(frozen=True)
class Line:
    """`x` holds numbers or dates. A NaN lifts the pen; a `guide` is drawn thin and dashed."""

    x: Array
    y: Array
    label: str = ""
    guide: bool = False


@dataclass(frozen=True)
class Points:
    """With a `shade`, points are coloured by it and `label` names the colour scale."""

    x: Array
    y: Array
    label: str = ""
    shade: Array | None = None


@dataclass(frozen=True)
class Band:
    x: Array
    lower: Array
    upper: Array
    label: str = ""


@dataclass(frozen=True)
class Columns:
    """Upright bars at numeric positions."""

    x: Array
    y: Array
    label: str = ""


@dataclass(frozen=True)
class Bars:
    """Named horizontal bars, the first on top."""

    names: Sequence[str]
    values: Array


@dataclass(frozen=True)
class Heat:
    rows: Sequence[str]
    columns: Sequence[str]
    values: Array


@dataclass(frozen=True)
class Contours:
    """`z[i, j]` is the height at `x[j]`, `y[i]`."""

    x: Array
    y: Array
    z: Array


Layer: TypeAlias = Line | Points | Band | Columns | Bars | Heat | Contours


@dataclass(frozen=True)
class Figure:
    title: str
    x_label: str
    y_label: str
    layers: Sequence[Layer]
    caption: str = ""
    section: Section = "results"
    wide: bool = False


Exhibit: TypeAlias = Table | Figure
