"""JSON Lines, and a JSON list of records."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from assay.data.files import TextFile
from assay.data.text import TEXT, spell
from assay.errors import DataError
from assay.limits import MOST_JSON_LIST_BYTES, MOST_ROW_BYTES, check_limit, check_size

BATCH_CHARACTERS = 2**24
# Numbers stay as they were written, like those of any other text file.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def record_tables(file: TextFile) -> Iterator[pa.Table]:
    """Each table has a column for every key seen so far."""
    names: dict[str, None] = {}
    records = _records(file)
    size = max(1, BATCH_CHARACTERS * (file.top.count("{") or 1) // (1 + len(file.top)))
    while batch := list(islice(records, size)):
        names |= dict.fromkeys(chain.from_iterable(batch))
        check_size(file.path, len(batch), len(names))
        yield pa.table({name: _text([record.get(name) for record in batch]) for name in names})


def _records(file: TextFile) -> Iterator[dict[str, Any]]:
    with file.lines() as lines:
        listed = file.top.lstrip().startswith("[")
        most = MOST_JSON_LIST_BYTES if listed else MOST_ROW_BYTES
        unit = "bytes in a list" if listed else "bytes in a line"
        pieces = iter(partial(lines.read if listed else lines.readline, most + 1), "")
        for number, line in enumerate(pieces, 1):
            check_limit(file.path, len(line), most, unit, "Write a record on each line.")
            if line.isspace():
                continue
            try:
                found = _DECODER.decode(line)
            except (json.JSONDecodeError, RecursionError) as error:
                number += getattr(error, "lineno", 1) - 1 if listed else 0
                raise DataError(
                    f"In {file.path}, line {number} is cut short or not JSON. "
                    'Each line must hold one record, such as {"age": 31}.'
                ) from None
            for record in found if listed else [found]:
                if not isinstance(record, dict):
                    raise DataError(
                        f"In {file.path}, {str(record)[:40]!r} is not a record "
                        'such as {"age": 31}.'
                    )
                yield record


def _text(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, TEXT)
    except pa.ArrowTypeError:
        return pa.array([spell(value) for value in values], TEXT)
