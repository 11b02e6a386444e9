"""The weights of a game, as sparse rows of k x k blocks."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._base.arguments import Floats, real_array
from .._base.native import DEFAULT_LIMITS, Limits, core
from .._base.sparse_rows import SparseRows

Quantity = Literal["best response", "payoff", "regret"]


class BlockMatrix(SparseRows):
    """W, without labels or offsets. `values` has shape (edges, k, k), and holds each W_ij."""

    __slots__ = ()

    @classmethod
    def of_rows(cls, rows: tuple[Any, Any, Floats], n_actions: int) -> BlockMatrix:
        """Wrap valid rows whose blocks may be flattened, as the core returns them."""
        starts, columns, values = rows
        return cls(starts, columns, values.reshape(-1, n_actions, n_actions))

    @classmethod
    def of_weights(cls, weights: Any, n_actions: int) -> BlockMatrix:
        """Copy the nonzero blocks of a dense or sparse matrix."""
        k = n_actions
        matrix: Any = weights if sparse.issparse(weights) else real_array("weights", weights)
        real_array("weights", np.empty(0, matrix.dtype))
        shape = matrix.shape
        if len(shape) != 2 or shape[0] != shape[1] or shape[0] == 0 or shape[0] % k:
            raise ValueError(f"weights must have shape (n k, n k) with k = {k}, got {shape}")
        if not sparse.issparse(matrix) or matrix.format != "bsr" or matrix.blocksize != (k, k):
            matrix = sparse.csr_array(matrix.astype(float)).tobsr((k, k))
        blocks = sparse.bsr_array(matrix, dtype=float, copy=True)
        blocks.sort_indices()
        rows = cls.of_matrix(blocks)
        return rows.keep(np.asarray(rows.values.any(axis=(1, 2))))

    @property
    def n_actions(self) -> int:
        return self.values.shape[1]

    @property
    def norms(self) -> Floats:
        """‖W_ij‖_F for each edge."""
        return np.linalg.norm(self.values, axis=(1, 2))

    def rescaled(self, factors: Floats) -> BlockMatrix:
        """Return the same responses among series that are multiplied by (n, k) factors."""
        into, out = factors[self.targets, :, None], factors[self.columns, None, :]
        return self._replace(values=self.values * into / out)

    def validate(self) -> None:
        """Check rows that came from a file, before anything follows their indices."""
        starts, columns, values = self
        if values.shape != (len(columns), self.n_actions, self.n_actions):
            raise ValueError("the sizes of its arrays do not agree")
        if starts[0] != 0 or starts[-1] != len(columns) or (starts[1:] < starts[:-1]).any():
            raise ValueError("indptr must rise from 0 to the number of blocks")
        if ((columns < 0) | (columns >= self.n_rows)).any():
            raise ValueError(f"indices must lie between 0 and {self.n_rows - 1}")

    def to_sparse(self) -> sparse.bsr_array:
        """Return a copy, of shape (n k, n k)."""
        size = self.n_rows * self.n_actions
        return sparse.bsr_array((self.values, self.columns, self.starts), (size, size), copy=True)

    def laid_out(self, per_edge: Floats) -> sparse.csr_array:
        """Return an (n, n) matrix with one number for each edge, at [target, source]."""
        shape = (self.n_rows, self.n_rows)
        return sparse.csr_array((per_edge, self.columns, self.starts), shape, copy=True)

    def evaluate(
        self,
        quantity: Quantity,
        samples: NDArray[Any],
        offset: Floats | None = None,
        budget: float | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Floats:
        """Return the quantity for each of the (T, n, k) samples and each player."""
        shift = np.zeros(samples.shape[1:]) if offset is None else offset
        return core.evaluate(self, shift, budget or math.inf, samples, quantity, limits)
