"""Compare GameLearner's accuracy and time with other ways of learning a graph.

    python benchmarks/python/learners.py [panel.npz ...]

It needs the "learners" extra. Each panel holds X of shape (T, n, 1); truth, whose [i, j] is set
when j influences i; and the booleans directed and time_ordered. The other methods run on
standardised series, and a link that one leaves unoriented counts both ways.
"""

import contextlib
import io
import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import nashgraph as ng
import numpy as np
from families import MEASURED, SHOCKS, Graph, f1
from measuring import print_row
from threadpoolctl import threadpool_limits
from workloads import Array

PATIENCE = 20  # Seconds for one method on one panel.


def ours(x: Array, in_time_order: bool) -> Graph:
    model = ng.GameLearner(time_filter=in_time_order, n_threads=1).fit(x)
    return model.game_.block_norms.toarray() > 0


def flop(z: Array, in_time_order: bool) -> Graph:
    import flopsearch

    marks = np.asarray(flopsearch.flop(z, 2.0, restarts=20))  # 1 for i -> j, and 2 for i - j.
    return (marks.T > 0) | (marks == 2)


def _from_endpoints(marks: Array) -> Graph:
    """causal-learn puts −1 at [j, i] for a tail at j, and 1 for an arrowhead."""
    return (marks.T == -1) | ((marks == 1) & (marks.T == 1))


def boss(z: Array, in_time_order: bool) -> Graph:
    from causallearn.search.PermutationBased.BOSS import boss

    return _from_endpoints(boss(z, verbose=False).graph)


def pc(z: Array, in_time_order: bool) -> Graph:
    from causallearn.search.ConstraintBased.PC import pc

    return _from_endpoints(pc(z, show_progress=False).G.graph)


def direct_lingam(z: Array, in_time_order: bool) -> Graph:
    import lingam

    return lingam.DirectLiNGAM().fit(z).adjacency_matrix_ != 0


def pcmci_plus(z: Array, in_time_order: bool) -> Graph:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    marks = PCMCI(DataFrame(z), ParCorr()).run_pcmciplus(tau_max=int(in_time_order))["graph"]
    return np.isin(marks, ["-->", "o-o", "x-x"]).any(axis=2).T


def graphical_lasso(z: Array, in_time_order: bool) -> Graph:
    from sklearn.covariance import GraphicalLassoCV

    return GraphicalLassoCV().fit(z).precision_ != 0


METHODS: dict[str, Callable[[Array, bool], Graph]] = {
    "nashgraph": ours,
    "FLOP": flop,
    "BOSS": boss,
    "PC": pc,
    "DirectLiNGAM": direct_lingam,
    "PCMCI+": pcmci_plus,
    "Graphical lasso": graphical_lasso,
}


def timed(name: str, x: Array, in_time_order: bool) -> tuple[Graph, float]:
    warnings.simplefilter("ignore")
    if name != "nashgraph":
        x = np.nan_to_num((x - np.nanmean(x, axis=0)) / np.nanstd(x, axis=0))
    with threadpool_limits(1), contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        found = METHODS[name](x, in_time_order)
    return found & ~np.eye(len(found), dtype=bool), time.perf_counter() - start


def judged(name: str, x: Array, truth: Graph, directed: bool, in_time_order: bool) -> str:
    """Run one method in a process of its own, so that it can be stopped."""
    with multiprocessing.Pool(1) as pool:
        try:
            found, seconds = pool.apply_async(timed, (name, x, in_time_order)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return f"over {PATIENCE} s"
        except ValueError, ArithmeticError, RuntimeError:
            return "fails"
    scores = [f1(truth | truth.T, found | found.T), *[f1(truth, found)] * directed]
    return f"{' / '.join(f'{score:.2f}' for score in scores)}, {seconds:.2g} s"


def panels(files: list[str]) -> Iterator[tuple[str, Array, Graph, bool, bool]]:
    for name, family in (MEASURED | SHOCKS).items():
        case = family(60, 1, 1000, 18_000)
        yield name, case.x[:, :, 0], case.truth, True, True
    for file in files:
        with np.load(file) as panel:
            flags = bool(panel["directed"]), bool(panel["time_ordered"])
            yield Path(file).stem, panel["X"][:, :, 0], panel["truth"] > 0, *flags


def main(files: list[str]) -> None:
    for name in METHODS:  # Imports and first calls are not timed.
        timed(name, np.random.default_rng(0).standard_normal((60, 4)), True)
    print_row("Skeleton F1 / directed F1, time", *METHODS, header=True)
    for title, *panel in panels(files):
        print_row(title, *(judged(name, *panel) for name in METHODS))


if __name__ == "__main__":
    main(sys.argv[1:])
