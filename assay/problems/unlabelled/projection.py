"""Principal components, and the plane of the first two, in which rows are drawn."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA

from assay.arrays import Floats

MOST_DRAWN = 1500


class Components:
    """Each axis points so that its largest loading is positive."""

    def __init__(self, x: Floats, most: int) -> None:
        model = PCA(min(most, *x.shape), random_state=0).fit(x)
        self.mean, self.axes = model.mean_, model.components_
        self.shares = np.nan_to_num(model.explained_variance_ratio_)

    def __call__(self, x: Floats) -> Floats:
        return np.asarray((x - self.mean) @ self.axes.T)


class Plane:
    """`x @ axes.T + origin` is where rows are drawn. One or two columns keep their own units."""

    def __init__(self, x: Floats, names: Sequence[str], centre: Floats, spread: Floats) -> None:
        """`centre` and `spread` are what the leading columns of `x` were scaled by."""
        if x.shape[1] == len(spread) <= 2:
            self.axes, self.origin, self.labels = np.diag(spread), centre, list(names)
        else:
            found = Components(x, 2)
            self.axes, self.origin = found.axes, -found.mean @ found.axes.T
            self.labels = [
                f"Component {k} ({share:.0%} of the variation)"
                for k, share in enumerate(found.shares, 1)
            ]

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(x @ self.axes.T + self.origin)

    def scatter(self, x: Floats) -> tuple[Floats, list[str]]:
        """Two coordinates for each row, and their names. On a line, rows are spread at random."""
        drawn = self(x)
        if drawn.shape[1] == 2:
            return drawn, self.labels
        jitter = np.random.default_rng(0).random(len(x))
        return np.column_stack([drawn, jitter]), [*self.labels, "Spread at random, for legibility"]
