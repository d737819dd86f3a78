"""A user's file as bytes or text, unpacked, and the errors that come of reading it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, TypeAlias

import pyarrow as pa
from charset_normalizer import from_bytes

from assay.errors import DataError, UsageError, some
from assay.exhibits import Note
from assay.limits import MOST_ROW_BYTES, check_limit, check_size

PACKED = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zip": None}
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
FORMATS = "CSV, TSV, Excel, Parquet or JSON Lines"
Format: TypeAlias = Literal["delimited", "parquet", "workbook", "records"]
_FORMATS: dict[str, Format] = {
    **dict.fromkeys([".parquet", ".pq", ".parq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "records"),
}


def suffix_of(path: Path) -> str:
    """The suffix that names the format: `.csv` for `sales.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in PACKED else path).suffix.lower()


def format_of(path: Path) -> Format:
    """By the file's suffix. Any that is not known stands for delimited text."""
    return _FORMATS.get(suffix_of(path), "delimited")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns what goes wrong in reading a file into a message."""
    if not path.is_file():
        raise UsageError(
            f"{path} is a folder. Name a file." if path.is_dir() else f"There is no file {path}."
        )
    try:
        yield
    except PermissionError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except MemoryError:
        raise DataError(f"{path} does not fit in memory. Use a sample of its rows.") from None
    except (OSError, EOFError, UnicodeError, pa.ArrowException, zipfile.error, zlib.error) as error:
        reason = " ".join(str(error).split())[:200].rstrip(".")
        if isinstance(error, UnicodeError) or "invalid UTF8" in reason:
            raise DataError(f"{path} changes its encoding midway. Save it as UTF-8.") from None
        raise DataError(
            f"{path} is damaged or cut short ({reason}). Save it again as {FORMATS}."
        ) from None


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip":
        with pa.input_stream(path, PACKED.get(path.suffix.lower())) as stream:
            yield stream
        return
    with ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(path))
        files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(files) != 1:
            raise DataError(f"{path} must hold one file, not {some(files, 4) or 0}. Unpack it.")
        try:
            member = stack.enter_context(archive.open(files[0]))
        except RuntimeError:
            raise DataError(f"{path} is locked or packed in an unusual way. Unpack it.") from None
        yield member


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    top: str
    """The first whole lines."""
    short: bool
    """Whether those are all."""

    @classmethod
    def open(cls, path: Path) -> "TextFile":
        with unpacked(path) as stream:
            top = stream.read(MOST_ROW_BYTES + 1)
        if not (short := len(top) <= MOST_ROW_BYTES):
            end = max(top.rfind(b"\n", 0, -1), top.rfind(b"\r", 0, -1))
            if end < 0:
                check_limit(path, len(top), MOST_ROW_BYTES, "bytes in a line", f"Use {FORMATS}.")
            top = top[: end + end % 2]
        # A table is not prose: judged by its looks, UTF-8 with a few symbols loses to cp1252.
        text = from_bytes(top, steps=1, chunk_size=1, threshold=10, cp_isolation=ENCODINGS).best()
        if text is None or "\0" in str(text):
            raise DataError(f"{path} holds bytes that are not text. Save it as {FORMATS}.")
        return cls(path, text.encoding, str(text), short)

    @property
    def notes(self) -> list[Note]:
        """Any bytes pass for Windows-1252, so that reading is a guess."""
        text = "The file was read as Windows-1252. If its letters look wrong, save it as UTF-8."
        return [Note(text)] if self.encoding == "cp1252" else []

    @contextmanager
    def lines(self) -> Iterator[IO[str]]:
        with unpacked(self.path) as stream:
            yield io.TextIOWrapper(stream, self.encoding.replace("utf_8", "utf_8_sig"), newline="")

    def check_size(self, columns: int) -> None:
        """Refuse a file that is past a limit, without holding it in memory."""
        check_size(self.path, 0, columns, self.path.stat().st_size)
        lines = size = 0
        with unpacked(self.path) as stream:
            while not self.short and (block := stream.read(MOST_ROW_BYTES)):
                lines, size = lines + block.count(b"\n"), size + len(block)
                check_size(self.path, lines - 1, columns, size)
