"""Where a run's rows come from: a file, a pattern of files, or an SQL query."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import pandas as pd

from assay.config import Config
from assay.config.lifecycle import VARIABLE
from assay.data.margins import without_empty_rows
from assay.data.reading import Source
from assay.errors import AssayError, DataError, UsageError, some
from assay.exhibits import Note
from assay.limits import check_size

if TYPE_CHECKING:
    from sqlalchemy import Engine

CONNECT_SECONDS = 5
CHUNK_ROWS = 100_000
MOST_NOTES = 10
TAKE_A_TIMEOUT = ("postgresql", "mysql", "mariadb")


def read_source(config: Config) -> tuple[pd.DataFrame, list[Note]]:
    """The cells as typed, and what reading them has shown."""
    if config.query:
        return _read_query(config, config.query), []
    sources = [Source(path, config) for path in source_files(config.data)]
    frames: list[pd.DataFrame] = []
    notes, rows = list[Note](), 0
    for source in sources:
        frame = without_empty_rows(source.table())
        frames.append(frame)
        notes += source.notes
        check_size(config.data, rows := rows + len(frame), frame.shape[1])
        if odd := set(frames[0]) ^ set(frame):
            raise DataError(
                f"{source.path} and {sources[0].path} differ in the columns {some(sorted(odd))}. "
                "All the files of a pattern need the same ones."
            )
    if len(frames) > 1:
        notes = [Note(f"Read {len(frames):,} files."), *list(dict.fromkeys(notes))[:MOST_NOTES]]
    return _stacked(frames), notes


def source_files(path: Path) -> list[Path]:
    """The files that match a pattern, in order of name. A file's own name is never a pattern."""
    if os.path.lexists(path):
        return [path]
    base = next((parent for parent in path.parents if parent.is_dir()), Path())
    pattern = path.relative_to(base)
    if not re.search(r"[*?[]", str(pattern)):
        return [path]
    try:
        found = [file for file in base.glob(str(pattern)) if file.is_file()]
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from None
    # Hidden files are other programs' locks and half-written copies.
    if files := sorted(file for file in found if not file.name.startswith((".", "~$"))):
        return files
    raise UsageError(f"No file matches {path}.")


def open_database(url: str) -> "Engine":
    """An engine that soon gives up on a server that does not answer."""
    from sqlalchemy import NullPool, create_engine

    patience = {"connect_timeout": CONNECT_SECONDS} if url.startswith(TAKE_A_TIMEOUT) else {}
    return create_engine(url, poolclass=NullPool, connect_args=patience)


def _read_query(config: Config, query: str) -> pd.DataFrame:
    from sqlalchemy.exc import ArgumentError, DBAPIError, ResourceClosedError

    shown = config.database or str(config.data)
    try:
        # The transaction is never committed.
        connection = open_database(_url(config)).connect()
    except (ArgumentError, ValueError):
        raise UsageError(
            f"database: {shown} is not a URL such as postgresql://user:${{PASSWORD}}@host/name."
        ) from None
    except ImportError as error:
        raise UsageError(f"database: {shown} needs the driver {error.name}. Install it.") from None
    except DBAPIError as error:
        raise AssayError(f"Cannot connect to {shown}: {_first_line(error.orig)}") from None
    try:
        with connection:
            # Otherwise `%` in the user's SQL would be read as a placeholder.
            plain = connection.execution_options(no_parameters=True, stream_results=True)
            chunks: list[pd.DataFrame] = []
            for chunk in pd.read_sql_query(
                query, plain, chunksize=CHUNK_ROWS, dtype_backend="numpy_nullable"
            ):
                chunks.append(chunk)
                check_size("The query's result", sum(map(len, chunks)), chunk.shape[1])
    except ResourceClosedError:
        raise UsageError("query must be a statement that gives rows, such as SELECT.") from None
    except (DBAPIError, pd.errors.DatabaseError) as error:
        cause = error if isinstance(error, DBAPIError) else error.__cause__
        reason = _first_line(getattr(cause, "orig", cause))
        raise UsageError(f"The query failed on {shown}: {reason}") from None
    if len(twice := chunk.columns[chunk.columns.duplicated()]):
        raise UsageError(f"The query gives {some(twice.unique())} twice. Rename one with AS.")
    return _stacked(chunks)


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return pd.concat(filled, ignore_index=True) if len(filled) > 1 else filled[0]


def _url(config: Config) -> str:
    if not (template := config.database):
        if not config.data.is_file():
            raise UsageError(f"There is no file {config.data}.")
        return f"sqlite:///{quote(config.data.as_uri())}?mode=ro&uri=true"

    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise UsageError(f"database needs the environment variable {match[1]}. Set it.")
        credential = "@" in template[match.end() :] or "?" in template[: match.start()]
        return quote(os.environ[match[1]], safe="") if credential else os.environ[match[1]]

    return VARIABLE.sub(value, template)


def _first_line(error: BaseException | None) -> str:
    return str(error).strip().partition("\n")[0]
