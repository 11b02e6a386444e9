"""R's glmnet and huge on a workload with one action. Debian has r-cran-glmnet and r-cran-huge."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from certificate import Array, relative_gap
from peer_solvers import GAP

SAMPLED = 40

# Each leaves the sampled players' weights in the columns of w. huge solves all players at once, on
# standardised series, and has no tolerance to set.
CALLS = {
    "glmnet": """w <- sapply(1:sampled, function(i) as.vector(glmnet(x, x[, i], exclude = i,
        lambda = lambda, intercept = FALSE, standardize = FALSE, thresh = tol)$beta))""",
    "huge": """w <- huge.mb(x, lambda, scr = FALSE, verbose = FALSE)$beta[[1]][, 1:sampled]""",
}
SCRIPT = """suppressMessages(library({peer}))
x <- matrix(readBin("x", "double", {rows} * {n}), {rows})
sampled <- {sampled}; lambda <- {alpha} / 2; tol <- {tol}
times <- replicate(2, system.time({call}, FALSE)[["elapsed"]], FALSE); {call}
writeBin(c(min(unlist(times)), as.vector(as.matrix(w))), "w")"""


def run(peer: str, x: Array, alpha: float) -> dict[str, float] | None:
    rows, n, k = x.shape
    if k > 1 or (peer == "huge" and not np.allclose(x.std(axis=0), 1)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        x[:, :, 0].T.tofile(Path(folder) / "x")
        for tol in 10.0 ** -np.arange(10, 19 if peer == "glmnet" else 11):
            sizes = {"rows": rows, "n": n, "sampled": SAMPLED, "alpha": alpha, "tol": tol}
            script = SCRIPT.format(peer=peer, call=CALLS[peer], **sizes)
            subprocess.run(
                ["R", "--no-echo", "--no-save"], input=script, text=True, cwd=folder, check=True
            )
            seconds, weights = np.split(np.fromfile(Path(folder) / "w"), [1])
            gaps = [
                relative_gap(x, i, row, alpha) for i, row in enumerate(weights.reshape(-1, 1, n))
            ]
            if (gap := float(np.quantile(gaps, 0.9))) <= GAP:
                break
    return {"seconds": float(seconds[0]) * (n / SAMPLED if peer == "glmnet" else 1), "gap": gap}
