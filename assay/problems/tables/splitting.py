"""The holdout and the folds of a table."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Ints, Mask
from assay.data.splits import hashed_holdout, latest_holdout
from assay.errors import DataError
from assay.problems.tables.sample import Sample

FOLDS = 5
TIME_FOLDS = 3
FEWEST_ROWS_FOR_HOLDOUT = 150
FEWEST_GROUPS_FOR_HOLDOUT = 20
FEWEST_TO_HOLD_OUT = 5
"""A class with fewer rows keeps them all for training."""
ENOUGH_VALIDATION_ROWS = 6000
ENOUGH_MINORITY_ROWS = 400
MOST_VALIDATION_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    valid: Ints


@dataclass(frozen=True, eq=False)
class Split:
    holdout: Ints
    """Empty under nested cross-validation."""
    folds: list[Fold]
    how: str
    pairs: dict[tuple[int, int], Fold]
    """For nested cross-validation: fits that leave out two folds, and predict both in turn."""

    @property
    def nested(self) -> bool:
        return not len(self.holdout)

    @property
    def validation(self) -> Ints:
        return np.concatenate([fold.valid for fold in self.folds])


def split_sample(sample: Sample, strata: Ints | None, share: float, seed: int) -> Split:
    """`strata` holds the class of each row, if there are classes."""
    if sample.times is not None:
        return _by_time(sample, sample.times, share)
    units = sample.keys if sample.groups is None else sample.groups
    how = "by row" if sample.groups is None else "by id"
    if sample.tested.any():
        held, how = sample.tested, "by the test file"
    else:
        held = hashed_holdout(units, share)
        if strata is not None:
            rare = np.bincount(strata)[strata] < FEWEST_TO_HOLD_OUT
            held &= ~np.isin(units, units[rare])
        if _too_small(units, held, strata):
            held = np.zeros(len(units), bool)
    rest = np.flatnonzero(~held)
    part = _deal(units[rest], None if strata is None else strata[rest], seed)
    count = int(part.max()) + 1
    if count < 3:
        raise DataError(f"--id has only {count} different values, and splitting by it takes three.")
    folds = [Fold(rest[part != k], rest[part == k]) for k in range(count)]
    if held.any():
        return Split(np.flatnonzero(held), _enough(folds, strata, seed), how, {})
    pairs = {
        (a, b): Fold(rest[(part != a) & (part != b)], np.r_[folds[a].valid, folds[b].valid])
        for a, b in itertools.combinations(range(count), 2)
    }
    return Split(np.flatnonzero(held), folds, how, pairs)


def _too_small(units: Array, held: Mask, strata: Ints | None) -> bool:
    few = len(units) < FEWEST_ROWS_FOR_HOLDOUT or len(np.unique(units)) < FEWEST_GROUPS_FOR_HOLDOUT
    if few or not held.any() or len(np.unique(units[~held])) < FOLDS:
        return True
    return strata is not None and min(_minority(strata[held]), _minority(strata[~held])) < 3


def _minority(strata: Ints) -> int:
    return len(strata) - int(np.bincount(strata).max())


def _deal(units: Array, strata: Ints | None, seed: int) -> Ints:
    """A fold for each row: units are shuffled, sorted by their rarest class, and dealt in turn."""
    unique, unit = np.unique(units, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(unique))
    if strata is not None:
        rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata]
        rarest = np.full(len(unique), rarity.max())
        np.minimum.at(rarest, unit, rarity)
        order = order[np.argsort(rarest[order], kind="stable")]
    return np.asarray((np.argsort(order) % FOLDS)[unit])


def _enough(folds: list[Fold], strata: Ints | None, seed: int) -> list[Fold]:
    """Only as many folds as it takes to tell models apart. The final fit sees every row anyway."""
    first = folds[0].valid
    wanted = ENOUGH_VALIDATION_ROWS / len(first)
    if strata is not None:
        wanted = max(wanted, ENOUGH_MINORITY_ROWS / max(1, _minority(strata[first])))
    if wanted <= 1 and len(first) > MOST_VALIDATION_ROWS:
        size = max(MOST_VALIDATION_ROWS, math.ceil(wanted * len(first)))
        sampled = np.random.default_rng(seed).choice(first, size, replace=False)
        return [Fold(folds[0].train, np.sort(sampled))]
    return folds[: max(1, round(wanted))]


def _by_time(sample: Sample, times: Array, share: float) -> Split:
    """Each validation window follows its training rows, after the gap that labels need."""
    if len(np.unique(times[~sample.tested])) < 3:
        raise DataError("--time has fewer than three different values, too few to split by.")
    held = sample.tested if sample.tested.any() else latest_holdout(times, share)
    usable = ~held if sample.tested.any() else times + sample.delay < times[held].min()
    folds: list[Fold] = []
    while len(folds) < TIME_FOLDS and len(np.unique(times[usable])) > 1:
        rows = np.flatnonzero(usable)
        valid = rows[latest_holdout(times[rows], 0.2)]
        usable[valid] = False
        train = np.flatnonzero(usable & (times + sample.delay < times[valid].min()))
        if len(train) < (len(valid) if folds else 2):
            break
        folds.append(Fold(train, valid))
        if sum(len(fold.valid) for fold in folds) >= ENOUGH_VALIDATION_ROWS:
            break
    if not folds:
        raise DataError(
            "Too few earlier rows are left to learn from once the latest are held out. "
            "Use a longer history, or a shorter label_delay."
        )
    return Split(
        np.flatnonzero(held), folds, "by the test file" if sample.tested.any() else "by time", {}
    )
