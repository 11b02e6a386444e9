"""How often each edge survives when half of the observations are left out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._base import cluster
from .._base.arguments import Floats, Ints, Mask, Seed, generator
from .._base.extras import progress_bar
from .._base.native import Limits
from .._prepare.columns import Columns
from .method import Estimate, Method

_RUNS = 20  # The runs of consecutive observations that a subsample takes half of.


def stability(
    estimate: Estimate, columns: Columns, n_resamples: int, random_state: Seed, progress: bool
) -> Floats | None:
    """Return, per edge, the share of subsamples in which the same method finds it again."""
    if n_resamples == 0:
        return None
    rng, scope = generator(random_state), estimate.method.scope
    shared = (
        replace(estimate.method, scope=scope._replace(client=None)),
        columns,
        estimate.edges.blocks.codes,
    )
    rows = int(np.count_nonzero(columns.weight))
    draws = (
        (int(rng.integers(rows)), rng.permutation(min(_RUNS, rows))) for _ in range(n_resamples)
    )
    with progress_bar(progress, n_resamples, "subsample") as report:
        if scope.client is not None:
            found = cluster.spread(
                scope.client, _found_again, shared, list(draws), scope.limits, report
            )
            return np.mean(found, axis=0)
        kept = np.zeros(len(estimate.edges.delay))
        for done, draw in enumerate(draws, start=1):
            kept += _found_again(shared, draw, scope.limits)
            if report:
                report(done)
    return kept / n_resamples


def _found_again(
    shared: tuple[Method, Columns, Ints], draw: tuple[int, Ints], limits: Limits
) -> Mask:
    """Refit on half of the runs of consecutive observations, given their phase and order."""
    (method, columns, edges), (phase, order) = shared, draw
    runs = np.array_split(np.roll(np.flatnonzero(columns.weight), phase), len(order))
    half = columns.subset(np.concatenate([runs[run] for run in order[: (len(runs) + 1) // 2]]))
    method = replace(method, scope=method.scope._replace(limits=limits))
    return np.isin(edges, method.estimate(half).edges.blocks.codes)
