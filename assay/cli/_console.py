"""What the user sees of a command, while the libraries' noise goes to a log file."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from assay.report.progress import Progress
from assay.report.words import number
from assay.search.budget import Budget
from assay.search.trials import Entry, Trial
from assay.workspace import Workspace

LEADERS = 8


@contextlib.contextmanager
def noise_to_log(workspace: Workspace) -> Iterator[TextIO]:
    """Yields the real standard error. Descriptors move, so native code and children obey too."""
    path = workspace.folder("logs") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    saved = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    with path.open("ab") as log:
        for stream in saved:
            stream.flush()
            os.dup2(log.fileno(), stream.fileno())
    try:
        with open(
            saved[sys.stderr], "w", 1, sys.stderr.encoding, "replace", closefd=False
        ) as screen:
            yield screen
    finally:
        for stream, descriptor in saved.items():
            stream.flush()
            os.dup2(descriptor, stream.fileno())
            os.close(descriptor)
        if not path.stat().st_size:
            path.unlink()


class Lines(Progress):
    """For a pipe: a line for each stage and for each new leader."""

    def __init__(self, screen: TextIO, budget: Budget) -> None:
        self._screen, self._budget = screen, budget
        self._leader: float | None = None

    def stage(self, name: str) -> None:
        self.say(name)

    def say(self, text: str) -> None:
        self._screen.write(f"[{self._budget.elapsed:5.1f}s] {text}\n")

    def trial(self, trial: Trial, leaderboard: Sequence[Entry], metric: str) -> None:
        if trial.score is not None and trial.score == leaderboard[0].score != self._leader:
            self._leader = trial.score
            self.say(f"  {trial.algorithm} leads with {metric} {number(trial.score)}")


class Diary(Progress):
    """For a command that runs for days: each line has its date."""

    def __init__(self, screen: TextIO) -> None:
        self._screen = screen

    def say(self, text: str) -> None:
        self._screen.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}\n")


class Board(Progress):
    """For a terminal: the stage, the time used and the leaderboard."""

    def __init__(self, console: Console, budget: Budget) -> None:
        self._console, self._budget = console, budget
        self._stage, self._trials = "start", 0
        self._table = Table(box=None)

    def stage(self, name: str) -> None:
        self._stage = name

    def say(self, text: str) -> None:
        self._console.print(Text(text))

    def trial(self, trial: Trial, leaderboard: Sequence[Entry], metric: str) -> None:
        self._trials += 1
        table = Table("algorithm", f"validation {metric}", "trials", box=None)
        for entry in leaderboard[:LEADERS]:
            if entry.score is not None:
                table.add_row(Text(entry.algorithm), number(entry.score), str(entry.trials))
        self._table = table

    def __rich__(self) -> Group:
        budget = self._budget
        limit = f" of {budget.seconds:g}" if budget.seconds else ""
        state = "keeping the best so far" if budget.interrupted else self._stage
        line = Text(f"{state}: {budget.elapsed:.0f}{limit} s, {self._trials} trials")
        return Group(
            line, ProgressBar(budget.seconds, budget.elapsed, width=48), Text(), self._table
        )


@contextlib.contextmanager
def showing(screen: TextIO, budget: Budget) -> Iterator[Progress]:
    if not screen.isatty():
        yield Lines(screen, budget)
        return
    console = Console(file=screen)
    board = Board(console, budget)
    with Live(board, console=console, transient=True, redirect_stdout=False, redirect_stderr=False):
        yield board
