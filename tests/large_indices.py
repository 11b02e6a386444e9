"""Check solves in which (n k)² and T n k pass 2³¹. It takes about 10 GB.

python tests/large_indices.py
"""

import nashgraph as ng
import numpy as np

# The last two players are twins, so theirs is the far corner of the table.
wide = np.random.default_rng(0).choice([-1.0, 1.0], (128, 47_000))
wide[:, -1] = wide[:, -2]
for strategy in ("sketched", "tiled"):
    game = ng.solve(wide, 1.5, strategy=strategy, max_memory=13 * 10**9).game
    assert game.block_norms.nonzero()[1].tolist() == [46_999, 46_998]
    np.testing.assert_allclose(game.block_norms.data, 0.25)

# Only the last sample is not zero, so H = 100² / T.
long = np.zeros((2**26 + 1, 32), dtype=np.uint8)
long[-1] = 100
np.testing.assert_allclose(ng.alpha_max(long), 2e4 / len(long))
print("all indices are right")
