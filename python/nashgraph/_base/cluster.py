"""Run tasks that share some data on the workers of a dask.distributed client."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from .extras import require
from .native import Limits

type Task = Callable[[Any, Any, Limits], Any]  # Of the shared data, an item and its limits.
type Report = "Callable[[int], object] | None"

_ATTEMPTS = 4  # In a row, in which the data are lost and no task finishes.
_POLL = 0.5  # Seconds between a task's questions whether it is still wanted.


def slots(client: Any) -> int:
    """Return how many tasks can run at once, after waiting for a worker if there is none."""
    if not isinstance(client, require("distributed").Client):
        raise TypeError(f"client must be a dask.distributed.Client, got {type(client).__name__}")
    while not (threads := sum(client.nthreads().values())):
        client.submit(int, pure=False).result()  # An adaptive cluster grows only for tasks.
    return threads


def spread(
    client: Any,
    task: Task,
    shared: Any,
    items: Sequence[Any],
    limits: Limits,
    report: Report = None,
) -> list[Any]:
    """Return the task's result for each item. Any or all of the workers may die on the way."""
    distributed = require("distributed")
    # Dask runs as many tasks at once as a worker has threads, so each gets one by default.
    limits = limits._replace(n_threads=limits.n_threads or 1, report=None)
    results: dict[int, Any] = {}
    wanted, futures, attempts = distributed.Event(client=client), {}, 0
    try:
        wanted.set()
        while len(results) < len(items):
            if (attempts := attempts + 1) > _ATTEMPTS:
                raise RuntimeError(f"the cluster lost its workers {_ATTEMPTS} times in a row")
            slots(client)
            # Dask may drop all copies but one, and cannot make another if that one's worker dies.
            with suppress(distributed.client.CancelledError, TimeoutError, OSError):
                [data] = client.scatter([_Whole(shared)], broadcast=True, hash=False)
                futures = {
                    client.submit(
                        _run, task, data, _Whole(item), limits, wanted.name, pure=False
                    ): index
                    for index, item in enumerate(items)
                    if index not in results
                }
            for future in distributed.as_completed(futures, loop=client.loop):
                with suppress(distributed.client.CancelledError):
                    results[futures[future]], attempts = future.result(), 0
                if report:
                    report(len(results))
            futures = {}
    finally:
        wanted.clear()
        client.cancel(list(futures))
    return [results[index] for index in range(len(items))]


class _Whole:
    """Keeps Dask from taking a value apart."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _run(task: Task, shared: _Whole, item: _Whole, limits: Limits, name: str) -> Any:
    wanted, due = require("distributed").Event(name), time.monotonic() + _POLL

    def stop_if_unwanted(_: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            if not wanted.is_set():
                raise RuntimeError("the caller has stopped waiting for this task")
            due = time.monotonic() + _POLL

    return task(shared.value, item.value, limits._replace(report=stop_if_unwanted))
