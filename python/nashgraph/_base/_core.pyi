"""The functions of each extension module: _core_baseline, _core_avx2 and _core_avx512."""

from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float64]
type _Rows = tuple[NDArray[Any], NDArray[Any], _Floats]
type _Limits = tuple[int, int, Callable[[int], object] | None]
type _Flow = tuple[_Rows, _Rows, int, NDArray[Any]]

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

class _Selection(TypedDict):
    weights: _Rows
    model: str
    status: str
    noise_variances: _Floats
    noise: float | None
    evidence: _Floats
    covariances: _Floats
    directions: list[str]
    probabilities: _Floats
    sways: _Floats
    with_inertia: _Floats
    inertia: _Floats
    inertia_errors: _Floats
    wanders: NDArray[np.uint8]
    capped: NDArray[np.int32]

class _SelectionJob(TypedDict):
    x: NDArray[Any]
    sample_weight: _Floats | None
    seen: NDArray[np.uint8] | None
    factors: _Rows | None
    candidates: _Rows | None
    counts: _Floats
    units: _Floats
    max_neighbours: int
    model: str
    n_outside: int
    most_links: int
    origins: NDArray[Any]
    history: dict[str, Any] | None
    targets: NDArray[Any]

type _Pools = dict[int, tuple[list[int], int, int, bool]]

def gather(job: _SelectionJob, shard: int, n_shards: int, limits: _Limits, /) -> _Pools: ...
def select(job: _SelectionJob, pools: _Pools, limits: _Limits, /) -> _Selection: ...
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
def expect(
    values: _Floats,
    starts: NDArray[Any],
    memory: _Rows,
    pushes: _Floats | None,
    with_doubts: bool,
    limits: _Limits,
    /,
) -> tuple[_Floats, _Floats]: ...
def lag_products(
    values: _Floats,
    starts: NDArray[Any],
    filters: _Rows,
    variables: NDArray[Any],
    delays: NDArray[Any],
    weights: _Floats | None,
    plain: _Floats,
    limits: _Limits,
    /,
) -> _Floats: ...
def default_threads() -> int: ...
