"""What every method of learning takes and returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .._base.arguments import Floats
from .._base.native import Limits
from .._base.sparse_rows import SparseRows
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns

LEAST_TOLERANCE = 1e-8  # A learned game is never exact.


class Scope(NamedTuple):
    """The edge rules and limits that every fit within one `GameLearner.fit` shares."""

    factors: SparseRows | None
    candidates: SparseRows | None
    max_neighbours: int
    limits: Limits


@dataclass(frozen=True, eq=False)
class Estimate:
    """Weights on standardised series, and how they came about."""

    blocks: BlockMatrix
    method: Method  # The one that gave the weights, and that subsamples should follow.
    status: str = "not sought"  # "noise floor", or the reason why there is none.
    noise: float | None = None
    tolerance: float = LEAST_TOLERANCE  # How far errors can lift a zero singular value of I − W.
    alpha: Floats | None = None


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """A way of getting weights from standardised series."""

    scope: Scope
    name: ClassVar[str]  # What `GameLearner.method_` calls it.

    @abstractmethod
    def estimate(self, columns: Columns, progress: bool = False) -> Estimate: ...
