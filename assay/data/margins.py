"""Rows of a file that are not cases: empty ones, totals and footnotes."""

import re

import numpy as np
import pandas as pd

from assay.data.header import is_figure
from assay.data.text import spell
from assay.exhibits import Note

MOST_FOOTER_ROWS = 10
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt|totaal|totale", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[#*(©].* |[^\W\d].*: |(\S+ ){3}")


def without_empty_rows(raw: pd.DataFrame) -> pd.DataFrame:
    empty = np.ones(len(raw), bool)
    for _, cells in raw.items():
        empty &= cells.isna().to_numpy()
        if not empty.any():
            return raw
    return raw[~empty].reset_index(drop=True)


def without_footer(raw: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    notes: list[Note] = []
    while len(raw) > 2 and len(notes) < MOST_FOOTER_ROWS and (label := _footer(raw)):
        notes.append(Note(f"Left out the row {label[:60]!r} under the table.", warning=True))
        raw = raw.iloc[:-1]
    return raw, notes


def _footer(raw: pd.DataFrame) -> str | None:
    """The first cell of the last row, if that row is a total or a footnote."""
    for at in range(min(3, raw.shape[1])):
        if label := spell(raw.iat[-1, at]):
            break
    if not label or raw.shape[1] < 2 or not (_TOTAL.fullmatch(label) or _FOOTNOTE.match(label)):
        return None
    rest = list(filter(None, map(spell, raw.iloc[-1, at + 1 :])))
    above = raw.iloc[:-1, at].astype(object)
    if _TOTAL.fullmatch(label):
        return label if all(map(is_figure, rest)) and not above.isin([label]).any() else None
    worded = sum(bool(_FOOTNOTE.match(spell(cell) or "")) for cell in above[:20])
    return label if not rest and not worded else None
