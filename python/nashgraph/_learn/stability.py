"""How often each edge survives when half of the observations are left out."""

from dataclasses import replace

import numpy as np

from .._base import cluster
from .._base.arguments import Floats, Ints, Mask, generator
from .._base.extras import progress_bar
from .._base.native import Limits
from .columns import Columns
from .method import Method
from .options import Options

_RUNS = 20  # The runs of consecutive observations that a subsample takes half of.


def stability(method: Method, edges: Ints, columns: Columns, options: Options) -> Floats:
    """Return, for the `codes` of some edges, the share of subsamples in which each is found."""
    rng, scope, n_resamples = generator(options.random_state), method.scope, options.n_resamples
    shared = replace(method, scope=scope._replace(client=None)), columns, edges
    rows = int(np.count_nonzero(columns.weight))
    draws = (
        (int(rng.integers(rows)), rng.permutation(min(_RUNS, rows))) for _ in range(n_resamples)
    )
    with progress_bar(options.progress, n_resamples, "subsample") as report:
        if scope.client is not None:
            found = cluster.spread(
                scope.client, _found_again, shared, list(draws), scope.limits, report
            )
            return np.mean(found, axis=0)
        kept = np.zeros(len(edges))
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
    return np.isin(edges, method.estimate(half).terms.pairs(columns.n_players))
