"""Time one peer on one workload, and print the seconds for all players as JSON.

    python peer_solvers.py <peer> <workload>

It needs neither nashgraph nor the other peers, because adelie needs an environment of its own.
Work that all players share is done, and timed, once. Each peer gets the loosest of its own
tolerances at which nine sampled players in ten meet nashgraph's default gap.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from certificate import Array, relative_gap
from scipy import sparse
from workloads import workload

RowSolver = Callable[[int, float], Array]  # (player, tolerance) to its (k, n k) row of W.
GAP = 1e-6
SECONDS_PER_TOLERANCE = 4


def _without(player: int, k: int, flat: Array) -> tuple[Array, Array]:
    own = slice(player * k, (player + 1) * k)
    return np.asfortranarray(np.delete(flat, own, axis=1)), np.ascontiguousarray(flat[:, own])


def _compressed(flat: Array) -> Array:
    """Return data with the same covariance and no more rows than columns."""
    if len(flat) <= flat.shape[1]:
        return flat
    return np.linalg.cholesky(flat.T @ flat * flat.shape[1] / len(flat)).T


def _row(coefficients: Any, player: int, k: int) -> Array:
    """Put back the player's own zero block into coefficients ordered (column, response)."""
    dense = coefficients.toarray() if sparse.issparse(coefficients) else coefficients
    return np.insert(dense.reshape(-1, k), [player * k] * k, 0, axis=0).T


def _adelie_options(lmda: float, n_groups: int, tol: float) -> dict[str, Any]:
    return {
        "lmda_path": [lmda],
        "penalty": np.ones(n_groups),
        "early_exit": False,
        "progress_bar": False,
        "tol": tol,
        "max_iters": 10**7,
    }


def adelie_covariance(flat: Array, k: int, alpha: float) -> RowSolver:
    """On one shared H ⊗ I, with the player's own block priced out."""
    import adelie

    n = flat.shape[1] // k
    covariance = flat.T @ flat / len(flat)
    shared = adelie.matrix.dense(np.kron(covariance, np.eye(k)).T, method="cov")

    def solve(player: int, tol: float) -> Array:
        options = _adelie_options(alpha / 2, n, tol)
        options["penalty"][player] = 1e9
        cross = covariance[:, player * k : (player + 1) * k].ravel()
        state = adelie.solver.gaussian_cov(shared, cross, groups=k * k * np.arange(n), **options)
        return state.betas[-1].toarray().reshape(-1, k).T

    return solve


def adelie_samples(flat: Array, k: int, alpha: float) -> RowSolver:
    """On one shared X, with the player's own block priced out."""
    import adelie

    n, flat = flat.shape[1] // k, _compressed(flat)
    shared = adelie.matrix.dense(np.asfortranarray(flat))

    def solve(player: int, tol: float) -> Array:
        options = _adelie_options(alpha / (2 * k), n, tol)
        options["penalty"][player] = 1e9
        own = np.ascontiguousarray(flat[:, player * k : (player + 1) * k])
        loss = adelie.glm.multigaussian(own) if k > 1 else adelie.glm.gaussian(own[:, 0])
        state = adelie.grpnet(shared, loss, groups=k * np.arange(n), intercept=False, **options)
        return state.betas[-1].toarray().reshape(-1, k).T

    return solve


def kronecker_lasso(library: str, dense: bool, flat: Array, k: int, alpha: float) -> RowSolver:
    """skglm's or celer's Lasso at k = 1, and its GroupLasso on one shared X ⊗ I above."""
    module = __import__(library)
    lasso = getattr(module, "WeightedLasso", module.Lasso)
    n, flat = flat.shape[1] // k, _compressed(flat)
    shared = sparse.kron(flat, sparse.identity(k), "csc")
    shared = shared.toarray(order="F") if dense else shared

    def solve(player: int, tol: float) -> Array:
        weights = np.where(np.arange(n) == player, 1e9, 1)
        options = {"alpha": alpha / (2 * k), "weights": weights, "fit_intercept": False, "tol": tol}
        model = module.GroupLasso(groups=k * k, **options) if k > 1 else lasso(**options)
        own = flat[:, player * k : (player + 1) * k].ravel()
        return model.fit(shared, own).coef_.reshape(-1, k).T

    return solve


