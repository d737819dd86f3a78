"""The outlier filter: the two cheapest detectors. It only ever sees training rows."""

import numpy as np

from assay.arrays import Array, Floats, Mask
from assay.data.cells import Cells
from assay.estimators.robust import Ellipsoid, robust_z, trimmed

LIMIT = 5.0
LARGEST_SHARE = 0.05
PROTECTED_CLASS = 20
MOST_JOINT_COLUMNS = 40
ROWS_PER_COLUMN = 10
SAMPLE = 2000


def ordinary_rows(cells: Cells, y: Array, classes: bool) -> Mask:
    """All but the few rows that lie far out in the numbers and target. Small classes stay."""
    values = cells.numbers if classes else np.column_stack([cells.numbers, y])
    z = np.nan_to_num(robust_z(values), copy=False)
    score = np.abs(z).max(axis=1, initial=0)
    if 1 < z.shape[1] <= min(MOST_JOINT_COLUMNS, len(z) / ROWS_PER_COLUMN):
        # A filled gap would break the relations between columns.
        score = np.maximum(score, _joint(z) * ~np.isnan(values).any(axis=1))
    kept = score <= max(LIMIT, np.quantile(score, 1 - LARGEST_SHARE))
    if classes:
        kept |= np.bincount(y, kept)[y] < PROTECTED_CLASS
    return np.asarray(kept)


def _joint(z: Floats) -> Floats:
    """The Mahalanobis distance beyond a typical row's: it finds odd mixes of usual values."""
    z = np.clip(z, -10 * LIMIT, 10 * LIMIT)
    distances = trimmed(Ellipsoid, z[:: 1 + len(z) // SAMPLE], LARGEST_SHARE, rounds=2)(z)
    return np.asarray(distances - np.median(distances))
