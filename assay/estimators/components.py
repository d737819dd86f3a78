"""Principal components."""

import numpy as np

from assay.arrays import Floats


class Components:
    """Each axis points so that its largest loading is positive."""

    def __init__(self, x: Floats, most: int) -> None:
        # A report imports this module, and for rules or a ranking never needs scikit-learn.
        from sklearn.decomposition import PCA

        model = PCA(min(most, *x.shape), random_state=0).fit(x)
        self.mean, self.axes = model.mean_, model.components_
        self.shares = np.nan_to_num(model.explained_variance_ratio_)

    def __call__(self, x: Floats) -> Floats:
        return np.asarray((x - self.mean) @ self.axes.T)
