"""Numbers as people write them: 1,234.5 and 1.234,5, $12, (12) and 12%."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assay.arrays import Floats, Mask
from assay.data.text import TEXT, blanked, cast, holds, is_dated, known, matches, sample

SEMICOLONS = "semicolons"
"""In a frame's `attrs`: its file had them between cells, so points may well mark thousands."""
_SPACE = r" \x{a0}\x{202f}\x{2009}"
_CURRENCY = r"(?:(?:US|AU|CA|NZ|HK|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|kr|zł)"
_BEFORE = rf"^[-+−–(]?[{_SPACE}]*(?:{_CURRENCY}[{_SPACE}]*[-+−–(]?)?"
_AFTER = rf"(?:[eE][-+]?\d+)?[{_SPACE}]*(?:%|{_CURRENCY})?[-)]?$"
_GROUPED = rf"[1-9]\d{{0,2}}(?:[{_SPACE}'\x{{2019}}%s]\d{{3}})+"
_IN_LAKHS = r"[1-9]\d?(?:,\d\d)+,\d{3}"
WITH_POINT = rf"{_BEFORE}(?:(?:\d+|{_GROUPED % ','}|{_IN_LAKHS})(?:\.\d*)?|\.\d+){_AFTER}"
WITH_COMMA = rf"{_BEFORE}(?:(?:\d+|{_GROUPED % '.'})(?:,\d+)?|,\d+){_AFTER}"


@dataclass(frozen=True)
class Notation:
    """What training showed about the cells that could be read in two ways."""

    thousands: str = ","
    """The mark that makes 1,234 or 1.234 a thousand. Empty if both are a little over one."""
    percent: float = 100.0
    """What 12% is divided by: one, in a column where it stands beside a plain 12."""
    counts: bool = False
    """All were whole and some in the thousands, so 1.234 from a file with semicolons is too."""
    spellings: tuple[str, ...] = ()
    """How each value is written, if they are few enough to be classes."""


def read_numbers(cells: pa.Array, notation: Notation) -> Floats:
    """NaN where a cell is empty or no number."""
    if is_dated(cells):
        return np.full(len(cells), np.nan)
    if cells.type in (pa.float16(), pa.float32()):
        # By way of its digits, so that 0.1 is the 0.1 of a text file.
        return _floats(cells.cast(pa.float32()).cast(TEXT))
    if cells.type != TEXT:
        return _floats(cells)
    if not holds(cells, ",." if notation.thousands == "." else ","):
        plain = cast(cells, pa.float64()) or cast(known(cells), pa.float64())
        if plain is not None:
            return _floats(plain)
    text = known(cells)
    thousands = thousands_mark(sample(text)) or notation.thousands
    if not thousands or not holds(text, thousands):
        plain = cast(pc.replace_substring(text, ",", "."), pa.float64())
        if plain is not None:
            return _floats(plain)
    distinct = text.dictionary_encode()
    values = _decorated(distinct.dictionary, thousands, notation.percent)
    return _floats(pa.array(values).take(distinct.indices))


def thousands_mark(text: pa.Array) -> str | None:
    """The mark that is not the decimal one, if the cells show it. One typing error does not."""
    point, comma = matches(text, WITH_POINT), matches(text, WITH_COMMA)
    for mark, proof, against in ((",", point, comma), (".", comma, point)):
        proofs, objections = (proof & ~against).sum(), (against & ~proof).sum()
        if proofs > 4 * objections and 20 * proofs >= doubtful(text, ".,").sum():
            return mark
    return None


def doubtful(text: pa.Array, marks: str) -> Mask:
    """Cells such as 1,234, in which one of `marks` may be either kind of mark."""
    return matches(text, rf"{_BEFORE}[1-9]\d{{0,2}}[{marks}]\d{{3}}{_AFTER}")


def _decorated(text: pa.Array, thousands: str, percent: float) -> Floats:
    point, comma = matches(text, WITH_POINT), matches(text, WITH_COMMA)
    either = np.full(len(text), thousands == ".") if thousands else matches(text, ",")
    digits = pc.replace_substring_regex(text, r"^[^\d.,]+|[^\d]+$|[^\d.,eE+-]", "")
    digits = pc.if_else(
        pa.array(comma & (~point | either)),
        pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", "."),
        pc.replace_substring(digits, ",", ""),
    )
    opened, closed = matches(text, r"\("), matches(text, r"\)")
    values = _floats(blanked(digits, ~(point | comma) | (opened != closed)))
    values[matches(text, r"(?i)^[-+−]?(?:inf|infinity|∞)$")] = np.inf
    values[matches(text, r"^\D*[-−–(]|-$")] *= -1
    shares = matches(text, "%")
    # Rounded, since 1.1 / 100 is not quite the 0.011 that a file would hold.
    values[shares] = np.round(values[shares] / percent, 14)
    return values


def _floats(array: pa.Array) -> Floats:
    floats = array.cast(pa.float64(), safe=False)
    return np.asarray(floats.to_numpy(zero_copy_only=False, writable=True))
