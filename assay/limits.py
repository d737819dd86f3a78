"""The most that assay takes in. Anything larger is refused before it fills the memory."""

from assay.errors import DataError

MOST_ROWS = 50_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 500_000_000
MOST_BYTES = 4 * 2**30
"""Of a table once it is unpacked. A file that is scored in batches may have any length."""
MOST_ROW_BYTES = 4 * 2**20
MOST_JSON_LIST_BYTES = 2**28
"""A list is parsed whole, and then takes over ten times its size."""
MOST_WORKBOOK_BYTES = 2**30
MOST_SHEET_CELLS = 50_000_000
MOST_CLASSES = 1000
MOST_DIMENSIONS = 2000
"""For clustering, outliers and density: numbers, common levels and the topics of texts."""
MOST_YAML_BYTES = 2**20
MOST_YAML_DEPTH = 32
MOST_YAML_VALUES = 200_000
"""Counted with every alias written out."""


def check_limit(subject: object, count: int, most: int, unit: str, advice: str) -> None:
    if count > most:
        raise DataError(f"{subject} has more than {most:,} {unit}, which is the limit. {advice}")


def check_size(subject: object, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table that is past a limit."""
    check_limit(subject, columns, MOST_COLUMNS, "columns", "Keep those that matter.")
    advice = "Use a sample of its rows."
    check_limit(subject, rows, MOST_ROWS, "rows", advice)
    check_limit(subject, rows * columns, MOST_CELLS, "cells", advice)
    check_limit(subject, size, MOST_BYTES, "bytes when unpacked", advice)
