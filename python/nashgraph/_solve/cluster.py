"""Shard one call to the core over the workers of a dask.distributed client."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._base.extras import require
from .._base.native import Limits, core
from .._base.sparse_rows import SparseRows


def solve(
    client: Any, job: dict[str, Any], limits: Limits, report: Callable[[int], object] | None
) -> list[Any]:
    """Return what ``core.solve(**job)`` would."""
    distributed = require("distributed")
    if not isinstance(client, distributed.Client):
        raise TypeError(f"client must be a dask.distributed.Client, got {type(client).__name__}")
    slots = client.nthreads()
    if not slots:
        raise ValueError("the client has no workers; call client.wait_for_workers(1) first")
    n_shards = min(sum(slots.values()), len(job["targets"]))
    # Dask runs as many tasks at once as a worker has threads, so each gets one by default.
    limits = limits._replace(n_threads=limits.n_threads or 1)

    # Every worker gets the data once, so losing a worker loses no data.
    [shared] = client.scatter([_Job(job)], broadcast=True, hash=False)
    futures = [
        client.submit(_solve_shard, shared, shard, n_shards, limits, pure=False)
        for shard in range(n_shards)
    ]
    try:
        for done, future in enumerate(distributed.as_completed(futures), start=1):
            if future.status == "error":
                future.result()
            if report:
                report(done * len(job["targets"]) // n_shards)
        shards = client.gather(futures)
    finally:
        client.cancel([*futures, shared])
    return [_merge(parts) for parts in zip(*shards, strict=True)]


class _Job:
    """Keeps Dask from taking the arguments apart."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.arguments = arguments


def _solve_shard(job: _Job, shard: int, n_shards: int, limits: Limits) -> list[Any]:
    return core.solve(**job.arguments, shard=shard, n_shards=n_shards, limits=limits)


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
