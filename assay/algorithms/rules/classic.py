from itertools import groupby
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from assay.algorithms import register
from assay.algorithms.rules.base import Miner, Shape
from assay.errors import Declined
from assay.estimators.itemsets import Level, frequent_itemsets

MOST_CELLS = 500_000_000


class _Mlxtend(Miner):
    library = "mlxtend"
    requires = ("mlxtend.frequent_patterns",)
    options: ClassVar[dict[str, Any]] = {}

    def declines(self, shape: Shape) -> str | None:
        return None if shape.named else "it finds the same rules more slowly; name it to run it"

    def mine(self, matrix: csr_array, fewest: int, longest: int | None, most: int) -> list[Level]:
        from mlxtend import frequent_patterns

        # mlxtend cannot be told to stop, so first make sure that the answer is not too large.
        known = frequent_itemsets(matrix, fewest, longest, most)
        if not known:
            return []
        items, baskets = known[0].items[:, 0], matrix.shape[0]
        if baskets * len(items) > MOST_CELLS:
            raise Declined(f"it needs a dense table of {baskets:,} baskets by {len(items):,} items")
        table = pd.DataFrame(matrix[:, items].toarray())
        # Half a basket lower, or rounding can lose an itemset that is exactly on the threshold.
        support = (fewest - 0.5) / baskets
        mine = getattr(frequent_patterns, self.name)
        found = mine(table, min_support=support, max_len=longest, **self.options)
        sets = [tuple(sorted(each)) for each in found.itemsets]
        counts = dict(zip(sets, np.rint(found.support * baskets).astype(int), strict=True))
        rows: dict[tuple[int, ...], int] = {(): 0}
        levels = []
        for length, group in groupby(sorted(sets, key=lambda each: (len(each), each)), key=len):
            own = list(group)
            rows.update({each: row for row, each in enumerate(own)})
            without = [[rows[each[:j] + each[j + 1 :]] for j in range(length)] for each in own]
            held = np.array([counts[each] for each in own])
            levels.append(Level(items[np.array(own)], held, np.array(without)))
        return levels


@register
class Apriori(_Mlxtend):
    """Frequent itemsets grown an item at a time, with a pass over the baskets for each length."""

    name = "apriori"
    options = {"low_memory": True}


@register
class FpGrowth(_Mlxtend):
    """Frequent itemsets read from a prefix tree of the baskets."""

    name = "fpgrowth"
