"""Plot the time and memory of `solve` against n, T and k, up to ten times those of `medium`."""

from functools import partial

import matplotlib.pyplot as plt
import nashgraph as ng
from measuring import FIGURES, best_time, extra_megabytes, gram_time
from workloads import planted, typical_alpha_max

USUAL = {"n": 1000, "k": 3, "n_samples": 1000}
SWEEPS = {
    "n": ("players n", [100, 300, 1000, 3000, 10_000]),
    "n_samples": ("samples T", [300, 1000, 3000, 10_000]),
    "k": ("actions k", [1, 3, 10, 30]),
}


def measure(shape: dict[str, int]) -> tuple[float, float, float]:
    x = planted(**shape, noise=0.2)[0]
    # Alpha stays above the level of chance covariances, so that every size has a sparse answer.
    chance = 1.5 * (shape["k"] + 2) / shape["n_samples"] ** 0.5
    solve = partial(ng.solve, x, max(0.2 * typical_alpha_max(x), chance), n_threads=1)
    share = min(1, 6000 / x[0].size)  # Large products are timed on a part, and scaled up.
    gram = gram_time(x[:, : round(share * shape["n"])]) / share**2
    return best_time(solve), gram, extra_megabytes(solve)


def main() -> None:
    figure, axes = plt.subplots(2, 3, figsize=(10, 5.5), sharex="col", layout="constrained")
    for (name, (label, sizes)), (top, bottom) in zip(SWEEPS.items(), axes.T, strict=True):
        shapes = [USUAL | {name: size} for size in sizes]
        ours, gram, memory = zip(*map(measure, shapes), strict=True)
        top.loglog(sizes, ours, "o-", label="solve")
        top.loglog(sizes, gram, "s--", color="grey", label="NumPy's XᵀX")
        bottom.loglog(sizes, [max(megabytes, 1) for megabytes in memory], "o-", label="solve")
        whole = [8e-6 * (shape["n"] * shape["k"]) ** 2 for shape in shapes]
        bottom.loglog(sizes, whole, "s--", color="grey", label="all of XᵀX")
        bottom.set_xlabel(label)
    for row, label in zip(axes, ("seconds, one thread", "MB beyond the input"), strict=True):
        row[0].set_ylabel(label)
        row[0].legend()
    figure.savefig(FIGURES / "scaling.png", dpi=90)


if __name__ == "__main__":
    main()
