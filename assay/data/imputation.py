"""EM imputation."""

from collections.abc import Iterator

import numpy as np

from assay.arrays import Floats, Ints, Mask

MOST_COLUMNS = 200
MOST_ROWS = 5000
ROUNDS = 30
SHRINKAGE = 0.01
BLOCK_CELLS = 4_000_000


class GaussianImputer:
    """Fills a gap with its expectation given the row's other numbers.

    The multivariate normal is fitted by expectation-maximisation (Dempster et al., 1977).
    """

    def __init__(self, values: Floats) -> None:
        values = values[:: 1 + len(values) // MOST_ROWS]
        known = np.maximum((~np.isnan(values)).sum(axis=0), 1)
        self._centre = np.nansum(values, axis=0) / known
        self._spread = np.sqrt(np.nansum((values - self._centre) ** 2, axis=0) / known)
        self._spread[self._spread == 0] = 1
        z, identity = (values - self._centre) / self._spread, np.eye(values.shape[1])
        self._mean, self._precision = np.zeros(len(identity)), identity
        for _ in range(ROUNDS):
            filled, doubt = self._expect(z)
            self._mean, before = filled.mean(axis=0), self._precision
            scatter = (filled - self._mean).T @ (filled - self._mean) + doubt
            self._precision = np.linalg.inv(scatter / len(z) + SHRINKAGE * identity)
            if np.allclose(before, self._precision, rtol=1e-2, atol=1e-2):
                break

    def __call__(self, values: Floats) -> Floats:
        filled = self._expect((values - self._centre) / self._spread)[0]
        return np.where(np.isnan(values), self._centre + self._spread * filled, values)

    def _expect(self, z: Floats) -> tuple[Floats, Floats]:
        """The rows with their gaps filled, and the summed covariance of what was filled in."""
        shifts, doubt = np.nan_to_num(z - self._mean), np.zeros_like(self._precision)
        pulls = shifts @ self._precision
        for rows, gaps in _by_gap_count(np.isnan(z)):
            cells = gaps[:, :, None], gaps[:, None, :]
            covariance = np.linalg.inv(self._precision[cells])
            own = rows[:, None], gaps
            shifts[own] = -(covariance @ pulls[own][:, :, None])[:, :, 0]
            np.add.at(doubt, cells, covariance)
        return self._mean + shifts, doubt


def _by_gap_count(missing: Mask) -> Iterator[tuple[Ints, Ints]]:
    """Rows with as many gaps as each other, and their columns: such rows are solved together."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        for block in np.array_split(rows, 1 + len(rows) * count**2 // BLOCK_CELLS):
            yield block, np.nonzero(missing[block])[1].reshape(len(block), count)
