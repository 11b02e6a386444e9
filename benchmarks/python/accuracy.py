"""Measure how well GameLearner finds graphs, beside the usual alternatives.

    python benchmarks/python/accuracy.py [panel.csv borders.csv ...]

Each extra pair is a long table (observation, player, actions) and its list of undirected pairs.
"""

import itertools
import sys
from pathlib import Path
from typing import Any

import nashgraph as ng
import numpy as np
import pandas as pd
from measuring import print_row
from nashgraph.metrics import edge_scores
from scipy import linalg
from truths import true_game
from workloads import Array, planted

KINDS = {"coalitions": {"followers": 0}, "followers": {}, "hubs": {"hubs": True}}
SEEDS = range(21_000, 21_010)


def sine(first: Array, second: Array) -> float:
    return float(np.sin(linalg.subspace_angles(first, second).max()))


def planted_grid() -> None:
    columns = ["F1, T = 100", "400", "5,000", "z-scored: 100", "400", "5,000"]
    columns += ["Worst σ error", "Right dimension", "Sine (PCA)"]
    print_row("Game", "k", "σ", *columns, header=True)
    for kind, k, noise in itertools.product(KINDS, (1, 3), (0.1, 0.3)):
        f1, z_scored, errors, right, sines = {}, {}, [], [], []
        for n_samples, seed in itertools.product((100, 400, 5000), SEEDS):
            x, blocks = planted(120, k, n_samples, noise, seed=seed, **KINDS[kind])
            truth, model = true_game(blocks, 120), ng.GameLearner().fit(x)
            true_set, found = truth.equilibria(), model.game_.equilibria()
            f1.setdefault(n_samples, []).append(edge_scores(truth, model).f1)
            unitless = ng.GameLearner().fit((x - x.mean(axis=0)) / x.std(axis=0))
            z_scored.setdefault(n_samples, []).append(edge_scores(truth, unitless).f1)
            errors.append(abs((model.noise_ or 0) / noise - 1))
            right.append(found.dim == true_set.dim)
            if n_samples == 400:
                pca = np.linalg.svd(x.reshape(400, -1))[2][: true_set.dim].T
                ours = ng.metrics.equilibrium_distance(true_set, found).sine
                sines.append((ours, sine(pca, true_set.basis)))
        means = [f"{np.mean(scores):.3f}" for scores in (*f1.values(), *z_scored.values())]
        angles = "{:.2f} ({:.2f})".format(*np.mean(sines, axis=0))
        print_row(kind, k, noise, *means, f"{max(errors):.1%}", f"{sum(right)} of 30", angles)


def top_correlations(panel: ng.Panel, count: int) -> list[tuple[Any, Any]]:
    """Return the pairs of players whose blocks of pairwise correlations are largest."""
    _, n, k = panel.shape
    table = pd.DataFrame(panel.values.reshape(len(panel), -1)).corr(min_periods=20).fillna(0)
    norms = np.triu(np.linalg.norm(table.to_numpy().reshape(n, k, n, k), axis=(1, 3)), 1)
    pairs = zip(*np.unravel_index(np.argsort(-norms, axis=None)[:count], (n, n)), strict=True)
    return [(panel.players[i], panel.players[j]) for i, j in pairs]


def compare(name: str, panel: ng.Panel, truth: Any, directed: bool) -> None:
    def score(estimate: Any) -> Any:
        return edge_scores(truth, estimate, directed)

    model = ng.GameLearner().fit(panel)
    count = len({frozenset(edge) for edge in model.to_networkx().edges})
    filled = ng.Panel(np.nan_to_num(panel.values), None, panel.players)
    alphas = np.median(ng.alpha_max(filled)) * np.geomspace(10, 1e-2, 40)
    best = max(map(score, ng.solve_path(filled, alphas)), key=lambda scores: scores.f1)
    changes = ng.Panel(np.diff(panel.values, axis=0), None, panel.players)
    pairs = [top_correlations(data, count) for data in (panel, changes)]
    both_ways = [[*found, *(pair[::-1] for pair in found)] for found in pairs]
    results = [score(model), best, score(ng.GameLearner("cv").fit(panel))]
    results.append(max(map(score, both_ways), key=lambda scores: scores.f1))
    print_row(name, *(f"{scores.precision:.2f} / {scores.recall:.2f}" for scores in results))


def main(files: list[str]) -> None:
    planted_grid()
    print()
    methods = ["`GameLearner`", "Equation 1, best alpha", "Cross-validation", "Top correlations"]
    print_row("Data", *methods, header=True)
    for kind in KINDS:
        x, blocks = planted(120, 3, 400, 0.3, seed=SEEDS[0], **KINDS[kind])
        compare(f"planted {kind}", ng.Panel(x), true_game(blocks, 120), directed=True)
    income, borders = ng.datasets.load_us_income()
    compare("US log incomes", ng.Panel(np.log(income), None, income.players), borders, False)
    for table, pairs in zip(files[::2], files[1::2], strict=True):
        frame = pd.read_csv(table)
        panel = ng.Panel.from_frame(frame, *frame.columns[:2])
        compare(Path(table).stem, panel, pd.read_csv(pairs).to_numpy(), directed=False)


if __name__ == "__main__":
    main(sys.argv[1:])
