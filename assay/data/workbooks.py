"""Sheets of Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from assay.errors import DataError, UsageError, some, suggest
from assay.exhibits import Note
from assay.limits import MOST_SHEET_CELLS, MOST_WORKBOOK_BYTES, check_limit

_ADVICE = "Save the table alone, as CSV."
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def read_sheet(path: Path, wanted: str | None) -> tuple[list[list[Any]], list[Note]]:
    """The rows of a sheet, with "" for an empty cell."""
    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            name, rows = _first_table(book, [_named(wanted, names)] if wanted else _visible(book))
    except CalamineError as error:
        raise DataError(f"{path} is damaged, locked or no workbook ({error}). {_ADVICE}") from None
    others = [other for other in names if other != name]
    note = Note(f"Read the sheet {name!r}, not {some(others, 5)}. To choose, use --set sheet=NAME.")
    return rows, [note] if others and not wanted else []


def _named(wanted: str, names: list[str]) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted in map(str, range(1, len(names) + 1)):
        return names[int(wanted) - 1]
    raise UsageError(f"sheet: there is no sheet {wanted!r}. {suggest(wanted, names)}")


def _visible(book: CalamineWorkbook) -> list[str]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]


def _first_table(book: CalamineWorkbook, names: list[str]) -> tuple[str, list[list[Any]]]:
    """Passes over covers and notes. If no sheet looks like a table, the longest is taken."""
    longest = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 10 and sheet.width > 1:
            return sheet.name, sheet.to_python()
        if sheet.height and (not longest or sheet.height > longest.height):
            longest = sheet
    return (longest.name, longest.to_python()) if longest else ("", [])


def _check_size(path: Path) -> None:
    """Calamine allots memory for every cell up to the farthest, and aborts if there is none."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_limit(path, size, MOST_WORKBOOK_BYTES, "bytes when unpacked", _ADVICE)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    unit = "cells up to the last filled row and column of a sheet"
                    check_limit(path, _area(sheet), MOST_SHEET_CELLS, unit, _ADVICE)


def _area(sheet: IO[bytes]) -> int:
    block = sheet.read(2**20)
    stated = _DIMENSION.search(block)
    if stated and (area := _column_number(stated[1]) * int(stated[2])) <= MOST_SHEET_CELLS:
        return area
    # The stated range includes cells that are only formatted.
    rows = columns = 0
    while len(block) > 200 and rows * columns <= MOST_SHEET_CELLS:
        if cells := _FILLED_CELL.findall(block):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
        block = block[-200:] + sheet.read(2**20)
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters)))
