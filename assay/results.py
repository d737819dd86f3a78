"""`result.json`, and the folder that it describes."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue, ValidationError

from assay.errors import AssayError, UsageError
from assay.exhibits import Note
from assay.search.trials import Entry

FORMAT = 1
RESULT_FILE = "result.json"


@dataclass(frozen=True)
class Verdict:
    """The outcome of one validation check."""

    expectation: str
    column: str | None
    passed: bool
    message: str | None = None


@dataclass(frozen=True)
class Part:
    """One of the settings that the winner is made of."""

    algorithm: str
    params: dict[str, JsonValue]
    weight: float


class Result(BaseModel):
    """A run's record. It is filled in stage by stage, so a failed run keeps what it had."""

    format: int = FORMAT
    status: Literal["succeeded", "rejected", "failed"] = "failed"
    error: str | None = None
    name: str
    problem: str | None = None
    metric: str | None = None
    higher_is_better: bool = False
    headline: list[str] = []
    """The metrics for a short summary, the one that chose first."""
    best: str | None = None
    basis: str | None = None
    metrics: dict[str, float] = {}
    intervals: dict[str, tuple[float, float]] = {}
    baseline: dict[str, float] = {}
    leaderboard: list[Entry] = []
    recipe: list[Part] = []
    excluded_columns: dict[str, str] = {}
    notes: list[Note] = []
    validation: list[Verdict] = []
    rows: int | None = None
    data_digest: str | None = None
    holdout_digest: str | None = None
    seconds: float = 0.0
    versions: dict[str, str] = {}
    mlflow_run_id: str | None = None
    model_version: int | None = None
    promoted: bool = False
    files: list[str] = []
    """What assay wrote in the folder. Nothing else there is ever replaced."""

    @classmethod
    def read(cls, folder: Path) -> "Result":
        try:
            result = cls.model_validate_json((folder / RESULT_FILE).read_bytes())
        except (OSError, ValidationError):
            raise UsageError(
                f"{folder} is not a results folder: it has no {RESULT_FILE} of ours."
            ) from None
        if result.format > FORMAT:
            raise UsageError(f"{folder} was written by a newer assay. Upgrade to open it.")
        return result

    def write(self, folder: Path) -> None:
        self.files = sorted({path.name for path in folder.iterdir()} | {RESULT_FILE})
        (folder / RESULT_FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")


def earlier_result(out: Path) -> Result | None:
    """The result in `out`. Refuses a path that holds anything else, or cannot be written."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise UsageError(f"Cannot write results to {out}: {error.strerror}.") from None
    if not any(not path.name.startswith(".") for path in out.iterdir()):
        return None
    try:
        earlier = Result.read(out)
    except UsageError:
        earlier = None
    if earlier is None or RESULT_FILE not in earlier.files:
        raise UsageError(
            f"{out} holds files that are not assay's. Give --out a new or empty folder."
        )
    return earlier


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder to fill. It replaces the earlier results in `out` only once it is whole."""
    earlier = earlier_result(out)
    ours = earlier.files if earlier else []
    try:
        with tempfile.TemporaryDirectory(dir=out, prefix=".staging-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            for path in new.iterdir():
                if path.name not in ours and os.path.lexists(out / path.name):
                    raise UsageError(
                        f"{out / path.name} is not assay's, so it stays. Use another --out."
                    )
            for path in out.iterdir():
                if path.name in ours:
                    path.rename(old / path.name)
            for path in sorted(new.iterdir(), key=lambda path: path.name == RESULT_FILE):
                path.rename(out / path.name)
    except (OSError, shutil.Error) as error:
        raise AssayError(f"Cannot write results to {out}: {error}") from None
