"""Products with (I − W)⁻¹, in time and memory that grow with the edges."""

from typing import Any

import numpy as np
from scipy import sparse

from .._base.arguments import Floats

_AFFORDABLE = 10**9  # Multiplications, for a factorisation.
_ACCURACY = 1e-13
_ACCEPTABLE = 1e-10  # Of the residual, beside the terms that make it up.
_ROUND = 20  # Best responses between checks.
_SLOW = 0.5  # If a round leaves more than this of the error, best responses are given up.
_PIECE = 2**19  # Numbers that best responses work on at once.
_MOST_ITERATIONS = 3000


class Unsolvable(ValueError):
    """I − W is singular, or too nearly so."""

    def __init__(self) -> None:
        super().__init__("(I − W) x = c is too ill-conditioned to solve")


class Multiplier:
    """Solves x = W x + b: by sparse LU where its fill is sure to be small, and else by iterating.

    The iterations are best responses while those converge quickly, then GMRES, and last LSMR, which
    is slow but asks nothing of the eigenvalues. Each answer is checked.
    """

    def __init__(self, weights: sparse.sparray) -> None:
        from scipy.sparse.linalg import splu

        self.weights = sparse.csr_array(weights)
        self.system = sparse.csr_array(sparse.eye_array(weights.shape[0]) - self.weights)
        self.factor: Any = None
        if _elimination_cost(self.system) <= _AFFORDABLE:
            try:
                self.factor = splu(self.system.tocsc())
            except RuntimeError:
                raise Unsolvable from None

    def times(self, right: Floats, transposed: bool = False) -> Floats:
        """Return (I − W)⁻¹ `right`, for a vector or for columns side by side."""
        if self.factor is not None:
            solution = self.factor.solve(right, "T" if transposed else "N")
        else:
            columns = right.reshape(len(right), -1)
            width = max(_PIECE // len(right), 1)
            pieces = [columns[:, at : at + width] for at in range(0, columns.shape[1], width)]
            solution = np.hstack([self._iterate(piece, transposed) for piece in pieces])
        if not np.isfinite(solution).all():
            raise Unsolvable
        return solution.reshape(right.shape)

    def exceeds(self, floor: float) -> bool:
        """Tell whether the least singular value of I − W is above `floor`, by inverse iteration."""
        vector = np.random.default_rng(0).standard_normal(self.system.shape[0])
        log_growth = 0.0
        for step in range(1, 40):
            before = np.linalg.norm(vector)
            vector = self.times(vector / before, transposed=step % 2 == 0)
            log_growth += np.log(before)
            if floor * np.linalg.norm(vector) >= 1:
                return False
            # The start has more than 1e-4 along the least singular vector, but for bad luck.
            if log_growth + np.log(np.linalg.norm(vector) / 1e-4) < -step * np.log(floor):
                break
        return True

    def _iterate(self, right: Floats, transposed: bool) -> Floats:
        weights = self.weights.T if transposed else self.weights
        x = right = np.ascontiguousarray(right)
        error = np.inf
        with np.errstate(over="ignore", invalid="ignore"):
            while True:
                for _ in range(_ROUND):
                    x, before = weights @ x, x
                    x += right
                sizes = np.abs(x).max(axis=0).clip(1e-300)
                error, earlier = (np.abs(x - before).max(axis=0) / sizes).max(), error
                if error <= _ACCURACY / 100:
                    return x
                if not error < _SLOW * earlier:
                    break
        if error <= _ACCURACY:
            return x
        system = self.system.T if transposed else self.system
        return np.column_stack([_krylov(system, column) for column in right.T])


def _krylov(system: sparse.sparray, right: Floats) -> Floats:
    from scipy.sparse.linalg import gmres, lsmr

    def solves(x: Floats) -> bool:
        size = np.linalg.norm(right) + 1e-4 * np.linalg.norm(x)
        return bool(np.linalg.norm(system @ x - right) <= _ACCEPTABLE * size)

    x = gmres(system, right, rtol=_ACCURACY, restart=30, maxiter=15)[0]
    if not solves(x):
        x = lsmr(system, right, 0, _ACCURACY / 100, _ACCURACY, 0, _MOST_ITERATIONS)[0]
    if not solves(x):
        raise Unsolvable
    return x


def _elimination_cost(system: sparse.csr_array) -> float:
    """Bound the work of a factorisation by the envelope of the matrix, in a banded order."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    entries = system.tocoo()
    ends = entries.row.astype(np.int32), entries.col.astype(np.int32)
    place = np.argsort(reverse_cuthill_mckee(sparse.csr_matrix((entries.data != 0, ends))))
    low, high = np.sort([place[entries.row], place[entries.col]], axis=0)
    first = np.arange(len(place))
    np.minimum.at(first, high, low)
    return float(np.sum((np.arange(len(place)) - first.astype(float)) ** 2))
