"""Plot how many samples equation 1 needs to find every neighbourhood exactly.

The games are coalitions, which meet Assumption 3, with noise 0.1. A trial succeeds if any alpha on
a grid gives exactly the true graph, so alpha is chosen knowing the truth.
"""

import matplotlib.pyplot as plt
import nashgraph as ng
import numpy as np
from measuring import FIGURES

PLAYERS = [32, 64, 128, 256, 512, 1024, 2048]
SAMPLES = np.arange(20, 170, 10)


def recovered(n: int, k: int, degree: int, n_samples: int, seed: int) -> bool:
    rng = np.random.default_rng([n, k, degree, n_samples, seed])
    game = ng.random_game(n - n % (degree + 1), k, degree, random_state=rng, followers=0)
    x = game.sample(n_samples, 0.1, rng)
    solution = None
    for alpha in np.median(ng.alpha_max(x)) * np.geomspace(0.9, 0.05, 30):
        solution = ng.solve(x, alpha, warm_start=solution)
        if solution.game.n_edges > 1.1 * game.n_edges:
            return False
        if solution.game.n_edges == game.n_edges and ng.metrics.edge_scores(game, solution).exact:
            return True
    return False


def probability(n: int, k: int, degree: int, n_samples: int, trials: int = 30) -> float:
    return float(np.mean([recovered(n, k, degree, n_samples, seed) for seed in range(trials)]))


def samples_needed(k: int, degree: int) -> int:
    """Return the first T, in steps of a tenth, at which half of the trials succeed at n = 120."""
    n_samples = 8
    while probability(120, k, degree, n_samples, 16) < 0.5:
        n_samples = round(1.1 * n_samples)
    return n_samples


def main() -> None:
    figure, axes = plt.subplots(2, 2, figsize=(9, 6.5), layout="constrained")
    for n, colour in zip(PLAYERS, plt.cm.viridis(np.linspace(0, 0.9, len(PLAYERS))), strict=True):
        chances = np.array([probability(n, 2, 2, int(count)) for count in SAMPLES])
        half = SAMPLES[np.argmax(chances >= 0.5)]
        print(
            f"n = {n}: half succeed at T = {half}, T / log n = {half / np.log(n):.1f}", flush=True
        )
        axes[0, 0].plot(SAMPLES, chances, color=colour, label=f"n = {n}")
        axes[0, 1].plot(SAMPLES / np.log(n), chances, color=colour)
    axes[0, 0].legend(fontsize=8)
    for ax, label in zip(axes[0], ("T", "T / log n"), strict=True):
        ax.set(xlabel=label, ylabel="P(exact recovery)", title="k = 2, degree 2")
    for ax, label, title, sizes, needed in (
        (axes[1, 0], "k", "degree 2", [1, 2, 3, 4, 6, 8], lambda k: samples_needed(k, 2)),
        (axes[1, 1], "degree", "k = 2", [1, 2, 3, 4, 5, 7], lambda d: samples_needed(2, d)),
    ):
        counts = [needed(size) for size in sizes]
        print(f"T needed by {label}: {dict(zip(sizes, counts, strict=True))}")
        ax.plot(sizes, counts, "o-")
        ax.set(xlabel=label, ylabel="T for half to succeed", title=f"n = 120, {title}", ylim=0)
    figure.savefig(FIGURES / "exact-recovery.png", dpi=90)


if __name__ == "__main__":
    main()
