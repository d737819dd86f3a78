"""`result.json`, and the folder that it describes."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock
from pydantic import BaseModel, Field, JsonValue, ValidationError

from assay.errors import AssayError, UsageError
from assay.exhibits import Note
from assay.locks import try_lock
from assay.search.trials import Entry, Ingredient

FORMAT = 1
RESULT_FILE = "result.json"
CONFIG_FILE = "config.yaml"
STAGING = ".staging-"


@dataclass(frozen=True)
class Verdict:
    """The outcome of one validation check."""

    expectation: str
    column: str | None
    passed: bool
    message: str | None = None
    terms: str = ""
    """Its other arguments, such as its bounds."""


@dataclass(frozen=True)
class Contest:
    """The paired test of a challenger against the champion. Scores are in the run's metric."""

    cases: int
    groups: int
    champion: float
    challenger: float
    p_value: float
    """One-sided: the chance of so large a gain, were the challenger no better."""


@dataclass(frozen=True)
class Shift:
    """How far a column has moved from the data that a model learned from."""

    column: str
    psi: float
    shifted: bool
    change: str
    """The share that moved most, in words."""


class Result(BaseModel):
    """A run's record. It is filled in stage by stage, so a failed run keeps what it had."""

    format: int = FORMAT
    status: Literal["succeeded", "rejected", "failed", "unchanged"] = "failed"
    """An `unchanged` run, which a schedule skipped, writes no folder."""
    error: str | None = None
    name: str
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    scheduled: bool = False
    problem: str | None = None
    target: str | None = None
    """As the data spells it."""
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
    recipe: list[Ingredient] = []
    question: dict[str, JsonValue] = {}
    """The settings that say what is asked, as opposed to how the answer is sought."""
    columns: list[str] = []
    inputs: list[str] = []
    """The columns that the model needs."""
    excluded_columns: dict[str, str] = {}
    notes: list[Note] = []
    validation: list[Verdict] = []
    drift: list[Shift] = []
    rows: int | None = None
    data_digest: str | None = None
    holdout_digest: str | None = None
    fingerprint: str | None = None
    """Of the data and the config together."""
    seconds: float = 0.0
    evaluation_seconds: float = 0.0
    """What scoring the winner and its final fit took."""
    versions: dict[str, str] = {}
    mlflow_run_id: str | None = None
    model_version: int | None = None
    promoted: bool = False
    promotion: str | None = None
    """Why the model did or did not become the champion."""
    contest: Contest | None = None
    champion_version: int | None = None
    """The champion once this run had ended."""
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
        """Describe a folder that holds nothing but ours."""
        self.files = sorted({path.name for path in folder.iterdir()} | {RESULT_FILE})
        self.rewrite(folder)

    def rewrite(self, folder: Path) -> None:
        partial = folder / f".{RESULT_FILE}"
        partial.write_text(self.model_dump_json(indent=2), encoding="utf-8")
        partial.replace(folder / RESULT_FILE)


def earlier_result(out: Path) -> Result | None:
    """The result in `out`. Refuses a path that holds anything else, or cannot be written."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
        _undo_killed_writes(out)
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
    earlier_result(out)
    try:
        scratch = Path(tempfile.mkdtemp(dir=out, prefix=STAGING))
        lock = try_lock(scratch / "lock")
        try:
            (scratch / "new").mkdir()
            yield scratch / "new"
            _swap(scratch, out)
        finally:
            _discard(scratch, out, lock)
    except (OSError, shutil.Error) as error:
        raise AssayError(f"Cannot write results to {out}: {error}") from None


def _swap(scratch: Path, out: Path) -> None:
    earlier = earlier_result(out)
    ours, new, old = earlier.files if earlier else [], scratch / "new", scratch / "old"
    for path in new.iterdir():
        if path.name not in ours and os.path.lexists(out / path.name):
            raise UsageError(f"{out / path.name} is not assay's, so it stays. Use another --out.")
    old.mkdir()
    for path in out.iterdir():
        if path.name in ours:
            path.rename(old / path.name)
    for path in sorted(new.iterdir(), key=lambda path: path.name == RESULT_FILE):
        path.rename(out / path.name)


def _discard(scratch: Path, out: Path, lock: BaseFileLock | None) -> None:
    """Remove a staging folder. If its swap stopped halfway, the earlier results come back."""
    new, old = scratch / "new", scratch / "old"
    if old.exists() and (new / RESULT_FILE).exists():
        for name in Result.read(new).files:
            if not (new / name).exists():
                (out / name).rename(new / name)
        for path in old.iterdir():
            path.rename(out / path.name)
    shutil.rmtree(old, ignore_errors=True)
    if lock:
        lock.release()
    shutil.rmtree(scratch, ignore_errors=True)


def _undo_killed_writes(out: Path) -> None:
    # `new` is made under the lock, so a folder without it may be a live command's.
    for new in out.glob(f"{STAGING}*/new"):
        if lock := try_lock(new.parent / "lock"):
            _discard(new.parent, out, lock)


def default_folder(workspace: Path, result: Result) -> Path:
    stamp = f"{result.started.astimezone():%Y%m%d-%H%M%S}-{(result.mlflow_run_id or 'local')[:8]}"
    return workspace / "results" / result.name / stamp
