"""Edge lists, with or without a header."""

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from assay.config import Config
from assay.config.reading import ReadingSettings
from assay.data.header import TOP_ROWS, find_header
from assay.data.labels import fold
from assay.data.margins import without_footer
from assay.data.reading import Source, is_text, read_lists
from assay.data.schema import find_column
from assay.data.spellings import describe_merges, stacked, unified, without_gap_words
from assay.errors import AssayError, DataError, UsageError
from assay.exhibits import Note
from assay.problems.ranking.graph import Ends

UNNAMED = ("source", "target")
USUAL_PAIRS = (UNNAMED, ("from", "to"), ("src", "dst"))
USUAL_NAMES = frozenset({"node", *chain(*USUAL_PAIRS)})
MOST_COLUMNS = 50


def read_edges(
    path: Path, settings: ReadingSettings, header: bool | None, known: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Note]]:
    """The table. Without a header its columns are `source`, `target`, `3`, `4` and so on."""
    entries = read_lists(path, items=known) if is_text(path) else None
    if entries is not None and entries.empty:
        raise DataError(f"{path} holds no edges.")
    if entries is None or entries["place"].max() >= MOST_COLUMNS:
        source = Source(path, settings)
        raw, notes = source.table(), source.notes
    else:
        raw, notes = _table(entries, header)
    return raw, notes + _unify_nodes(raw, settings, known)


def _table(entries: pd.DataFrame, header: bool | None) -> tuple[pd.DataFrame, list[Note]]:
    lines, places, items = entries["line"].to_numpy(), entries["place"].to_numpy(), entries["item"]
    rows = np.cumsum(np.diff(lines, prepend=lines[0]) > 0)
    codes = np.full((places.max() + 1, rows[-1] + 1), -1, np.int32)
    codes[places, rows] = items.cat.codes
    # An empty column is no end of the edges.
    codes = codes[np.argmax(np.bincount(places) > 0) :]
    labels = items.cat.categories
    top = [[labels[code] if code >= 0 else "" for code in row] for row in codes.T[:TOP_ROWS]]
    at, notes = find_header(top, False).start, []
    first = top[at]
    if header is None:
        header = _is_header(first, bool(np.isin(codes[:2, at + 1 :], codes[:2, at]).any()))
        if not USUAL_NAMES & {name.casefold() for name in first} or not header:
            text = f"The first line was read as {'a header' if header else 'an edge'}."
            notes = [Note(f"{text} If it is not, --set header={str(not header).lower()}.")]
    names = [*UNNAMED, *map(str, range(3, len(codes) + 1))]
    if header:
        found = find_header(top, True)
        codes, notes = codes[:, found.start :], [*notes, *found.notes]
        names = [n if n and n not in first[:at] else str(at + 1) for at, n in enumerate(first)]
    columns = (pd.Categorical.from_codes(own, dtype=items.dtype, validate=False) for own in codes)
    raw, footers = without_footer(pd.DataFrame(dict(zip(names, columns, strict=False))))
    return raw, notes + footers


def _is_header(first: list[str], recurs: bool) -> bool:
    """Names of columns are not numbers, and are not nodes of other edges."""
    if {name.casefold() for name in first[:2]} <= USUAL_NAMES:
        return True
    return not recurs and bool(pd.to_numeric(pd.Series(first), errors="coerce").isna().all())


def _unify_nodes(
    raw: pd.DataFrame, settings: ReadingSettings, known: Collection[str]
) -> list[Note]:
    """Gives each node one spelling in `raw`, unless `roles` makes an end an identifier."""
    names = list(raw)[:2]
    if isinstance(settings, Config):
        # A file to score need not have the columns that training had.
        with suppress(AssayError):
            names = find_ends(settings, raw).names[:2]
    exact = {fold(name) for name, role in settings.roles.items() if role == "identifier"}
    if exact & set(map(fold, names)) or not all(raw[name].dtype.kind in "OU" for name in names):
        return []
    typed = stacked([raw[name] for name in names])
    nodes, merged = unified(without_gap_words(typed), known)
    if nodes is not typed:
        for at, name in enumerate(names):
            raw[name] = nodes.array[at * len(raw) : (at + 1) * len(raw)]
    undo = f"To keep them apart, use --set roles.{names[0]}=identifier."
    return [Note(f"Among the nodes, {describe_merges(merged)}. {undo}", True)] if merged else []


def find_ends(config: Config, raw: pd.DataFrame) -> Ends:
    given = {"source": config.source, "--target": config.target, "edge_weight": config.edge_weight}
    source, target, weight = (name and find_column(name, raw, key) for key, name in given.items())
    excluded = {find_column(name, raw, "exclude") for name in config.exclude}
    left = [name for name in raw if name not in {source, target, weight, *excluded}]
    if len(left) < (not source) + (not target):
        raise DataError(
            "An edge list needs two columns: where each edge starts, and where it ends."
        )
    usual = {name.casefold(): name for name in left}
    if not weight and "weight" in usual and len(left) > (not source) + (not target):
        left.remove(weight := usual["weight"])
    for start, end in [] if source or target else USUAL_PAIRS:
        if start in usual and end in usual and {usual[start], usual[end]} == set(left[:2]):
            source, target = usual[start], usual[end]
    source, target = source or left.pop(0), target or left.pop(0)
    if len({source, target, weight}) < 3:
        raise UsageError("source, --target and edge_weight must name different columns.")
    return Ends(source, target, weight)
