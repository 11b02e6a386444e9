"""The functions of each extension module: _core_baseline, _core_avx2 and _core_avx512."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Rows: TypeAlias = tuple[NDArray[Any], NDArray[Any], _Floats]
_Limits: TypeAlias = tuple[int, int, Callable[[int], object] | None]
_Flow: TypeAlias = tuple[_Rows, _Rows, int, NDArray[Any]]

def solve(
    x: NDArray[Any],
    sample_weight: _Floats | None,
    alphas: _Floats,
    relative: bool,
    targets: NDArray[Any],
    factors: _Rows | None,
    candidates: _Rows | None,
    start: _Rows | None,
    tol: float,
    max_iter: int,
    strategy: str,
    shard: int,
    n_shards: int,
    limits: _Limits,
) -> list[tuple[_Rows, _Floats, _Floats, NDArray[np.uint8], NDArray[np.intp], str]]: ...
def select(
    x: NDArray[Any],
    sample_weight: _Floats | None,
    factors: _Rows | None,
    candidates: _Rows | None,
    counts: _Floats,
    units: _Floats,
    max_neighbours: int,
    limits: _Limits,
) -> tuple[_Rows, float | None, _Floats, str]: ...
def evaluate(
    weights: _Rows,
    offset: _Floats,
    budget: float,
    x: NDArray[Any],
    quantity: str,
    limits: _Limits,
    /,
) -> _Floats: ...
def propagate(flow: _Flow, rows: _Floats, limits: _Limits) -> None: ...
def project(flow: _Flow, rows: _Floats, accuracy: float, limits: _Limits) -> None: ...
def default_threads() -> int: ...
