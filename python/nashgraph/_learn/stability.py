"""How often each edge survives when half of the observations are left out."""

from __future__ import annotations

import numpy as np

from .._base.arguments import Floats, Seed, generator
from .._base.extras import progress_bar
from .._prepare.columns import Columns
from .method import Estimate

_RUNS = 20  # The runs of consecutive observations that a subsample takes half of.


def stability(
    estimate: Estimate,
    columns: Columns,
    n_resamples: int,
    random_state: Seed,
    progress: bool,
) -> Floats | None:
    """Return, per edge, the share of subsamples in which the same method finds it again."""
    if n_resamples == 0:
        return None
    rng = generator(random_state)
    edges = estimate.edges.blocks.codes
    kept = np.zeros(len(edges))
    with progress_bar(progress, n_resamples, "subsample") as report:
        for done in range(1, n_resamples + 1):
            kept += np.isin(
                edges, estimate.method.estimate(_subsample(columns, rng)).edges.blocks.codes
            )
            if report:
                report(done)
    return kept / n_resamples


def _subsample(columns: Columns, rng: np.random.Generator) -> Columns:
    """Keep a random half of the runs of consecutive observations, cut at a random phase."""
    rows = np.flatnonzero(columns.weight)
    runs = np.array_split(np.roll(rows, rng.integers(len(rows))), min(_RUNS, len(rows)))
    kept = rng.permutation(len(runs))[: (len(runs) + 1) // 2]
    return columns.subset(np.concatenate([runs[run] for run in kept]))
