"""What every method of learning takes and returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints
from .._base.native import Limits
from .._base.sparse_rows import SparseRows
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns


class Scope(NamedTuple):
    """The edge rules and limits that every fit within one `GameLearner.fit` shares."""

    factors: SparseRows | None = None
    candidates: SparseRows | None = None
    max_neighbours: int = 0  # 0 for as many as each player needs.
    limits: Limits = Limits()
    client: Any = None


class Edges(NamedTuple):
    """Weights, and what is known of each of their blocks."""

    blocks: BlockMatrix
    evidence: Floats  # A Wald statistic, or NaN if the method has none.
    covariances: Floats  # (edges, k, k): of the estimates on each block's diagonal.
    delay: Ints
    direction: NDArray[Any]  # "one-way", "mutual" or "undetermined"

    @classmethod
    def untested(cls, blocks: BlockMatrix, direction: str = "undetermined") -> Edges:
        count = len(blocks.columns)
        unknown = np.full(blocks.values.shape, np.nan)
        return cls(
            blocks,
            unknown[:, 0, 0],
            unknown,
            np.zeros(count, int),
            np.full(count, direction, object),
        )


@dataclass(frozen=True, eq=False)
class Estimate:
    """Edges among standardised series, and how they came about."""

    edges: Edges
    method: Method  # One that gives this very estimate, and that subsamples should follow.
    name: str  # What `GameLearner.method_` calls it.
    noise_model: str | None = None
    status: str = "imposed"  # Why measurement noise was claimed, or why not.
    noise: float | None = None
    noise_variances: Floats | None = None
    alpha: Floats | None = None
    lags: int = 0
    by_source: BlockMatrix | None = None  # The weights before delays and controls are summed up.
    capped: tuple[int, ...] = ()  # The players for whom `max_neighbours` was too few.
    shrunk: bool = False  # Whether weights had to be scaled down to keep the game stable.


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """A way of getting weights from standardised series."""

    scope: Scope

    @abstractmethod
    def estimate(self, columns: Columns, progress: bool = False) -> Estimate: ...
