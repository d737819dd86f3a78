"""The outlier filter. It only ever sees training rows."""

import numpy as np

from assay.arrays import Array, Mask
from assay.data.cells import Cells
from assay.estimators.robust import robust_z

LIMIT = 5.0
LARGEST_SHARE = 0.05
PROTECTED_CLASS = 20


def ordinary_rows(cells: Cells, y: Array, classes: bool) -> Mask:
    """All but the few rows that lie far out in a number, or in the target. Small classes stay."""
    values = cells.numbers if classes else np.column_stack([cells.numbers, y])
    score = np.nan_to_num(np.abs(robust_z(values))).max(axis=1, initial=0)
    kept = score <= max(LIMIT, np.quantile(score, 1 - LARGEST_SHARE))
    if classes:
        kept |= np.bincount(y, kept)[y] < PROTECTED_CLASS
    return np.asarray(kept)
