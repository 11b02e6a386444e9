"""Measure each speed and memory target, and exit with 1 if one is missed.

    python benchmarks/python/targets.py [--huge]

The ratios to other libraries are in peers.py.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import nashgraph as ng
import numpy as np
from measuring import best_time, blas_kernel, extra_megabytes, gram_time, print_row
from threadpoolctl import threadpool_limits
from workloads import Array, planted, typical_alpha_max, workload

Result = tuple[str, float, str, float, float]  # Case, seconds, unit, ratio and its upper bound.


def cases() -> Iterator[tuple[str, Array]]:
    for name in ("medium", "scalar", "wide", "tall"):
        yield name, workload(name)[0]
    for k in (2, 4, 5, 6, 12):
        yield f"k = {k}, n = {3000 // k}", planted(3000 // k, k, 1000, 0.2)[0]
    yield "medium with hubs", planted(1000, 3, 1000, 0.2, hubs=True)[0]
    for name in ("medium", "tall"):
        yield f"{name}, float32", workload(name)[0].astype(np.float32)
        yield f"{name}, Fortran order", np.asfortranarray(workload(name)[0])


def solver_targets() -> Iterator[Result]:
    for name, x in cases():
        seconds = best_time(partial(ng.solve, x, 0.2 * typical_alpha_max(x), n_threads=1))
        yield name, seconds, "XᵀX", seconds / gram_time(x), 1.2 if "tall" in name else 1.5
    for name in ("correlated", "medium"):
        x, alpha = workload(name)
        one, two = (best_time(partial(ng.solve, x, alpha, n_threads=n), 3) for n in (1, 2))
        yield f"{name}, two threads", two, "one thread", two / one, 1 / 1.8
    seconds = best_time(lambda: ng.solve_path(x, 30, n_threads=1))
    yield "medium, 30-point path", seconds, "one solve", seconds / one, 5


def other_targets() -> Iterator[Result]:
    x, alpha = workload("medium")
    learner = ng.GameLearner(n_threads=1)
    seconds = best_time(lambda: learner.fit(x), 3)
    yield "medium, `GameLearner`", seconds, "XᵀX", seconds / gram_time(x), 10

    game = ng.solve(x, alpha).game
    flat, weights = x.reshape(len(x), -1), game.weights
    scipy = best_time(lambda: np.linalg.norm((flat - flat @ weights.T).reshape(x.shape), axis=2))
    normals = best_time(lambda: np.random.default_rng(0).standard_normal((1000, 20_000, 3)))
    with threadpool_limits(1):
        seconds = best_time(lambda: game.regret(x))
        yield "medium, `regret`", seconds, "scipy.sparse", seconds / scipy, 1
        seconds = best_time(lambda: ng.random_game(20_000, 3, 3).sample(1000, 0.1), 4)
        yield "build 20,000 players, draw 1,000", seconds, "as many normals", seconds / normals, 5

    ours, theirs = (
        best_time(partial(subprocess.run, [sys.executable, "-c", f"import {names}"], check=True), 3)
        for names in ("nashgraph", "numpy, scipy.sparse")
    )
    yield "`import nashgraph`", ours, "numpy and scipy.sparse", ours / theirs, 1.3


def huge_targets() -> Iterator[Result]:
    x, alpha = workload("huge")
    gram = 100 * gram_time(x[:, :2000], threads=2)
    for name, call in (
        ("`solve`", lambda: ng.solve(x, alpha, n_threads=2)),
        ("`GameLearner`", lambda: ng.GameLearner(n_threads=2).fit(x)),
    ):
        memory: list[float] = []
        seconds = best_time(lambda call=call, memory=memory: memory.append(extra_megabytes(call)))
        if name == "`solve`":
            yield f"huge, {name}, two threads", seconds, "XᵀX", seconds / gram, 3
        yield f"huge, {name}, memory", seconds, "1 GB", max(memory) / 1000, 2


def main() -> bool:
    ng.show_config()
    print(f"NumPy's BLAS kernel: {blas_kernel()}\n")
    print_row("Case", "Time", "Measured", "Target", header=True)
    missed = False
    for group in (solver_targets, other_targets, huge_targets)[: 2 + ("--huge" in sys.argv)]:
        for name, seconds, unit, ratio, bound in group():
            missed |= ratio > bound
            verdict = f"{bound:.3g}{' MISSED' if ratio > bound else ''}"
            print_row(name, f"{seconds:.3g} s", f"{ratio:.2f} × {unit}", verdict)
    return missed


if __name__ == "__main__":
    sys.exit(main())
