"""Run nashgraph beside its peers on one thread, at an equal, independently computed gap.

    python benchmarks/python/peers.py [workload ...]

The peers are installed into two environments under build/ on the first run, but R
and its packages must be there already.
"""

import json
import os
import subprocess
import sys
import venv
from functools import partial
from pathlib import Path

import nashgraph as ng
import r_peers
from certificate import relative_gap
from measuring import best_time, print_row
from peer_solvers import GAP, PEERS
from workloads import SHAPES, workload

HERE = Path(__file__).resolve().parent
REQUIREMENTS = {"adelie": ["adelie", "numpy<2"], "others": ["skglm", "celer", "cvxpy"]}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def interpreter(peer: str) -> Path:
    group = "adelie" if peer.startswith("adelie") else "others"
    home = HERE.parents[1] / "build" / f"peers-{group}"
    python = home / "bin" / "python"
    if not (home / "ready").exists():
        venv.create(home, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[group]], check=True)
        (home / "ready").touch()
    return python


def run_peer(peer: str, name: str) -> dict[str, float] | None:
    command = [interpreter(peer), HERE / "peer_solvers.py", peer, name]
    output = subprocess.check_output(command, env=os.environ | ONE_THREAD, text=True)
    return json.loads(output.splitlines()[-1])


def cell(result: dict[str, float] | None) -> str:
    if result is None:
        return "–"
    seconds = float(f"{result['seconds']:.3g}")
    return f"{seconds:,g} s" + (f" (gap {result['gap']:.0e})" if result["gap"] > 1.5 * GAP else "")


def main(names: list[str]) -> None:
    print_row("Workload", "nashgraph", *PEERS, *r_peers.CALLS, "Lead", header=True)
    for name in names:
        x, alpha = workload(name)
        solve = partial(ng.solve, x, alpha, n_threads=1)
        k, weights = x.shape[2], solve().game.weights.tocsr()
        rows = (weights[i * k : (i + 1) * k].toarray() for i in range(40))
        gap = max(relative_gap(x, i, row, alpha) for i, row in enumerate(rows))
        ours = {"seconds": best_time(solve), "gap": gap}
        theirs = [run_peer(peer, name) for peer in PEERS]
        theirs += [r_peers.run(peer, x, alpha) for peer in r_peers.CALLS]
        accurate = [result for result in theirs if result and result["gap"] <= 1.5 * GAP]
        lead = min(result["seconds"] for result in accurate) / ours["seconds"]
        print_row(name, *map(cell, [ours, *theirs]), f"{lead:.0f} ×")


if __name__ == "__main__":
    main(sys.argv[1:] or [*(name for name in SHAPES if name != "huge"), "market"])
