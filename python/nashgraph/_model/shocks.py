"""How a period's shocks vary together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._base.arguments import Floats
from .._base.lazy import lazy
from .._base.value import Value


@dataclass(frozen=True, eq=False)
class Shocks(Value):
    """ε = Λ f + R e, where the common f and the private e are independent, with variance 1."""

    private: Floats  # R: (n, k, k)
    common: Floats  # Λ: (n k, common shocks)
    scores: Floats  # (common shocks, n k): times ε, they estimate f.

    @classmethod
    def of(cls, private: Floats, common: Floats) -> Shocks:
        """Take the scores that give the mean of f given ε."""
        weighted = block_diagonal(_precisions(private)) @ common
        inner = np.eye(common.shape[1]) + common.T @ weighted
        return cls(private, common, np.linalg.solve(inner, weighted.T))

    @property
    def n_draws(self) -> int:
        return sum(self.common.shape)

    @lazy
    def variances(self) -> Floats:
        return np.sum(self.private**2, axis=2).ravel() + np.sum(self.common**2, axis=1)

    @lazy
    def precision(self) -> sparse.csr_array:
        """(R R')⁻¹, with zeros for the series that have no shocks."""
        return block_diagonal(_precisions(self.private))

    def from_draws(self, draws: Floats) -> Floats:
        """Return ε for columns of e over f."""
        size = len(self.common)
        return self._root @ draws[:size] + self.common @ draws[size:]

    def covariance_times(self, columns: Floats) -> Floats:
        return self.from_draws(np.vstack([self._root.T @ columns, self.common.T @ columns]))

    @lazy
    def _root(self) -> sparse.csr_array:
        return block_diagonal(self.private)


def block_diagonal(blocks: Floats) -> sparse.csr_array:
    n, k, _ = blocks.shape
    return sparse.bsr_array((blocks, np.arange(n), np.arange(n + 1)), (n * k, n * k)).tocsr()


def _precisions(roots: Floats) -> Floats:
    sizes = np.linalg.norm(roots, axis=2, keepdims=True)
    scale = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    whitener = np.linalg.pinv(roots * scale) * scale.swapaxes(1, 2)
    return whitener.swapaxes(1, 2) @ whitener
