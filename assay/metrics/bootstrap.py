"""Bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Floats, Ints

RESAMPLES = 400


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Resamples of whole groups, as row weights. The first row is the sample itself.

    Of many rows it takes a subset, and narrows the intervals to the full size.
    """

    rows: Ints
    counts: Floats
    narrowing: float

    @classmethod
    def of(cls, groups: Array, most_rows: int) -> "Bootstrap":
        random = np.random.default_rng(0)
        group = np.unique(groups, return_inverse=True)[1]
        total = int(group.max()) + 1
        taken = min(total, max(30, total * most_rows // len(group)))
        group = random.permutation(total)[group]
        rows = np.flatnonzero(group < taken)
        resamples = int(np.clip(RESAMPLES * most_rows // len(rows), 50, RESAMPLES))
        draws = random.integers(taken, size=(resamples, taken))
        counts = np.array([np.ones(taken), *(np.bincount(d, minlength=taken) for d in draws)])
        return cls(rows, counts[:, group[rows]], float(np.sqrt(taken / total)))

    def interval(self, value: float, resampled: Floats) -> tuple[float, float] | None:
        """The 95% interval round `value`, from a metric's value on each row of `counts`."""
        shifts = resampled[1:] - resampled[0]
        shifts = shifts[np.isfinite(shifts)]
        if len(shifts) < len(resampled) / 2:
            return None
        low, high = value + self.narrowing * np.quantile(shifts, [0.025, 0.975])
        return float(low), float(high)
