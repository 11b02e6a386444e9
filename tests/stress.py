"""Solve seeded random problems, and check each against an independently computed gap.

    python tests/stress.py 10000 [first seed]

A problem passes when every player either meets its gap or is reported as not converged.
"""

import sys
import warnings
from pathlib import Path

import nashgraph as ng
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "benchmarks" / "python"))
from certificate import objective_and_gap


def random_actions(rng):
    n_samples = int(rng.choice([1, 2, 3, 7, 20, 65, 200, 513, 1100]))
    n = int(rng.choice([1, 2, 3, 6, 12, 25, 50]))
    k = int(rng.choice([1, 1, 2, 2, 3, 3, 4, 5, 9, 17] if n < 25 else [1, 2, 3]))
    x = rng.standard_normal((n_samples, n * k))
    if rng.random() < 0.6:
        rank = rng.integers(1, 6)
        common = rng.standard_normal((n_samples, rank)) @ rng.standard_normal((rank, n * k))
        x = common + rng.choice([0, 1e-6, 1e-2, 0.3, 1]) * x
    x = x.reshape(n_samples, n, k)
    first, second = rng.integers(n, size=2)
    if rng.random() < 0.25:
        x[:, first] = x[:, second]
    if rng.random() < 0.2:
        x[:, second, 0] = x[:, second, -1]
    if rng.random() < 0.2:
        x[:, rng.integers(n), : rng.integers(1, k + 1)] = rng.choice([0, 0.1])
    if rng.random() < 0.15:
        x += 100
    if rng.random() < 0.2:
        x *= 10 ** rng.uniform(-1.5, 1.5, (n, k))
    if rng.random() < 0.1:
        x[:, first] *= 1e6
    x *= 10.0 ** rng.choice([0, 0, -8, 8, -25, 25])
    return np.asarray(x, rng.choice(["f8", "f8", "f4"]), rng.choice(["C", "F"]))


def check(seed):
    """Return the share of the problem's players that converged; raise if one only claims to."""
    rng = np.random.default_rng(seed)
    x = random_actions(rng)
    n_samples, n, k = x.shape
    options = {
        "tol": rng.choice([1e-4, 1e-6, 1e-6, 1e-9]),
        "max_iter": int(rng.choice([3, 10_000], p=[0.05, 0.95])),
        "n_threads": int(rng.integers(1, 4)),
        "strategy": str(rng.choice(["auto", "dense", "sketched", "tiled"])),
        "max_memory": int(rng.choice([2**30, 2**18, 2**12])),
    }
    factors = np.ones((n, n))
    if rng.random() < 0.3:
        factors = rng.choice([0, 0.2, 1, 3, np.inf], (n, n), p=[0.04, 0.1, 0.66, 0.1, 0.1])
        pairs = [(j, i) for i in range(n) for j in range(n) if i != j]
        options["penalty_factors"] = [(j, i, factors[i, j]) for j, i in pairs]
    if rng.random() < 0.15:
        allowed = (rng.random((n, n)) < 0.5) & ~np.eye(n, dtype=bool)
        options["candidates"] = np.argwhere(allowed.T)
        factors = np.where(allowed | (factors == 0), factors, np.inf)
    weighted = x.astype(float)
    if rng.random() < 0.2:
        weights = options["sample_weight"] = rng.integers(3, size=n_samples) + np.eye(n_samples)[0]
        weighted = weighted * np.sqrt(weights / weights.mean())[:, None, None]

    ratio = 10 ** rng.uniform(-3, 0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if rng.random() < 0.3:
            solution = ng.solve_path(x, 5, min_ratio=ratio, **options)[-1]
        else:
            top = ng.alpha_max(x)
            alpha = ratio * (top if rng.random() < 0.7 else np.median(top) or top)
            solution = ng.solve(x, alpha, **options)
    assert solution.converged.all() or caught, "no warning"

    rows = solution.game.weights.toarray().reshape(n, k, n * k)
    assert np.isfinite(rows).all()
    for i in np.flatnonzero(solution.converged):
        objective, gap = objective_and_gap(weighted, i, rows[i], solution.alpha[i], factors[i])
        assert gap <= 1.05 * options["tol"] * objective + 1e-11, (
            f"player {i} has a gap of {gap:.3g}"
        )
    return solution.converged.mean()


def main(count, first=0):
    failures = unconverged = refused = 0
    for seed in range(first, first + count):
        try:
            unconverged += check(seed) < 1
        except MemoryError:  # Some of the memory bounds are too small for any answer.
            refused += 1
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {error!r}", flush=True)
    print(f"{count} problems: {failures} failed, {unconverged} unconverged, {refused} refused")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
