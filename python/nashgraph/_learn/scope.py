"""What every search within one fit shares."""

from typing import Any, NamedTuple

from .._base.native import Limits
from .._base.sparse_rows import SparseRows


class Scope(NamedTuple):
    """The rules on edges, and the limits on the work."""

    factors: SparseRows | None = None
    candidates: SparseRows | None = None
    max_neighbours: int = 0  # 0 for as many as each player needs.
    limits: Limits = Limits()
    client: Any = None
