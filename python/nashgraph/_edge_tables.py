"""A game's edges as columns, a pandas table or a networkx graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._arguments import Floats
from ._extras import require

if TYPE_CHECKING:
    from .game import Game


def columns(game: Game, extra: dict[str, Floats]) -> dict[str, Any]:
    """Return the edges, strongest first. Each extra column is in the order of the game's blocks."""
    rows = game._rows
    strength = game.block_norms.data
    order = np.argsort(-strength, kind="stable")
    labels = np.fromiter(game.players, dtype=object, count=game.n_players)
    effect = np.trace(rows.values, axis1=1, axis2=2) / game.n_actions
    numbers = {"strength": strength, "effect": effect} | extra
    ends = {"source": labels[rows.columns[order]], "target": labels[rows.targets[order]]}
    return ends | {name: values[order] for name, values in numbers.items()}


def to_frame(game: Game, extra: dict[str, Floats]) -> Any:
    return require("pandas").DataFrame(columns(game, extra)).infer_objects()


def to_networkx(game: Game, extra: dict[str, Floats]) -> Any:
    graph = require("networkx").DiGraph()
    graph.add_nodes_from(
        (player, {"solved": solved})
        for player, solved in zip(game.players, game.solved.tolist(), strict=True)
    )
    table = {name: values.tolist() for name, values in columns(game, extra).items()}
    names = list(table)[2:]
    graph.add_edges_from(
        (source, target, dict(zip(names, numbers, strict=True)))
        for source, target, *numbers in zip(*table.values(), strict=True)
    )
    return graph
