"""Let Ctrl-C through while NumPy is inside one long LAPACK or BLAS call."""

from collections.abc import Callable
from typing import Any

from .arguments import Floats

_QUICK = 10**9  # Multiplications that take well under a second.


def interruptible(function: Callable[..., Any], matrix: Floats, **options: Any) -> Any:
    """Return ``function(matrix, **options)``, whose cost is like that of a factorisation.

    A long call runs on another thread. If it is interrupted, it finishes there unobserved.
    """
    if matrix.size * min(matrix.shape[-2:]) * 10 < _QUICK:
        return function(matrix, **options)
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(function, matrix, **options).result()
    finally:
        pool.shutdown(wait=False)
