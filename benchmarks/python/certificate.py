"""Equation 1's objective and duality gap from the samples, in NumPy alone.

Tests and benchmarks judge every solver by these, never by what the solver reports.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def objective_and_gap(
    x: Array, player: int, row: Array, alpha: float, factors: Array | None = None
) -> tuple[float, float]:
    """Judge one player's (k, n k) row of W. Both figures are over its objective at W = 0."""
    n_samples, n, k = x.shape
    flat = x.reshape(n_samples, -1).astype(float, copy=False)
    own = flat[:, player * k : (player + 1) * k]
    factors = np.ones(n) if factors is None else factors.copy()
    factors[player] = np.inf

    residual = own - flat @ row.T
    norms = np.linalg.norm(row.reshape(k, n, k), axis=(0, 2))
    primal = np.sum(residual**2) / n_samples + alpha * factors[norms > 0] @ norms[norms > 0]

    # The dual point is the residual, made orthogonal to unpenalised blocks and scaled to fit.
    # As docs/limits.md states, those count as collinear when they are so to six digits.
    free = flat[:, np.repeat(factors == 0, k)]
    if free.any():
        free = free / np.maximum(np.linalg.norm(free, axis=0), 1e-300)
        residual = residual - free @ np.linalg.lstsq(free, residual, rcond=1e-6)[0]
    pulls = 2 * np.linalg.norm((flat.T @ residual / n_samples).reshape(n, -1), axis=1)
    strongest = np.max(pulls[factors > 0] / factors[factors > 0])
    point = residual * (alpha / strongest if strongest > alpha else 1)
    dual = (2 * np.sum(point * own) - np.sum(point**2)) / n_samples

    null = np.sum(own**2) / n_samples or 1.0
    return float(primal / null), float((primal - dual) / null)


def relative_gap(x: Array, player: int, row: Array, alpha: float) -> float:
    """Return the gap over the objective, which is what `tol` bounds."""
    objective, gap = objective_and_gap(x, player, row, alpha)
    return gap / objective