def scikit_learn(flat: Array, k: int, alpha: float) -> RowSolver | None:
    """On one shared Gram matrix. Its penalties cover only k = 1."""
    from sklearn.linear_model import lasso_path

    if k > 1:
        return None
    gram, shared = flat.T @ flat, np.asfortranarray(flat)

    def solve(player: int, tol: float) -> Array:
        saved = gram[player].copy()
        gram[player] = gram[:, player] = 0
        cross = np.where(np.arange(len(gram)) == player, 0, saved)
        options = {
            "precompute": gram,
            "Xy": cross,
            "tol": tol,
            "check_input": False,
            "max_iter": 10**5,
        }
        row = lasso_path(shared, shared[:, player], alphas=np.array([alpha / 2]), **options)[1].T
        gram[player] = gram[:, player] = saved
        return row

    return solve


def lars(flat: Array, k: int, alpha: float) -> RowSolver | None:
    """scikit-learn's exact path, on one shared Gram matrix."""
    from sklearn.linear_model import lars_path_gram

    gram = flat.T @ flat

    def solve(player: int, tol: float) -> Array:
        others = np.delete(np.delete(gram, player, 0), player, 1)
        options = {"n_samples": len(flat), "alpha_min": alpha / 2, "method": "lasso"}
        options |= {"max_iter": 10**5, "copy_Gram": False, "return_path": False}
        return _row(
            lars_path_gram(np.delete(gram[player], player), others, **options)[2], player, 1
        )

    return solve if k == 1 else None


def cvxpy(flat: Array, k: int, alpha: float) -> RowSolver | None:
    """With Clarabel. Left out where one player takes minutes."""
    import cvxpy as cp

    if min(flat.shape) * flat.shape[1] * k > 2e6:
        return None
    factor = _compressed(flat) / np.sqrt(min(flat.shape))

    def solve(player: int, tol: float) -> Array:
        others, own = _without(player, k, factor)
        weights = cp.Variable((others.shape[1], k))
        penalty = cp.sum(cp.norm(cp.reshape(weights, (-1, k * k), order="C"), axis=1))
        problem = cp.Problem(cp.Minimize(cp.sum_squares(own - others @ weights) + alpha * penalty))
        problem.solve(solver="CLARABEL", tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol)
        return _row(weights.value, player, k)

    return solve


# Each peer's set-ups, and the power of ten of the first tolerance to try.
PEERS = {
    "adelie cov": ([adelie_covariance], -10),
    "adelie naive": ([adelie_samples], -10),
    "skglm": ([partial(kronecker_lasso, "skglm", dense) for dense in (True, False)], -5),
    "celer": ([partial(kronecker_lasso, "celer", dense) for dense in (True, False)], -5),
    "scikit-learn": ([scikit_learn], -5),
    "LARS": ([lars], -5),
    "cvxpy": ([cvxpy], -8),
}


def best_result(peer: str, name: str) -> dict[str, float] | None:
    setups, loosest = PEERS[peer]
    results = filter(None, (measure(prepare, loosest, name) for prepare in setups))
    return min(results, key=lambda result: (result["gap"] > GAP, result["seconds"]), default=None)


def measure(prepare: Callable[..., Any], loosest: int, name: str) -> dict[str, float] | None:
    x, alpha = workload(name)
    n_samples, n, k = x.shape
    if (warm_up := prepare(x[:20, :4].reshape(20, -1), k, alpha)) is not None:
        warm_up(0, 1e-4)  # Imports and compilation are not counted.
    start = time.perf_counter()
    solve = prepare(x.reshape(n_samples, -1), k, alpha)
    shared = time.perf_counter() - start
    if solve is None:
        return None
    for power in range(loosest, loosest - 7, -1):
        times, gaps = [], []
        while len(times) < 40 and sum(times) < SECONDS_PER_TOLERANCE:
            start = time.perf_counter()
            row = solve(len(times), 10.0**power)
            times.append(time.perf_counter() - start)
            gaps.append(relative_gap(x, len(gaps), row, alpha))
            if np.sum(np.array(gaps) > GAP) > 4:
                break
        if np.mean(np.array(gaps) <= GAP) >= 0.9:
            break
    return {"seconds": shared + n * float(np.mean(times)), "gap": float(np.quantile(gaps, 0.9))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(best_result(*sys.argv[1:])))
