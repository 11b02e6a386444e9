"""The games behind generated data, as nashgraph holds them."""

import nashgraph as ng
import numpy as np
from scipy import sparse
from workloads import Blocks


def true_game(blocks: Blocks, n: int) -> ng.Game:
    targets, sources = np.array(sorted(blocks)).T
    values = np.array([blocks[edge] for edge in sorted(blocks)])
    k = values.shape[1]
    starts = np.searchsorted(targets, np.arange(n + 1))
    return ng.Game(sparse.bsr_array((values, sources, starts), (n * k, n * k)), k)
