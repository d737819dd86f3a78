import numpy as np
import pytest
from scipy.spatial.distance import cdist

from assay.estimators.lattice import SOFTENING, Lattice, anchors, squares


@pytest.mark.parametrize(("width", "spread"), [(1, 0.01), (3, 10), (400, 1)])
def test_single_precision_loses_nothing_between_points_on_the_lattice(width, spread):
    points = np.random.default_rng(0).normal(50, spread, (300, width)).astype(np.float32)
    lattice = Lattice(points)
    stored, snapped = lattice[np.arange(300)], lattice.snap(points.copy())
    found = squares(snapped, anchors(stored))
    exact = cdist(snapped, stored, "sqeuclidean") + SOFTENING
    near = exact < exact.max() / 4 + SOFTENING
    assert found.dtype == np.float32 and (snapped == stored).all()
    assert (found[near] == exact[near]).all()
    radius = max(1, cdist(points, points).max())
    np.testing.assert_allclose(cdist(stored, stored), cdist(points, points), atol=radius / 200)
