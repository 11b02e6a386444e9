"""Measure the long-run weights of sparse VARs with inertia of 0 to 0.8; exit with 1 on a miss.

python benchmarks/python/long_run.py
"""

import sys

import nashgraph as ng
import numpy as np
from measuring import print_row
from processes import sparse_var

SEEDS = range(32_000, 32_010)


def score(n: int, seed: int) -> tuple[float, float, float]:
    """Return the mean relative error, the coverage, and how far a long sample's refit lies."""
    x, weights, _ = sparse_var(np.random.default_rng(seed), n, 4000)
    model, linked = ng.GameLearner().fit(x), weights != 0
    edges = model.edges()
    true = weights[edges["target"], edges["source"]]
    errors = np.abs(model.game_.weights.toarray() - weights)[linked] / np.abs(weights[linked])
    covered = (np.abs(edges["effect"] - true) < 1.96 * edges["std_error"])[true != 0]
    again = ng.GameLearner().fit(model.sample(20_000, seed))
    return errors.mean(), covered.mean(), ng.metrics.weight_error(model, again)


def main() -> bool:
    print_row("Players", "Relative error", "Coverage", "A sample's refit", header=True)
    missed = False
    for n in (8, 30, 100):
        error, coverage, again = np.mean([score(n, seed) for seed in SEEDS], axis=0)
        print_row(n, f"{error:.3f}", f"{coverage:.2f}", f"{again:.3f}")
        missed |= error > 0.12 or coverage < 0.88
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
