"""Equilibria under changes to a game: other offsets, or some players held fixed."""

from typing import Any

import numpy as np
from scipy import sparse

from .._base.arguments import Floats
from .._base.extras import require
from .._base.interrupts import interruptible
from .._base.labels import Labels
from .components import LARGEST_COMPONENT
from .cycles import Cycles
from .equilibria import EquilibriumSet
from .multiplier import Multiplier

_SETTLED = 1e-12  # Of the budget: a smaller move is round-off.
_MOST_ROUNDS = 5000


def nearest(equilibria: EquilibriumSet, start: Floats, budget: float | None) -> Floats:
    """Return the point of the set nearest to `start` within the budget, or else any equilibrium."""
    if budget is None and equilibria.is_empty:
        raise ValueError(
            "the game has no equilibrium with those players held there: the others' best "
            "responses contradict each other"
        )
    point = start if equilibria.is_empty else equilibria.project(start)
    if budget is None or (not equilibria.is_empty and _inside(point, budget)):
        return point
    if equilibria.dim > 0 and (inside := _nearest_inside(equilibria, start, budget)) is not None:
        return inside
    weights, offset = equilibria.blocks.to_sparse(), equilibria.offset
    return settle(weights, offset.reshape(-1, 1), point.reshape(-1, 1), budget).reshape(
        offset.shape
    )


def settle(weights: sparse.bsr_array, offsets: Floats, start: Floats, budget: float) -> Floats:
    """Play best responses within the budget until they rest, for each column of offsets."""
    k, matrix = weights.blocksize[0], weights.tocsr()

    def within(x: Floats) -> Floats:
        return _clipped(x.reshape(-1, k, x.shape[1]), budget).reshape(x.shape)

    for pace in (1, 1 / 2, 1 / 8):  # Moving only part of the way calms responses that overshoot.
        x = within(start)
        for _ in range(_MOST_ROUNDS):
            best = within(matrix @ x + offsets)
            if np.abs(best - x).max() <= _SETTLED * budget:
                return best
            x += pace * (best - x)
    raise ValueError(f"best responses within the budget {budget:g} do not come to rest")


def key_players(cycles: Cycles, multiplier: Multiplier, offset: Floats, players: Labels) -> Any:
    """Return the table of `Game.key_players`. With M = (I − W)⁻¹, holding player i at 0 lowers
    the total action by 1' M_·i M_ii⁻¹ x_i."""
    cycles.require_at_most(LARGEST_COMPONENT, "key_players needs")
    n, k = offset.shape
    own = np.tile(np.eye(k), (n, 1, 1))  # M_ii depends only on the player's own component.
    for places, stack in cycles.dense(LARGEST_COMPONENT):
        inverse = interruptible(np.linalg.inv, np.eye(stack.shape[1]) - stack)
        size = places.shape[1] // k
        own[places[:, ::k] // k] = np.einsum("ciaib->ciab", inverse.reshape(-1, size, k, size, k))
    units = cycles.units.reshape(n, k, 1)
    own *= units / units.swapaxes(1, 2)

    ones = np.ones(n * k)
    sent = multiplier.times(ones, transposed=True).reshape(n, k)
    received, played = (multiplier.times(c).reshape(n, k) for c in (ones, offset.ravel()))
    removable = np.linalg.det(own) != 0  # Otherwise the rest have no single equilibrium.
    carried = np.full((n, k), np.nan)
    carried[removable] = np.linalg.solve(own[removable].swapaxes(1, 2), sent[removable, :, None])[
        ..., 0
    ]
    columns = {
        "influence": sent.sum(axis=1) - own.sum(axis=(1, 2)),
        "exposure": received.sum(axis=1) - own.sum(axis=(1, 2)),
        "removal": np.sum(carried * played, axis=1),
        "intercentrality": np.sum(carried * received, axis=1),
    }
    pandas = require("pandas")
    table = pandas.DataFrame(columns, pandas.Index(players, name="player", tupleize_cols=False))
    return table.sort_values(["removal", "intercentrality"], ascending=False, kind="stable")


def _nearest_inside(equilibria: EquilibriumSet, start: Floats, budget: float) -> Floats | None:
    """Project on the part of the set inside the budget, if any, by Dykstra's method."""
    point, memory = equilibria.project(start), np.zeros_like(start)
    for _ in range(_MOST_ROUNDS):
        allowed = _clipped(point + memory, budget)
        memory += point - allowed
        point, before = equilibria.project(allowed), point
        if max(np.abs(point - allowed).max(), np.abs(point - before).max()) <= _SETTLED * budget:
            return allowed
        # The memory is a direction that separates the set from the budget, if anything does.
        along = equilibria.project(point + memory) - point
        reach = budget * np.linalg.norm(memory, axis=1).sum()
        slack = np.linalg.norm(along) * (np.linalg.norm(point) + budget * np.sqrt(len(point)))
        if np.sum(memory * point) > (reach + slack) * (1 + 1e-9):
            return None
    return None


def _inside(x: Floats, budget: float) -> bool:
    return bool(np.linalg.norm(x, axis=1).max() <= budget)


def _clipped(x: Floats, budget: float) -> Floats:
    """Bring each player's action, which lies along the second axis, within the budget."""
    return x * (budget / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), budget))
