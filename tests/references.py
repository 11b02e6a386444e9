"""Expected values, from NumPy and cvxpy alone."""

import subprocess
import sys

import numpy as np
from certificate import objective_and_gap


def dense(game):
    return getattr(game, "game", game).weights.toarray()


def judged(x, solution, factors=None):
    """Return each solved player's relative objective and gap."""
    n, k = x.shape[1:]
    rows = dense(solution).reshape(n, k, n * k)
    factors = np.ones((n, n)) if factors is None else factors
    players = np.flatnonzero(solution.game.solved)
    results = [objective_and_gap(x, i, rows[i], solution.alpha[i], factors[i]) for i in players]
    return np.array(results).T


def assert_certified(x, solution, tol=1e-6, factors=None):
    assert solution.converged[solution.game.solved].all()
    objectives, gaps = judged(x, solution, factors)
    assert (gaps <= 1.01 * tol * objectives + 1e-12).all()


def convex_row(x, player, alpha, factors=None):
    """Solve one player with cvxpy, and return its (k, n k) row and relative objective."""
    import cvxpy as cp

    n_samples, n, k = x.shape
    factors = np.ones(n) if factors is None else factors
    blocks = {j: cp.Variable((k, k)) for j in range(n) if j != player and factors[j] < np.inf}
    loss = cp.sum_squares(x[:, player] - sum(x[:, j] @ w.T for j, w in blocks.items())) / n_samples
    penalty = sum(factors[j] * cp.norm(w, "fro") for j, w in blocks.items())
    value = cp.Problem(cp.Minimize(loss + alpha * penalty)).solve(solver="CLARABEL")
    row = np.hstack([blocks[j].value if j in blocks else np.zeros((k, k)) for j in range(n)])
    return row, value / (np.sum(x[:, player] ** 2) / n_samples)


def run_python(code, env=None, prefix=()):
    command = [*prefix, sys.executable, "-c", code]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
