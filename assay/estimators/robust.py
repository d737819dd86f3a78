"""Location and spread that outliers do not move."""

import numpy as np

from assay.arrays import Floats

MAD_TO_SIGMA = 1.4826
MEAN_DEVIATION_TO_SIGMA = 1.2533


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Each column's median and scaled median deviation (Iglewicz and Hoaglin, 1993).

    Where most values are equal, the mean deviation stands in.
    """
    values = np.where(np.isnan(values).all(axis=0), 0, values)
    centre = np.nanmedian(values, axis=0)
    gaps = np.abs(values - centre)
    spread = MAD_TO_SIGMA * np.nanmedian(gaps, axis=0)
    spread = np.where(spread > 0, spread, MEAN_DEVIATION_TO_SIGMA * np.nanmean(gaps, axis=0))
    return centre, np.where(spread > 0, spread, 1)


def robust_z(values: Floats) -> Floats:
    centre, spread = centre_and_spread(values[:: 1 + len(values) // 50_000])
    return (values - centre) / spread
