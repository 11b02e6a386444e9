"""Measure each speed and memory target, and exit with 1 if one is missed.

    python benchmarks/python/targets.py [group ...]

The groups are solver, markets, learner, shocks, games, threads and huge, and by default all but the
last are run. "shocks" needs the "learners" extra.
"""

import itertools
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import nashgraph as ng
import numpy as np
import peer_solvers
from certificate import objective_and_gap
from families import SHOCKS
from measuring import best_time, blas_kernel, extra_megabytes, gram_time, print_row
from threadpoolctl import threadpool_limits
from workloads import MARKET_ALPHAS, MARKETS, Array, market, planted, typical_alpha_max, workload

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


def in_grams(name: str, x: Array, call: Callable[[], object], bound: float) -> Result:
    with threadpool_limits(1):
        seconds = best_time(call)
    return name, seconds, "XᵀX", seconds / gram_time(np.nan_to_num(x)), bound


def fit(x: Array, **options: Any) -> Callable[[], object]:
    return partial(ng.GameLearner(**{"n_threads": 1} | options).fit, x)


def solver() -> Iterator[Result]:
    for name, x in cases():
        bound = 0.6 if name in ("medium", "scalar") else 1.2 if "tall" in name else 1.5
        yield in_grams(
            name, x, partial(ng.solve, x, 0.2 * typical_alpha_max(x), n_threads=1), bound
        )
    x, alpha = workload("medium")
    solve = partial(ng.solve, x, n_threads=1)
    yield in_grams("medium, a quarter of its alpha", x, partial(solve, alpha / 4), 15)
    seconds = best_time(lambda: ng.solve_path(x, 30, n_threads=1))
    yield (
        "medium, 30-point path",
        seconds,
        "one solve",
        seconds / best_time(partial(solve, alpha)),
        5,
    )


