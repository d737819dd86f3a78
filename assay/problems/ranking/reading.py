"""Edge lists, with or without a header."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from assay.config import Config
from assay.config.reading import ReadingSettings
from assay.data.reading import is_text, read_lists, read_table
from assay.data.schema import find_column
from assay.errors import DataError, UsageError
from assay.exhibits import Note
from assay.problems.ranking.graph import Ends

UNNAMED = ("source", "target")
USUAL_NAMES = frozenset({*UNNAMED, "from", "to", "src", "dst", "node"})
MOST_COLUMNS = 50


def read_edges(
    path: Path, settings: ReadingSettings, header: bool | None, known: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Note]]:
    """The table. Without a header its columns are `source`, `target`, `3`, `4` and so on."""
    if not is_text(path):
        return read_table(path, settings), []
    entries = read_lists(path, items=known)
    if entries.empty:
        raise DataError(f"{path} holds no edges.")
    lines, places, items = entries["line"].to_numpy(), entries["place"].to_numpy(), entries["item"]
    if places.max() >= MOST_COLUMNS:
        return read_table(path, settings), []
    rows = np.cumsum(np.diff(lines, prepend=lines[0]) > 0)
    codes = np.full((places.max() + 1, rows[-1] + 1), -1, np.int32)
    codes[places, rows] = items.cat.codes
    first = [items.cat.categories[code] if code >= 0 else "" for code in codes[:, 0]]
    names, notes = [*UNNAMED, *map(str, range(3, len(codes) + 1))], []
    if header is None:
        header = _is_header(first, bool(np.isin(codes[:2, 1:], codes[:2, 0]).any()))
        if not USUAL_NAMES & {name.casefold() for name in first} or not header:
            text = f"The first line was read as {'a header' if header else 'an edge'}."
            notes = [Note(f"{text} If it is not, --set header={str(not header).lower()}.")]
    if header:
        codes = codes[:, 1:]
        names = [n if n and n not in first[:at] else str(at + 1) for at, n in enumerate(first)]
    columns = (pd.Categorical.from_codes(own, dtype=items.dtype, validate=False) for own in codes)
    return pd.DataFrame(dict(zip(names, columns, strict=False))), notes


def _is_header(first: list[str], recurs: bool) -> bool:
    """Names of columns are not numbers, and are not nodes of other edges."""
    if {name.casefold() for name in first[:2]} <= USUAL_NAMES:
        return True
    return not recurs and bool(pd.to_numeric(pd.Series(first), errors="coerce").isna().all())


def find_ends(config: Config, raw: pd.DataFrame) -> Ends:
    given = {"source": config.source, "--target": config.target, "edge_weight": config.edge_weight}
    source, target, weight = (name and find_column(name, raw, key) for key, name in given.items())
    excluded = {find_column(name, raw, "exclude") for name in config.exclude}
    left = [name for name in raw if name not in {source, target, weight, *excluded}]
    if len(left) < (not source) + (not target):
        raise DataError(
            "An edge list needs two columns: where each edge starts, and where it ends."
        )
    source, target = source or left.pop(0), target or left.pop(0)
    weight = weight or next((name for name in left if name.casefold() == "weight"), None)
    if len({source, target, weight}) < 3:
        raise UsageError("source, --target and edge_weight must name different columns.")
    return Ends(source, target, weight)
