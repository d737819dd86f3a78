from collections.abc import Sequence

from scipy.sparse import csr_array

from assay.algorithms import register
from assay.algorithms.base import Start
from assay.algorithms.rules.base import Miner, Shape
from assay.estimators.itemsets import Level, frequent_itemsets


@register
class Eclat(Miner):
    """Frequent itemsets from intersections of each item's baskets, held as bits."""

    name = "eclat"
    library = "assay"

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(1)]

    def mine(self, matrix: csr_array, fewest: int, longest: int | None, most: int) -> list[Level]:
        return frequent_itemsets(matrix, fewest, longest, most)
