"""Compare an estimate with the truth. A game may be given as a Solution or a fitted learner."""

from typing import Any, NamedTuple

import numpy as np

from ._base.arguments import Floats
from ._base.interrupts import interruptible
from ._base.labels import abridged, positions
from ._base.sparse_rows import SparseRows
from ._data.edge_lists import edge_list
from ._game.equilibria import EquilibriumSet
from ._game.game import Game, game_of, require_solved

__all__ = ["EdgeScores", "SetDistance", "edge_scores", "equilibrium_distance", "weight_error"]


class EdgeScores(NamedTuple):
    """Precision is 1 when nothing was found, and recall is 1 when there was nothing to find."""

    precision: float
    recall: float
    f1: float
    exact: bool


class SetDistance(NamedTuple):
    """Both are 0 exactly when two equilibrium sets are the same."""

    sine: float  #: Of the largest principal angle between their directions; 1 if dims differ.
    shift: float  #: The larger distance from one's origin to the other set.


def edge_scores(truth: Any, estimate: Any, directed: bool = True) -> EdgeScores:
    """Score edges, given as games, (source, target) pairs, networkx graphs, or matrices laid out
    like `Game.block_norms`.

    Edges into players that a solve left out of its targets are not counted.

    Examples
    --------
    >>> edge_scores([(0, 1), (1, 2)], [(0, 1), (2, 1)])
    EdgeScores(precision=0.5, recall=0.5, f1=0.5, exact=False)
    """
    graphs = [game_of("each argument", g) if _holds_game(g) else g for g in (truth, estimate)]
    games = [graph for graph in graphs if isinstance(graph, Game)]
    if len(games) == 2 and set(games[0].players) != set(games[1].players):
        first, second = (abridged(game.players) for game in games)
        raise ValueError(f"the games have different players: one has {first}; the other {second}")
    unknown = {player for game in games for player in game.unsolved}
    players = games[0].players if games else None
    lists = [[tuple(edge) for edge in edge_list(graph, players)] for graph in graphs]
    for name, edges in zip(("truth", "estimate"), lists, strict=True):
        if any(len(edge) != 2 for edge in edges):
            raise ValueError(f"{name} must be (source, target) pairs, a graph or a square matrix")
        if players is not None:
            positions(name, (end for edge in edges for end in edge), players)
    true, found = (
        {edge if directed else frozenset(edge) for edge in edges if edge[1] not in unknown}
        for edges in lists
    )
    hits = len(true & found)
    return EdgeScores(
        hits / len(found) if found else 1.0,
        hits / len(true) if true else 1.0,
        2 * hits / (len(true) + len(found)) if true or found else 1.0,
        true == found,
    )


def weight_error(truth: Any, estimate: Any, relative: bool = True) -> float:
    """Return ‖Ŵ − W‖_F, over ‖W‖_F if `relative`."""
    true = game_of("truth", truth)
    error = np.linalg.norm(block_difference(true, game_of("estimate", estimate)).values)
    if relative and true.n_edges == 0:
        raise ValueError("the true game has no edges to be relative to; pass relative=False")
    return float(error / np.linalg.norm(true.blocks.values) if relative else error)


def equilibrium_distance(first: Any, second: Any) -> SetDistance:
    """Compare two equilibrium sets, or those of two games."""
    one, other = (
        item if isinstance(item, EquilibriumSet) else game_of("each argument", item).equilibria()
        for item in (first, second)
    )
    _require_alike(one, other)
    shift = max(
        float(np.linalg.norm(a.origin - b.project(a.origin)))
        for a, b in ((one, other), (other, one))
    )
    if one.dim != other.dim or one.dim == 0:
        return SetDistance(float(one.dim != other.dim), shift)
    largest = interruptible(_squared_sine, one.basis, other=other.basis)
    return SetDistance(float(np.sqrt(np.clip(largest, 0, 1))), shift)


def _squared_sine(basis: Floats, other: Floats) -> float:
    outside = basis - other @ (other.T @ basis)
    return np.linalg.eigvalsh(outside.T @ outside)[-1]


def block_difference(first: Game, second: Game) -> SparseRows:
    """Return the blocks of W − W'."""
    _require_alike(first, second)
    require_solved(first)
    require_solved(second)
    return SparseRows.of_matrix((first.weights - second.weights).tobsr((first.n_actions,) * 2))


def _require_alike(first: Game | EquilibriumSet, second: Game | EquilibriumSet) -> None:
    if first.offset.shape != second.offset.shape:
        raise ValueError(f"the games differ in shape: {first!r} and {second!r}")
    for own, theirs in ((first.players, second.players), (first.actions, second.actions)):
        if own != theirs and not isinstance(own, range) and not isinstance(theirs, range):
            raise ValueError("the games must list the same players and actions in the same order")


def _holds_game(item: Any) -> bool:
    return not hasattr(item, "columns") and (hasattr(item, "game") or hasattr(item, "fit"))
