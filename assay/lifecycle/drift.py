"""New data against the data that a model learned from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtri

from assay.arrays import Array
from assay.data.dataset import Dataset
from assay.errors import some
from assay.exhibits import Note
from assay.lifecycle.profile import ROWS_FILE, Histogram, Profile, sample
from assay.models import Stored
from assay.results import Shift, Verdict

FEWEST_ROWS = 30
FALSE_ALARMS = 0.001
TYPED = {"number": "numbers", "date": "dates"}


class Tally:
    """One column's shares, added up batch by batch in constant memory."""

    def __init__(self, histogram: Histogram) -> None:
        self._histogram = histogram
        self._counts = np.zeros(len(histogram.counts))
        self._rows = 0

    def add(self, values: pd.Series, weight: float = 1.0) -> None:
        """`weight` is how many rows each of these stands for."""
        self._counts += weight * self._histogram.count(values)
        self._rows += len(values)

    def shift(self, threshold: float) -> Shift | None:
        """The population stability index. It counts only if chance would not explain it."""
        histogram, rows = self._histogram, self._rows
        if rows < FEWEST_ROWS:
            return None
        before, seen = histogram.shares, self._counts / self._counts.sum()
        now = (seen * rows + before * len(before) / 2) / (rows + len(before) / 2)
        psi = float(np.sum((now - before) * np.log(now / before)))
        # Without a shift, the index over (1/n + 1/m) follows the chi-squared law.
        chance = chdtri(len(before) - 1, FALSE_ALARMS) * (1 / rows + 1 / sum(histogram.counts))
        then = np.array(histogram.counts) / sum(histogram.counts)
        most = int(np.argmax(seen - then))
        change = f"{histogram.labels[most]}: {then[most]:.0%} of rows before, {seen[most]:.0%} now"
        return Shift(histogram.column, round(psi, 4), bool(psi >= max(threshold, chance)), change)


def shifts(tallies: Sequence[Tally], threshold: float) -> list[Shift]:
    """The largest first."""
    measured = filter(None, (tally.shift(threshold) for tally in tallies))
    return sorted(measured, key=lambda shift: (not shift.shifted, -shift.psi))


def drift_notes(drift: Sequence[Shift], since: str) -> list[Note]:
    if not (moved := [shift for shift in drift if shift.shifted]):
        return []
    first = moved[0]
    text = f"Shifted since {since}: {some([shift.column for shift in moved], 6)}."
    return [
        Note(f"{text} Most of all {first.column!r} (PSI {first.psi:.2f}; {first.change}).", True)
    ]


def drift_since(champion: Stored, dataset: Dataset, marks: Array, threshold: float) -> list[Shift]:
    """Of the rows that the champion never saw: among old ones, a shift would be watered down."""
    new = sample(dataset.frame[~np.isin(marks, np.load(champion.folder / ROWS_FILE))])
    roles = {column.name: column.role for column in dataset.columns}
    tallies = []
    for histogram in Profile.read(champion.folder).histograms:
        if roles.get(histogram.column) == histogram.role:
            tallies.append(Tally(histogram))
            tallies[-1].add(new[histogram.column])
    return shifts(tallies, threshold)


def schema_verdicts(champion: Stored, dataset: Dataset, *, may_drop: bool) -> list[Verdict]:
    """A verdict for each column that the champion needs."""
    columns = {column.name: column for column in dataset.columns}
    profile = {h.column: h for h in Profile.read(champion.folder).histograms}
    verdicts = []
    for name in champion.result.inputs:
        before, column, fault = profile.get(name), columns.get(name), None
        if before is None or (column is None and may_drop):
            continue
        if column is None:
            fault = "is missing"
        elif dataset.frame[name].isna().all():
            fault = "is empty" if before.shares[-1] < 0.5 else None
        elif before.role in TYPED and column.role != before.role:
            fault = f"no longer holds {TYPED[before.role]}"
        message = fault and (
            f"The column {name!r} {fault}, and the champion, {champion.title}, needs it. "
            "Mend the data or, if this is meant, run with --set check_schema=false."
        )
        verdicts.append(Verdict("expect_column_to_suit_the_champion", name, not fault, message))
    return verdicts
