"""`assay.load`, and the finished run that it and `assay.run` return."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from assay.api import jobs
from assay.api.calling import call
from assay.api.frames import as_table
from assay.config.base import at_home
from assay.errors import UsageError, suggest
from assay.models import Stored
from assay.report.notebook import fragment
from assay.report.text import findings
from assay.results import RESULT_FILE


def load(model: str | os.PathLike[str]) -> "Run":
    """Open a results folder, `"NAME"` for that model's champion, or `"NAME@VERSION"`.

    A model is a pickle, which can run any code: open only those that you trust.
    """
    path = at_home(model)
    if isinstance(model, str) and not (path / RESULT_FILE).exists():
        path = call(jobs.locate, model)
    return Run(path)


class Run:
    """A finished run: its figures, its files and its model."""

    def __init__(self, folder: Path) -> None:
        self._stored = Stored.open(folder.absolute())
        self.folder = self._stored.folder
        self.result = self._stored.result
        """Everything in `result.json`."""
        # It is read now, since a later run may replace the folder.
        with warnings.catch_warnings():
            self._model = self._stored.model()
        self._columns = {c.name for c in [*self._model.columns, *self._model.optional]}

    @property
    def best(self) -> str:
        """The winning algorithm's name."""
        return str(self.result.best)

    @property
    def metrics(self) -> dict[str, float]:
        """The winner's final figures, by name."""
        return self.result.metrics

    @property
    def baseline(self) -> dict[str, float]:
        return self.result.baseline

    @property
    def leaderboard(self) -> pd.DataFrame:
        """Each algorithm at its best, the best first."""
        return pd.DataFrame(map(asdict, self.result.leaderboard))

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def table(self, name: str) -> pd.DataFrame:
        """A table of the results folder, such as `trials`, `holdout` or `rules`."""
        known = {path.stem: path for path in sorted(self.folder.glob("*.csv"))}
        if (stem := name.removesuffix(".csv")) not in known:
            raise UsageError(f"This run has no table {name!r}. {suggest(stem, known)}")
        return pd.read_csv(known[stem], keep_default_na=False, na_values=[""])

    def predict(
        self, data: "pd.DataFrame | Mapping[str, Any] | str | os.PathLike[str] | None" = None
    ) -> pd.DataFrame:
        """What `assay predict` writes, for a frame, a file or one row as a dictionary.

        Rows keep the frame's index. A forecaster needs no data.
        """
        batches: list[pd.DataFrame | None]
        if isinstance(data, str | os.PathLike):
            batches = list(self._model.read(Path(data), self._stored.reading()))
        elif isinstance(data, Mapping):
            batches = [as_table(pd.DataFrame([data]), ())]
        else:
            batches = [None if data is None else as_table(data, self._columns)]
        model = self._model
        scored = [model.score(None if raw is None else model.named(raw)) for raw in batches]
        for phrase, count in sum((part.notices for part in scored), Counter[str]()).items():
            warnings.warn(f"{count:,} rows {phrase}.", stacklevel=2)
        if len(scored) == 1:
            return scored[0].frame
        return pd.concat([part.frame for part in scored], ignore_index=True)

    def __repr__(self) -> str:
        return "\n".join([*findings(self.result), f"Results: {self.folder}"])

    def _repr_html_(self) -> str:
        return fragment(self.result)
