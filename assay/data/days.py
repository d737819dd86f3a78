"""The days that a written date can mean."""

import re
from contextlib import suppress
from datetime import date, timedelta

from assay.config.reading import DateOrder

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
LAST_SHORT_YEAR = 39
"""39 is 2039, and 40 is 1940."""
_MONTH_NAMES = (
    "jan january januar janvier janv enero ene gennaio gen januari janeiro",
    "feb february februar février févr febrero febbraio februari fevereiro fev",
    "mar march märz mär mrz mars marzo maart mrt março",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag mei maio",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTHS = {name: str(at) for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +|(?<=\d)(?:st|nd|rd|th)\b| (?:of|de)\b|[月日]$"
)
_YEAR, _NAME, _GAP = r"(?P<y>\d{4}|\d\d)", r"(?P<m>[^\W\d]{3,10})", r"[-/., ]*"
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"(?P<y>\d{4})[-/. 年] ?(?P<m>\d\d?)[-/. 月] ?(?P<d>\d\d?)\.?",
        r"(?P<y>\d{4})(?:[-/年]|[- ]?m)(?P<m>\d\d?)",
        r"(?P<m>\d\d?)[-/.](?P<y>\d{4})",
        r"(?P<y>\d{4})(?:(?P<m>\d\d)(?P<d>\d\d)?)?",
        rf"(?P<y>\d{{4}}){_GAP}q(?P<q>[1-4])",
        rf"q(?P<q>[1-4]){_GAP}{_YEAR}",
        rf"(?P<q>[1-4])q{_GAP}{_YEAR}",
        rf"(?P<y>\d{{4}}){_GAP}w(?P<w>\d\d?)(?:-(?P<d>[1-7]))?",
        rf"(?P<d>\d\d?){_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}(?P<d>\d\d?)[-/., ]+{_YEAR}",
        rf"{_NAME}{_GAP}(?P<y>\d{{4}})",
        rf"{_NAME}(?:-| ')(?P<y>\d\d)",
        rf"(?P<y>\d{{4}}){_GAP}{_NAME}(?:{_GAP}(?P<d>\d\d?))?",
    )
]
# With points and a short year the other parts need two digits: 1.2.10 is a version.
_UNORDERED = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?<!\.\d\.\d\d)")
SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


def possible_days(written: str) -> list[date | None]:
    """The day that lower-case text means under each of `ORDERS`. A period is its first day."""
    written = _FILLER.sub("", written)
    if parts := _UNORDERED.fullmatch(written):
        a, b, c = parts.groups()
        short = len(a) == len(c) == 2 and "." not in written
        return [_day(c, b, a), _day(c, a, b), _day(a, b, c) if short else None]
    if len(written) == 5 and written.isdecimal():
        return [SPREADSHEET_DAY_ZERO + timedelta(int(written))] * len(ORDERS)
    found = next(filter(None, (shape.fullmatch(written) for shape in _SHAPES)), None)
    return [_day(**found.groupdict("")) if found else None] * len(ORDERS)


def _day(y: str, m: str = "", d: str = "", q: str = "", w: str = "") -> date | None:
    year = int(y) if len(y) == 4 else int(y) + (2000 if int(y) <= LAST_SHORT_YEAR else 1900)
    with suppress(ValueError):
        if w:
            return date.fromisocalendar(year, int(w), int(d or 1))
        return date(year, 3 * int(q) - 2 if q else int(MONTHS.get(m, m) or 1), int(d or 1))
    return None
