from collections.abc import Iterator, Sequence

from scipy.cluster.hierarchy import fcluster, linkage

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start
from assay.algorithms.clustering.base import Clusterer, Partition
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats


@register
class Hierarchical(Clusterer):
    """The nearest clusters merge in turn, by Ward, average, complete or single linkage."""

    name = "hierarchical"
    library = "SciPy"

    def space(self, shape: Shape) -> Space:
        return {"linkage": Choice(("ward", "average", "complete", "single"))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        order = {"ward": 4, "average": 10, "single": 11, "complete": 20}
        return [Start(priority, {"linkage": method}) for method, priority in order.items()]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.05 + 5e-10 * shape.rows**2 * (60 + shape.width)

    def partitions(
        self, x: Floats, params: Params, counts: Sequence[int], seed: int
    ) -> Iterator[Partition]:
        tree = linkage(x, params["linkage"])
        # Cutting by the order of the merges gives the count asked for, even where heights tie.
        ordered = tree.copy()
        ordered[:, 2] = range(len(tree))
        for count in counts:
            labels = fcluster(ordered, len(x) - count - 0.5, "distance") - 1
            yield Partition(labels, tree=tree)
