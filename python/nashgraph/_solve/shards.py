"""Shard one call to the core over the workers of a dask.distributed client."""

from typing import Any

import numpy as np

from .._base import cluster
from .._base.native import Limits, core
from .._base.sparse_rows import SparseRows


def solve(client: Any, job: dict[str, Any], limits: Limits, report: cluster.Report) -> list[Any]:
    """Return what ``core.solve(**job)`` would."""
    count = len(job["targets"])
    n_shards = min(cluster.slots(client), count)
    shards = [(shard, n_shards) for shard in range(n_shards)]
    in_players = report and (lambda done: report(done * count // n_shards))
    results = cluster.spread(client, _solve_shard, job, shards, limits, in_players)
    return [_merge(parts) for parts in zip(*results, strict=True)]


def _solve_shard(job: dict[str, Any], shard: tuple[int, int], limits: Limits) -> list[Any]:
    return core.solve(**job, shard=shard[0], n_shards=shard[1], limits=limits)


def _merge(parts: tuple[Any, ...]) -> tuple[Any, ...]:
    """Join one point's shards, which hold consecutive runs of players."""
    rows, alpha, gap, converged, n_iter, strategy = zip(*parts, strict=True)
    starts, columns, values = zip(*rows, strict=True)
    return (
        SparseRows(np.sum(starts, axis=0), np.concatenate(columns), np.concatenate(values)),
        np.fmax.reduce(alpha),
        np.fmax.reduce(gap),
        np.max(converged, axis=0),
        np.max(n_iter, axis=0),
        strategy[0],
    )