def markets() -> Iterator[Result]:
    """scikit-learn's own tolerance is on half of the gap, over the objective at W = 0."""
    ratios = []
    for (n, n_samples, levels), alpha in itertools.product(MARKETS, MARKET_ALPHAS):
        x = market(n, n_samples, levels=levels)
        solve = partial(ng.solve, x, alpha, n_threads=1)
        seconds, rows = best_time(solve, 0.5), solve().game.weights.toarray()[:, None]
        sampled = range(0, n, n // 10)
        tols = [peer_solvers.GAP / 2 * objective_and_gap(x, i, rows[i], alpha)[0] for i in sampled]
        times = []
        for prepare in (peer_solvers.lars, peer_solvers.scikit_learn):
            with threadpool_limits(1):
                set_up = partial(prepare, x[:, :, 0], 1, alpha)
                shared, peer, each = best_time(set_up, 0), set_up(), []
                for player, tol in zip(sampled, tols, strict=True):
                    each.append(best_time(partial(peer, player, tol), 0.02, least=1))
                    if times and len(each) > 2 and n * min(each) > times[0]:
                        break  # It cannot be the faster.
            times.append(shared + n * np.mean(each))
        ratios.append(seconds / min(times))
        yield (
            f"{n} × {n_samples:,}{', levels' * levels}, alpha {alpha}",
            seconds,
            "scikit-learn",
            ratios[-1],
            1 / 10,
        )
    yield "markets, geometric mean", np.nan, "scikit-learn", np.exp(np.log(ratios).mean()), 1 / 30


def learner() -> Iterator[Result]:
    x = workload("medium")[0]
    gapped = np.where(np.random.default_rng(0).random(x.shape) < 0.05, np.nan, x)
    for name, data, options, bound in (
        ("medium", x, {}, 5),
        ("medium, 5% gaps", gapped, {}, 10),
        ("medium, 20 resamples", x, {"n_resamples": 20}, 50),
        ("correlated", workload("correlated")[0], {}, 40),
        ("n = 40, k = 32, T = 2,000", planted(40, 32, 2000, 0.2)[0], {}, 25),
        ("n = 20, k = 3, T = 2 million", planted(20, 3, 2_000_000, 0.2)[0], {}, 15),
    ):
        yield in_grams(f"`GameLearner`, {name}", data, fit(data, **options), bound)


def shocks() -> Iterator[Result]:
    import flopsearch

    for name, family in SHOCKS.items():
        x = family(1000, 3, 1000, 0).x
        yield in_grams(f"`GameLearner`, {name}, k = 3", x, fit(x), 15)
        x = family(1000, 1, 1000, 0).x[:, :, 0]
        flop = partial(flopsearch.flop, (x - x.mean(axis=0)) / x.std(axis=0), 2.0, restarts=0)
        with threadpool_limits(1):
            seconds, theirs = best_time(fit(x)), best_time(flop)
        yield f"`GameLearner`, {name}, k = 1", seconds, "FLOP", seconds / theirs, 1 / 20


def games() -> Iterator[Result]:
    x, alpha = workload("medium")
    game = ng.solve(x, alpha).game
    flat, weights = x.reshape(len(x), -1), game.weights
    scipy = best_time(lambda: np.linalg.norm((flat - flat @ weights.T).reshape(x.shape), axis=2))
    normals = best_time(lambda: np.random.default_rng(0).standard_normal((1000, 20_000, 3)))
    with threadpool_limits(1):
        seconds = best_time(lambda: game.regret(x))
        yield "medium, `regret`", seconds, "scipy.sparse", seconds / scipy, 1
        seconds = best_time(lambda: ng.random_game(20_000, 3, 3).sample(1000, 0.1), 4)
        yield "build 20,000 players, draw 1,000", seconds, "as many normals", seconds / normals, 5

        cycle = ng.random_game(20_000, 3, 3, random_state=0, spectral_radius=0.8)
        fresh = partial(cycle.replace, offset=np.ones((20_000, 3)))
        regret = best_time(partial(cycle.regret, np.ones((1000, 20_000, 3))))
        for name, arguments in (
            ("equilibria", []),
            ("spillover", [{0: 1}]),
            ("intervene", [{0: 1}]),
        ):
            seconds = best_time(lambda name=name, given=arguments: getattr(fresh(), name)(*given))
            yield f"a cycle of 20,000, `{name}`", seconds, "`regret` on 1,000", seconds / regret, 50

    ours, theirs = (
        best_time(partial(subprocess.run, [sys.executable, "-c", f"import {names}"], check=True), 3)
        for names in ("nashgraph", "numpy, scipy.sparse")
    )
    yield "`import nashgraph`", ours, "numpy and scipy.sparse", ours / theirs, 1.3


def threads() -> Iterator[Result]:
    for name in ("correlated", "medium"):
        x, alpha = workload(name)
        one, two = (best_time(partial(ng.solve, x, alpha, n_threads=n), 3) for n in (1, 2))
        yield f"{name}, two threads", two, "one thread", two / one, 1 / 1.8
    with threadpool_limits(1):
        one = best_time(fit(x))
    two = best_time(fit(x, n_threads=2))
    yield "`GameLearner`, medium, two threads", two, "one thread", two / one, 1 / 1.8


def huge() -> Iterator[Result]:
    def measured(name: str, x: Array, call: Callable[[], object], bound: float) -> Iterator[Result]:
        start = time.perf_counter()
        megabytes = extra_megabytes(call)
        seconds = time.perf_counter() - start
        gram = 100 * gram_time(x[:, : x.shape[1] // 10], threads=2)
        yield f"{name}, two threads", seconds, "XᵀX", seconds / gram, bound
        yield f"{name}, memory", seconds, "1 GB", megabytes / 1000, 2

    x, alpha = workload("huge")
    yield from measured("huge, `solve`", x, partial(ng.solve, x, alpha, n_threads=2), 0.6)
    yield from measured("huge, `GameLearner`", x, fit(x, n_threads=2), np.inf)
    x = SHOCKS["feedback"](20_000, 3, 1000, 0).x
    yield from measured("feedback, n = 20,000, `GameLearner`", x, fit(x, n_threads=2), 10)
    x = planted(100_000, 1, 1000, 0.2)[0]
    solve = partial(ng.solve, x, 0.2 * typical_alpha_max(x), n_threads=2)
    yield from measured("n = 100,000, k = 1, `solve`", x, solve, np.inf)


GROUPS = {
    group.__name__: group for group in (solver, markets, learner, shocks, games, threads, huge)
}


def main(names: list[str]) -> bool:
    ng.show_config()
    ng.GameLearner().fit(planted(30, 1, 100, 0.1)[0])  # Imports are not timed.
    print(f"NumPy's BLAS kernel: {blas_kernel()}\n")
    print_row("Case", "Time", "Measured", "Target", header=True)
    missed = False
    for group in names:
        for name, seconds, unit, ratio, bound in GROUPS[group]():
            missed |= ratio > bound
            shown = [
                f"{r:.3g}" if r > 0.11 or bound > 0.11 else f"1/{1 / r:.0f}" for r in (ratio, bound)
            ]
            verdict = "–" if np.isinf(bound) else shown[1] + ", missed" * bool(ratio > bound)
            print_row(
                name,
                "" if np.isnan(seconds) else f"{seconds:.3g} s",
                f"{shown[0]} × {unit}",
                verdict,
            )
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(GROUPS)[:-1]))
