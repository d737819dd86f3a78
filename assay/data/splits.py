"""Holdouts that keep still across seeds and as a file grows."""

import numpy as np
import pandas as pd

from assay.arrays import Array, Mask


def row_keys(hashes: Array) -> Array:
    """A key for each row. Identical rows get different ones, by their count so far."""
    repeat = pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy(np.uint64)
    return np.asarray(pd.util.hash_array(pd.util.hash_array(hashes) + repeat))


def group_keys(ids: pd.DataFrame) -> Array:
    """A key for each row that rows with the same id share."""
    return np.asarray(pd.util.hash_pandas_object(ids, index=False))


def hashed_holdout(keys: Array, share: float) -> Mask:
    return np.asarray(keys / 2.0**64 < share)


def latest_holdout(times: Array, share: float) -> Mask:
    """The latest rows, cut between whole timestamps as near to `share` as they allow."""
    stamps, counts = np.unique(times, return_counts=True)
    later = 1 - np.cumsum(counts)[:-1] / len(times)
    return np.asarray(times > stamps[np.argmin(np.abs(later - share))])
