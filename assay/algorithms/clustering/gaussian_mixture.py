from collections.abc import Iterator, Sequence

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start
from assay.algorithms.clustering.base import Clusterer, Partition
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.mixtures import mixture_by_bic


@register
class Mixture(Clusterer):
    """Elliptical clusters fitted by EM, their number chosen by BIC."""

    name = "gaussian_mixture"

    def space(self, shape: Shape) -> Space:
        return {"covariance": Choice(("full", "tied", "diag", "spherical"))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(5, {"covariance": "full"}), Start(15, {"covariance": "tied"})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.1 + 2e-5 * shape.rows * (10 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        floor = 1e-3 * x.var(axis=0).mean()
        model = mixture_by_bic(x, counts, params["covariance"], floor, seed)
        yield Partition(model.predict(x), model.predict)
