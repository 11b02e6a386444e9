"""Optional dependencies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

_EXTRA_OF = {
    "pandas": "tables",
    "networkx": "graphs",
    "matplotlib": "plot",
    "tqdm": "progress",
    "distributed": "cluster",
}


def require(module: str) -> Any:
    """Import an optional module, or say how to install it."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {package}: run `pip install {package}`, "
            f"or install nashgraph[{_EXTRA_OF[package]}]"
        ) from error


@contextmanager
def progress_bar(show: bool, total: int, unit: str) -> Iterator[Callable[[int], object] | None]:
    """Yield a function that takes the count so far, or None when no bar is wanted."""
    if not show:
        yield None
        return
    with require("tqdm.auto").tqdm(total=total, unit=unit) as bar:
        yield lambda finished: bar.update(finished - bar.n)
