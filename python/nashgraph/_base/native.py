"""Pick the extension module for this processor, and state what a call to it may use."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ._processor import best_level
from .arguments import whole_number

__all__ = ["DEFAULT_LIMITS", "DEFAULT_MEMORY", "Limits", "core", "show_config"]

SUPPORTED = ("baseline", "avx2", "avx512")[: best_level() + 1]
LEVEL = os.environ.get("NASHGRAPH_ISA") or SUPPORTED[-1]
DEFAULT_MEMORY = 2**30
_MOST_THREADS = 1024

if LEVEL not in SUPPORTED:
    raise ImportError(
        f"NASHGRAPH_ISA is {LEVEL!r}, but this processor supports only {', '.join(SUPPORTED)}"
    )

if TYPE_CHECKING:
    from . import _core as core
else:
    core = import_module(f"._core_{LEVEL}", __package__)


class Limits(NamedTuple):
    """The threads (0 for the default), bytes and progress callback of one call to the core."""

    n_threads: int = 0
    max_memory: int = DEFAULT_MEMORY
    report: Callable[[int], object] | None = None

    @classmethod
    def of(cls, n_threads: int | None, max_memory: float) -> Limits:
        threads = 0 if n_threads is None else whole_number("n_threads", n_threads, 1)
        memory = int(max_memory) if isinstance(max_memory, float) and max_memory < 2**62 else None
        memory = whole_number("max_memory (in bytes)", memory or max_memory, 1)
        return cls(min(threads, _MOST_THREADS), min(memory, 2**62))


DEFAULT_LIMITS = Limits()


def show_config() -> dict[str, Any]:
    """Print, and return, the extension module and the number of threads in use.

    Set the environment variable ``NASHGRAPH_ISA`` before the import to choose another module.
    """
    config = {
        "module": core.__name__,
        "instruction_set": LEVEL,
        "supported": SUPPORTED,
        "threads": core.default_threads(),
    }
    for name, value in config.items():
        print(f"{name}: {value}")
    return config
