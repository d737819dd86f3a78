from collections.abc import Sequence
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.tables.base import Learner, Shape, Training

MOST_EXACT_ROWS = 5000
MOST_ROWS = 60_000
LANDMARKS = 600


@register
class SupportVectors(Learner):
    """Linear or Gaussian kernel; on large tables, least squares on a kernel approximation."""

    name = "svm"
    calibrated = True
    slow = True
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        return {
            "kernel": Choice(("rbf", "linear")),
            "c": Real(0.1, 300, log=True),
            "width": Real(0.03, 10, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        # The choice rests on a fold's size, so that the final fit is the model that was validated.
        exact = shape.rows <= MOST_EXACT_ROWS
        first = {"kernel": "rbf", "c": 1.5, "width": 1.0, "exact": exact}
        return [Start(26 if exact else 36, first)]

    def cost(self, shape: Shape, params: Params) -> float:
        rows = min(shape.rows, MOST_ROWS)
        if params["kernel"] == "linear":
            return 0.01 + rows * shape.width * shape.outputs * 3e-7
        if params["exact"]:
            return 0.01 + rows**2 * (8e-9 + 3e-10 * shape.width) * (1 + float(params["c"]) / 30)
        return 0.2 + rows * (3e-5 + 2e-8 * shape.width)

    def build(self, params: Params, data: Training) -> Any:
        c, gamma = params["c"], params["width"] / max(float(data.x.var(axis=0).sum()), 1e-9)
        if params["kernel"] == "rbf" and not params["exact"]:
            kernel = Nystroem(
                gamma=gamma, n_components=min(LANDMARKS, len(data.y)), random_state=data.seed
            )
            return make_pipeline(kernel, (RidgeClassifier if data.classes else Ridge)(1 / c))
        linear = params["kernel"] == "linear"
        if data.classes:
            return LinearSVC(C=c / 10, dual=False) if linear else SVC(C=c, gamma=gamma)
        model = LinearSVR(C=c / 10, random_state=data.seed) if linear else SVR(C=c, gamma=gamma)
        return TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
