"""Checking the batches that a model scores against what it learned from."""

import pandas as pd

from assay.config import Config
from assay.config.core import Expectation
from assay.data.dataset import Dataset
from assay.data.schema import parse_columns
from assay.lifecycle.drift import Tally, shifts
from assay.lifecycle.profile import Profile, sample
from assay.problems.base import Model
from assay.results import Shift

ACROSS_ROWS = ("unique", "increasing", "decreasing", "type")


class Monitor:
    """It keeps counts and no rows, so a file of any length can pass through."""

    def __init__(self, model: Model, profile: Profile, config: Config) -> None:
        histograms = {histogram.column: histogram for histogram in profile.histograms}
        self._columns = tuple(c for c in model.columns if model.rowwise and c.name in histograms)
        self._tallies = {c.name: Tally(histograms[c.name]) for c in self._columns}
        self._expectations = [e for e in config.expectations if self._holds_for_each_row(e)]
        self._threshold = config.drift_threshold

    def watch(self, raw: pd.DataFrame) -> None:
        """Raises `DataError` if the batch fails one of the user's expectations."""
        if not self._columns or raw.empty:
            return
        if self._expectations:
            # Great Expectations takes seconds to load, and most models have no use for it here.
            from assay.validation import reject_failures, validate

            batch = Dataset(raw, parse_columns(raw, self._columns), self._columns)
            reject_failures(validate(batch, [], self._expectations))
        taken = sample(raw)
        parsed = parse_columns(taken, self._columns)
        for name, tally in self._tallies.items():
            tally.add(parsed[name], len(raw) / len(taken))

    def shifts(self) -> list[Shift]:
        return shifts(list(self._tallies.values()), self._threshold)

    def _holds_for_each_row(self, expectation: Expectation) -> bool:
        """Counts, means and shares describe the training table, not a batch to score."""
        arguments, kind = expectation.model_extra or {}, expectation.type
        inputs = {column.name.casefold() for column in self._columns}
        return (
            kind.startswith(("expect_column_values_to_", "expect_column_value_lengths_to_"))
            and not any(word in kind for word in ACROSS_ROWS)
            and not arguments.keys() & {"mostly", "row_condition"}
            and str(arguments.get("column")).casefold() in inputs
        )
