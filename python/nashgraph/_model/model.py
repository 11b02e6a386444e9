"""Everything that a fit found: all that a learner answers from, and all that it saves."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Mask
from .._base.lazy import lazy
from .._base.value import Value
from .._data.new_rows import Reader
from .._data.past import Past
from .._game import edge_tables
from .._game.blocks import BlockMatrix
from .._game.game import Game
from . import volatility
from .preparation import Preparation
from .scatter import Judge, Scatter
from .system import System


class Verdict(NamedTuple):
    """How the edges came about."""

    name: str  # What `GameLearner.method_` calls it.
    noise_model: str | None
    status: str  # Why measurement noise was claimed, or why not.
    noise: float | None
    alpha: Floats | None
    lags: int  # The longest delay that was allowed for.
    capped: tuple[int, ...]  # The players for whom `max_neighbours` was too few.
    unsettled: tuple[int, ...]  # Those whose weights were scaled down to keep the game stable.


class Errors(NamedTuple):
    """The standard errors of the game's weights, in independent parts."""

    weights: Floats  # (edges, k, k): from sampling, if the target's inertia were known.
    with_inertia: Floats  # (edges, k, k): how they move when that rises by its standard error.
    sway: Floats  # (edges, k, k): from doubt about the link's direction and timing.
    inertia: Floats  # (n k,): the standard error of the inertia.
    unseen: (
        Floats  # (n k,): of each series' response to one surprise of a player it has no link to.
    )


class Doubtful(NamedTuple):
    """The edges that are less likely than not, as they would be if they were there."""

    blocks: BlockMatrix
    table: dict[str, Any]
    errors: Floats  # (edges, k, k)

    @classmethod
    def none(cls, n: int, k: int, like: dict[str, Any]) -> Doubtful:
        """Return no edges, with the columns of a table."""
        zeros, ends = np.zeros((0, k, k)), np.zeros(0, int)
        table = {name: column[:0] for name, column in like.items() if name != "stability"}
        return cls(BlockMatrix.of_edges(ends, ends, zeros, n), table, zeros)


class Surprises(NamedTuple):
    """Some of the standardised rows in which links were sought."""

    rows: NDArray[np.float32]  # (delays, n k, rows): at once and then at each delay; NaN in gaps.
    weight: Floats  # Of the rows,
    calm: Floats  # and the part of it that their size decided.
    counts: Floats  # The independent observations of each series.
    share: float  # Of all rows, that were kept.
    loadings: Floats  # In the game's units, of the common shocks that were taken out of them.


@dataclass(frozen=True, eq=False)
class Model(Value):
    """The arrays with an entry per edge follow the game's blocks."""

    game: Game  # The system's long run.
    table: dict[str, Any]  # The columns that `GameLearner.edges` adds to those of the game.
    evidence: Floats
    errors: Errors
    doubtful: Doubtful
    noise_scale: Floats | None
    verdict: Verdict
    preparation: Preparation
    system: System
    scatter: Scatter
    surprises: Surprises
    past: Past
    n_samples: int

    @property
    def structural(self) -> bool:
        """Whether the links generate the data, and do not merely relate or predict them."""
        return self.verdict.noise_model == "shocks"

    @property
    def idle(self) -> Mask:
        """The series that have no shocks: constants and totals."""
        return self.scatter.surprise == 0

    @lazy
    def judge(self) -> Judge:
        return Judge(self.system, self.scatter)

    @lazy
    def reader(self) -> Reader:
        depth = history_depth(self.preparation.alone, self.system, self.scatter.volatile)
        timed = self.preparation.in_time_order or self.system.timed
        return Reader(self.past, self.game.players, self.game.actions, depth * timed)

    def edge_columns(self, min_probability: float = 1 / 2) -> dict[str, Any]:
        """Return the game's edges and then the doubtful ones. An unknown probability passes."""
        players, (blocks, table, _) = self.game.players, self.doubtful
        own = edge_tables.columns(self.game.blocks, players, self.table, self.evidence)
        others = edge_tables.columns(blocks, players, table, table["probability"])
        unmeasured = np.full(len(blocks.columns), np.nan)
        columns = {name: np.append(own[name], others.get(name, unmeasured)) for name in own}
        kept = ~(columns["probability"] < min_probability)
        return {name: column[kept] for name, column in columns.items()}


def history_depth(alone: System, system: System, volatile: bool) -> int:
    """Return the rows of history on which a residual or a forecast depends.

    A gap is filled from further back. Errors depend on the volatility of the shocks, and residuals
    on that of the errors.
    """
    return 2 * max(alone.reach, system.reach) + volatility.DEPTH * (1 + volatile)
