"""Compare `pair_scores` with correlations as a ranking of all pairs; exit with 1 if it is worse.

    python benchmarks/python/ranking.py [players ...]

Each cell is a mean ROC AUC over ten seeds, beside the better of absolute and partial correlation.
"""

import itertools
import sys

import nashgraph as ng
import numpy as np
from families import SHOCKS
from joblib import Parallel, delayed
from measuring import print_row
from sklearn.covariance import ledoit_wolf
from sklearn.metrics import roc_auc_score

SEEDS = range(20_000, 20_010)
LENGTHS = (50, 200, 1000)
SLACK = 0.01


def areas(family: str, n: int, k: int, length: int, seed: int) -> list[float]:
    case = SHOCKS[family](n, k, length, seed)
    flat = case.x.reshape(length, -1)
    precision = np.linalg.inv(ledoit_wolf((flat - flat.mean(axis=0)) / flat.std(axis=0))[0])
    partial = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    rankings = [ng.GameLearner(n_threads=1).fit(case.x).pair_scores()]
    for correlations in (np.corrcoef(flat.T), partial):
        rankings.append(np.linalg.norm(correlations.reshape(n, k, n, k), axis=(1, 3)))
    apart = ~np.eye(n, dtype=bool)
    return [roc_auc_score(case.truth[apart], scores[apart]) for scores in rankings]


def main(sizes: list[int]) -> bool:
    print_row("ROC AUC", "n", "k", *(f"T = {length:,}" for length in LENGTHS), header=True)
    missed = False
    for n, k, family in itertools.product(sizes, (1, 3), SHOCKS):
        cells = []
        for length in LENGTHS:
            jobs = (delayed(areas)(family, n, k, length, seed) for seed in SEEDS)
            ours, *others = np.mean(Parallel(-1)(jobs), axis=0)
            worse = ours < max(others) - SLACK
            missed |= worse
            cells.append(f"{ours:.3f} ({max(others):.3f}{', missed' * bool(worse)})")
        print_row(family, n, k, *cells)
    return missed


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:]] or [60, 300]))
