"""The report's account of the data: its checks, its columns and what was left out."""

from collections import defaultdict

import numpy as np
import pandas as pd
from markupsafe import Markup

from assay.arrays import Array
from assay.data.dataset import Dataset
from assay.data.schema import Column
from assay.exhibits import Table
from assay.report.ink import PALETTE
from assay.report.scales import floats
from assay.report.tables import Figures
from assay.report.words import clipped, counted, listed, number
from assay.results import Result

MOST_COLUMNS = 200
MOST_CELLS = 4_000_000
BINS = 16


def sampled(frame: pd.DataFrame, names: list[str], most: int) -> pd.DataFrame:
    """Some columns, on at most `most` rows. The rest of the table is never copied."""
    rows: Array | slice = slice(None)
    if len(frame) > most:
        rows = np.sort(np.random.default_rng(0).choice(len(frame), most, replace=False))
    return pd.DataFrame({name: frame[name].array[rows] for name in names})


def data_tables(result: Result, dataset: Dataset) -> list[Table]:
    tables = [_profiles(dataset), _left_out(result), _checks(result)]
    return [table for table in tables if len(table.frame)]


def _profiles(dataset: Dataset) -> Table:
    columns = dataset.columns[:MOST_COLUMNS]
    names = [column.name for column in columns]
    frame = sampled(dataset.frame, names, MOST_CELLS // max(4, len(columns)))
    rows = [_profile(column, frame[column.name]) for column in columns]
    remarks = []
    if len(columns) < len(dataset.columns):
        remarks.append(f"The first {len(columns)} of {len(dataset.columns):,} columns.")
    if len(frame) < len(dataset.frame):
        remarks.append(f"From a random sample of {len(frame):,} rows.")
    heads = ["column", "kind", "missing", "spread", "values"]
    return Table("Columns", pd.DataFrame(rows, columns=heads, dtype=object), " ".join(remarks))


def _profile(column: Column, cells: pd.Series) -> tuple[str, ...]:
    present = cells.dropna()
    share = 1 - len(present) / max(1, len(cells))
    missing = Figures("<0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share else "0%")
    describe = _measured if column.role in ("number", "date") else _counted
    spread, values = describe(column, present) if len(present) else ("", "")
    return column.name, column.role, missing, spread, values


def _measured(column: Column, cells: pd.Series) -> tuple[str, str]:
    values = floats(cells.to_numpy())
    values = values[~np.isnan(values)]
    if not len(values):
        return "", ""
    low, high = values.min(), values.max()
    bins = ((values - low) / ((high - low) or 1) * BINS).astype(int).clip(max=BINS - 1)
    spread = _sparkline(np.bincount(bins, minlength=BINS))
    if column.role == "date":
        return spread, " to ".join(pd.Series([cells.min(), cells.max()]).astype(str))
    # Years and codes read badly with a comma.
    comma = "," * int(max(-low, high) >= 1e4)
    marks = low, float(np.median(values)), high
    least, middle, most = (number(mark).replace(",", comma) for mark in marks)
    return spread, f"{least} to {most}, median {middle}"


def _counted(column: Column, cells: pd.Series) -> tuple[str, str]:
    """Names and free text may be personal, so only a category's commonest values are shown."""
    codes = cells.astype("category").array
    used, counts = np.unique(codes.codes, return_counts=True)
    distinct = counted(len(used), "value")
    if column.role != "category":
        return "", distinct
    order = np.argsort(-counts, kind="stable")[:BINS]
    commonest = ", ".join(
        f"{clipped(str(codes.categories[used[at]]), 30)} ({_share(counts[at] / len(cells))})"
        for at in order[:3]
    )
    return _sparkline(counts[order]), f"{distinct}: {commonest}{', …' * (len(used) > 3)}"


def _share(share: float) -> str:
    return "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _sparkline(counts: Array) -> Markup:
    heights = np.ceil(18 * counts / counts.max())
    path = "".join(f"M{5 * at + 2} 18v-{h:.0f}" for at, h in enumerate(heights) if h)
    return Markup(
        f'<svg width="{5 * BINS}" height="18" aria-hidden="true">'
        f'<path d="{path}" stroke="{PALETTE[0]}" stroke-width="4"/></svg>'
    )


def _left_out(result: Result) -> Table:
    by_reason = defaultdict(list)
    for name, reason in result.excluded_columns.items():
        by_reason[reason].append(clipped(name, 40))
    rows = [(listed(names, 12), reason) for reason, names in by_reason.items()]
    return Table("Columns left out", pd.DataFrame(rows, columns=["columns", "reason"]))


def _checks(result: Result) -> Table:
    rows = [
        (
            verdict.expectation.replace("_", " ").capitalize(),
            verdict.column or "",
            clipped(verdict.terms, 80),
            "passed" if verdict.passed else f"failed: {verdict.message}",
        )
        for verdict in result.validation
    ]
    frame = pd.DataFrame(rows, columns=["check", "column", "terms", "outcome"])
    return Table("Validation", frame, "Checked by Great Expectations before anything was fitted.")
