"""Timers, memory readings and tables that the benchmark scripts share."""

import ctypes
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

FIGURES = Path(__file__).parents[2] / "docs" / "figures"


def best_time(call: Callable[[], object], seconds: float = 1.5, least: int = 3) -> float:
    """Return the least time of a call, repeated for so many seconds and `least` times if quick."""
    times: list[float] = []
    while sum(times) < seconds or (len(times) < least and sum(times) < 10):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def gram_time(x: Any, threads: int = 1) -> float:
    """Return the time of NumPy's float64 XᵀX."""
    flat = np.ascontiguousarray(x, dtype=float).reshape(len(x), -1)
    with threadpool_limits(threads):
        seconds = best_time(lambda: flat.T @ flat)
    time.sleep(0.3 * (threads > 1))  # BLAS threads spin for a while after a product.
    return seconds


def extra_megabytes(call: Callable[[], object]) -> float:
    """Return how far a call raises the resident memory above its level before. Linux only."""

    def reading(name: str) -> float:
        return int(Path("/proc/self/status").read_text().split(name)[1].split()[0]) * 1024 / 1e6

    ctypes.CDLL(None).malloc_trim(0)  # Memory that earlier calls freed would be reused unseen.
    Path("/proc/self/clear_refs").write_text("5")
    before = reading("VmRSS:")
    call()
    return reading("VmHWM:") - before


def blas_kernel() -> str:
    return next(str(i.get("architecture")) for i in threadpool_info() if i["user_api"] == "blas")


def print_row(*cells: object, header: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|---" * len(cells) + "|")
