"""Distances in single precision that do not depend on which rows are scored together."""

import math

import numpy as np

from assay.arrays import SINGLE, Floats, Ints

RADIUS = 2**11.5
"""In steps. Sums of products then stay within the 24 bits that single precision holds exactly."""
SOFTENING = 2**-10
"""Added to squared distances: the square root would magnify rounding between near rows."""


class Lattice:
    """Stored points, rounded to whole steps of a power of two.

    Between points that lie within the stored ones' radius no sum is rounded, so the order in which
    BLAS adds has no effect. Farther out it changes a distance in its seventh digit.
    """

    def __init__(self, points: Floats) -> None:
        self._centre = points.mean(axis=0)
        radius = np.linalg.norm(points - self._centre, axis=1).max(initial=1)
        self._step = SINGLE(2.0 ** math.ceil(math.log2(radius / RADIUS)))
        self._steps = (self.snap(points.copy()) / self._step).astype(np.int16)

    def __getitem__(self, rows: Ints) -> Floats:
        """Stored points, as `snap` gives them."""
        return np.asarray(self._steps[rows] * self._step)

    def snap(self, points: Floats) -> Floats:
        """In place, as offsets from the centre."""
        points -= self._centre
        return self.rounded(points)

    def rounded(self, offsets: Floats) -> Floats:
        """In place."""
        offsets /= self._step
        return np.asarray(np.multiply(np.rint(offsets, out=offsets), self._step, out=offsets))


def anchors(points: Floats) -> Floats:
    """`points` in a form that gives the squared distances to them in one matrix product."""
    own = np.einsum("ij,ij->i", points, points)
    return np.column_stack([points, own + SOFTENING, np.ones_like(own)])


def squares(points: Floats, anchors: Floats) -> Floats:
    own = np.einsum("ij,ij->i", points, points)
    return np.column_stack([-2 * points, np.ones_like(own), own]) @ anchors.T


def distances(points: Floats, anchors: Floats) -> Floats:
    found = squares(points, anchors)
    return np.sqrt(np.abs(found, out=found), out=found)
