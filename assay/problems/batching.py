"""Many rows, a batch at a time, so that memory stays bounded and every core is used."""

import itertools
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from assay.data.cells import Cells
from assay.search.capacity import default_count

T = TypeVar("T")


def batches(cells: Cells, most: int) -> list[Cells]:
    """Of equal size, and of at most `most` rows."""
    edges = np.linspace(0, len(cells), 1 + math.ceil(len(cells) / most), dtype=int)
    return [cells[start:end] for start, end in itertools.pairwise(edges)]


def in_batches(function: Callable[[Cells], T], cells: Cells, most: int) -> list[T]:
    if len(cells) <= most:
        return [function(cells)]
    # The libraries' own threads share only part of the work, and would multiply with ours.
    # BLAS has one limit for the process, and OpenMP one for each thread.
    pools = ThreadpoolController()
    alone = partial(pools.select(user_api="openmp").limit, limits=1)
    with (
        pools.select(user_api="blas").limit(limits=1),
        ThreadPoolExecutor(default_count(), initializer=alone) as threads,
    ):
        return list(threads.map(function, batches(cells, most)))
