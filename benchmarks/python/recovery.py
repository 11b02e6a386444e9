"""Measure GameLearner's accuracy targets on games with a known answer; exit with 1 on a miss.

    python benchmarks/python/recovery.py [players ...] [--long] [--quick]

Each figure is a mean over ten seeds, at 60 and 300 players unless others are given. `--long` adds
T = 20,000, at which no score may have fallen by more than 0.01. `--quick` takes three seeds.
"""

import itertools
import sys
from typing import Any

import nashgraph as ng
import numpy as np
from families import MEASURED, SHOCKS, Case, f1, right_relations, weight_error
from joblib import Parallel, delayed
from measuring import print_row
from workloads import Array

SEEDS = range(22_000, 22_003 if "--quick" in sys.argv else 22_010)
LENGTHS = (200, 1000, 5000, 20_000)[: 3 + ("--long" in sys.argv)]
SIZEABLE = 0.1  # A spillover, in standard deviations per standard deviation of the shift.
SHIFTS = 30  # Players, whose spillovers are scored.


def measured(family: str, n: int, k: int, length: int, seed: int) -> list[float]:
    case = MEASURED[family](n, k, length, seed)
    model = ng.GameLearner(n_threads=1).fit(case.x)
    return [
        right_relations(case.exact, model.game_.block_norms.toarray() > 0),
        model.game_.equilibria().dim == ng.Game(case.weights, k).equilibria().dim,
        np.median(np.abs(model.noise_scale_ / np.nanstd(case.x - case.exact, axis=0) - 1)),
    ]


def spillovers(case: Case, model: ng.GameLearner) -> tuple[float, float]:
    """Return the relative error of the effects on others, and the coverage of the sizeable ones."""
    spread = case.x.std(axis=0)
    truth, k = ng.Game(case.weights, spread.shape[1]), spread.shape[1]
    rows = []
    for player in range(SHIFTS):
        table = model.spillover({player: spread[player]})
        table["true"] = truth.spillover({player: spread[player]}).ravel()
        standardised = table[["true", "effect", "low", "high"]].to_numpy() / spread.reshape(-1, 1)
        rows.append(np.delete(standardised, range(player * k, (player + 1) * k), axis=0))
    true, found, low, high = np.concatenate(rows).T
    covered = ((low <= true) & (true <= high))[np.abs(true) > SIZEABLE]
    return np.linalg.norm(found - true) / np.linalg.norm(true), covered.mean()


def shocked(family: str, n: int, k: int, length: int, seed: int) -> list[float]:
    case = SHOCKS[family](n, k, length, seed)
    model = ng.GameLearner(n_threads=1).fit(case.x)
    edges = model.edges()
    i, j = (edges[end].to_numpy(int) for end in ("target", "source"))
    effect = np.einsum("eaa->e", case.weights.toarray().reshape(n, k, n, k)[i, :, j]) / k
    true, marked = case.truth[i, j], (edges["direction"] == "one-way").to_numpy()
    one_way = case.truth & ~case.truth.T
    return [
        f1(case.truth, model.game_.block_norms.toarray() > 0),
        weight_error(case, model.game_.weights.tocsr()),
        np.mean((np.abs(edges["effect"] - effect) < 1.96 * edges["std_error"])[true]),
        np.sum(marked & true),
        np.sum(marked & (true | case.truth[j, i])),
        model.noise_model_ == "measurement",
        np.sum(marked & one_way[i, j]) / max(one_way.sum(), 1),
        *(spillovers(case, model) if length == 5000 else (0, 0)),
    ]


def means(score: Any, *case: Any) -> Array:
    """Return a row of mean scores for each length."""
    jobs = (delayed(score)(*case, length, seed) for length in LENGTHS for seed in SEEDS)
    return np.reshape(Parallel(-1)(jobs), (len(LENGTHS), len(SEEDS), -1)).mean(axis=1)


class Judge:
    missed = False

    def cell(self, value: float, least: float = 0, most: float = 1) -> str:
        met = least <= value <= most
        self.missed |= not met
        return f"{value:.2f}" if met else f"{value:.3f} (missed)"

    def rising(self, scores: Array, bounds: tuple[float, ...]) -> list[str]:
        least = np.maximum([*bounds, 0][: len(scores)], np.maximum.accumulate(scores) - 0.01)
        return list(map(self.cell, scores, least, strict=False))


def main(sizes: list[int]) -> bool:
    judge, lengths = Judge(), [f"T = {length:,}" for length in LENGTHS]
    print_row("Right relations", "n", "k", *lengths, "Right dimension", "Noise error", header=True)
    for n, k, family in itertools.product(sizes, (1, 3), MEASURED):
        rows = means(measured, family, n, k)
        least = 0.9 if family == "strong followers" else 0.95
        cells = judge.rising(rows[:, 0], (0.85, least, least))
        cells += [judge.cell(rows[:, 1].mean(), 0.9), judge.cell(rows[2, 2], most=0.2)]
        print_row(family, n, k, *cells)

    print()
    extra = "Weight error", "Coverage", "Right way", "Marked", "Spillover error", "Its coverage"
    print_row("Directed F1", "n", "k", *lengths, *extra, header=True)
    claims = []
    for n, k in itertools.product(sizes, (1, 3)):
        scores = []
        for family in SHOCKS:
            rows = means(shocked, family, n, k)
            _, error, covered, _, _, _, marked, spilled, reached = rows[2]
            right = np.divide(rows[:, 3], rows[:, 4], out=np.ones(len(rows)), where=rows[:, 4] > 0)
            cells = judge.rising(rows[:, 0], (0, 0.9, 0.97))
            cells += [judge.cell(error, most=0.15), judge.cell(covered, 0.9, 0.98)]
            cells += [judge.cell(right.min(), 0.95)]
            cells += [judge.cell(marked, 0.9) if family in ("one-way", "heavy feedback") else "–"]
            cells += [judge.cell(spilled, most=0.15), judge.cell(reached, 0.88)]
            print_row(family, n, k, *cells)
            scores.append(rows[:, 0])
            claims.append(rows[:, 5])
        print_row(
            "all", n, k, *judge.rising(np.mean(scores, axis=0), (0.82, 0.96, 0.97)), *[""] * 6
        )
    print(f"\nFits that claimed measurement noise: {judge.cell(np.mean(claims), 0, 0.02)}")
    return judge.missed


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:] if size.isdigit()] or [60, 300]))
