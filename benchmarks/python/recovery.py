"""Measure GameLearner's accuracy targets on games with a known answer; exit with 1 on a miss.

    python benchmarks/python/recovery.py [players ...]

Each figure is a mean over ten seeds, at 60 and 300 players unless others are given.
"""

from __future__ import annotations

import itertools
import sys
from typing import Any

import nashgraph as ng
import numpy as np
from families import MEASURED, SHOCKS, f1, right_relations, weight_error
from joblib import Parallel, delayed
from measuring import print_row
from workloads import Array

SEEDS = range(8000, 8010)
LENGTHS = (200, 1000, 5000)


def measured(family: str, n: int, k: int, length: int, seed: int) -> list[float]:
    case = MEASURED[family](n, k, length, seed)
    model = ng.GameLearner(n_threads=1).fit(case.x)
    return [
        right_relations(case.exact, model.game_.block_norms.toarray() > 0),
        model.game_.equilibria().dim == ng.Game(case.weights, k).equilibria().dim,
        np.median(np.abs(model.noise_scale_ / np.nanstd(case.x - case.exact, axis=0) - 1)),
    ]


def shocked(family: str, n: int, k: int, length: int, seed: int) -> list[float]:
    case = SHOCKS[family](n, k, length, seed)
    model = ng.GameLearner(n_threads=1).fit(case.x)
    edges = model.edges()
    i, j = (edges[end].to_numpy(int) for end in ("target", "source"))
    effect = np.einsum("eaa->e", case.weights.toarray().reshape(n, k, n, k)[i, :, j]) / k
    true, marked = case.truth[i, j], (edges["direction"] == "one-way").to_numpy()
    return [
        f1(case.truth, model.game_.block_norms.toarray() > 0),
        weight_error(case, model.game_.weights.tocsr()),
        np.mean((np.abs(edges["effect"] - effect) < 1.96 * edges["std_error"])[true]),
        np.sum(marked & true),
        np.sum(marked & (true | case.truth[j, i])),
        model.noise_model_ == "measurement",
    ]


def means(score: Any, *case: Any) -> Array:
    """Return a row of mean scores for each length."""
    jobs = (delayed(score)(*case, length, seed) for length in LENGTHS for seed in SEEDS)
    return np.reshape(Parallel(-1)(jobs), (len(LENGTHS), len(SEEDS), -1)).mean(axis=1)


def cell(value: float, met: bool, misses: list[bool]) -> str:
    misses.append(not met)
    return f"{value:.2f}" if met else f"{value:.3f} (missed)"


def main(sizes: list[int]) -> bool:
    misses: list[bool] = []
    lengths = ["T = 200", "1,000", "5,000"]
    print_row("Right relations", "n", "k", *lengths, "Right dimension", "Noise error", header=True)
    for n, k, family in itertools.product(sizes, (1, 3), MEASURED):
        rows = means(measured, family, n, k)
        least = [0.85, *[0.9 if family == "strong followers" else 0.95] * 2]
        cells = [
            cell(row[0], row[0] >= bound, misses) for row, bound in zip(rows, least, strict=True)
        ]
        right, error = rows[:, 1].mean(), rows[-1, 2]
        print_row(
            family,
            n,
            k,
            *cells,
            cell(right, right >= 0.9, misses),
            cell(error, error <= 0.2, misses),
        )

    print()
    print_row(
        "Directed F1", "n", "k", *lengths, "Weight error", "Coverage", "Right way", header=True
    )
    for n, k in itertools.product(sizes, (1, 3)):
        tables = np.array([means(shocked, family, n, k) for family in SHOCKS])
        for family, rows in zip(SHOCKS, tables, strict=True):
            cells = [
                cell(row[0], row[0] >= b, misses)
                for row, b in zip(rows, (0, 0.9, 0.97), strict=True)
            ]
            error, covered = rows[-1, 1:3]
            right = np.divide(rows[:, 3], rows[:, 4], out=np.ones(3), where=rows[:, 4] > 0).min()
            cells += [
                cell(error, error <= 0.15, misses),
                cell(covered, 0.9 <= covered <= 0.98, misses),
            ]
            print_row(family, n, k, *cells, cell(right, right >= 0.95, misses))
        overall = tables[:, :, 0].mean(axis=0)
        print_row(
            "all",
            n,
            k,
            *(cell(v, v >= b, misses) for v, b in zip(overall, (0.82, 0.96, 0.97), strict=True)),
            "",
            "",
            "",
        )
        misses.append(tables[:, :, 5].mean() > 0.02)
    return any(misses)


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:]] or [60, 300]))
