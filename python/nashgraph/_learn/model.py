"""Everything that a fit found: all that a learner answers from, and all that it saves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._base.arguments import Floats
from .._base.value import Value
from .._data.clock import Clock
from .._game import edge_tables
from .._game.game import Game
from .._prepare.preparation import Preparation
from .dynamics import Dynamics


@dataclass(frozen=True, eq=False)
class Verdict(Value):
    """How the edges came about. The fields are those of `Estimate`."""

    name: str
    noise_model: str | None
    status: str
    noise: float | None
    alpha: Floats | None
    capped: tuple[int, ...]
    shrunk: bool


@dataclass(frozen=True, eq=False)
class Model(Value):
    """The arrays with an entry per edge follow the game's blocks."""

    game: Game
    table: dict[str, Any]  # The columns that `GameLearner.edges` adds to those of the game.
    evidence: Floats
    errors: Floats  # (edges, k, k): the standard error of each weight.
    noise_scale: Floats | None
    verdict: Verdict
    preparation: Preparation
    dynamics: Dynamics
    clock: Clock
    n_samples: int

    def edge_columns(self) -> dict[str, Any]:
        return edge_tables.columns(self.game.blocks, self.game.players, self.table, self.evidence)
