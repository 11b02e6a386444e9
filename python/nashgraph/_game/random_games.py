"""Random games: stable ones, and ones with many equilibria, which a generic game lacks."""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints, Seed, generator, real_number, require_room, whole_number
from .._base.labels import Labels, as_labels
from .._base.sparse_rows import SparseRows
from .._data.edge_lists import distinct_edges, edge_list
from .blocks import BlockMatrix
from .cycles import strong_components
from .game import Game, assemble

_MOST_WEIGHTS = 2 * 10**8
_FOLLOWER_SCALE = 0.6  # Of a follower's action, beside a coalition member's.


def random_game(
    n_players: int | None = None,
    n_actions: int = 1,
    in_degree: int | None = None,
    budget: float | None = None,
    random_state: Seed = None,
    *,
    followers: float = 0.5,
    hubs: bool = False,
    graph: Any = None,
    spectral_radius: float | None = None,
) -> Game:
    """Build a random game with a nonzero equilibrium set, or with `spectral_radius` a stable one.

    Coalitions of ``in_degree + 1`` players share one linear constraint, so that each member
    answers to all the rest. Every other player follows `in_degree` members, from distinct
    coalitions where there are enough. With fewer, samples do not identify whom they follow.

    Parameters
    ----------
    n_players, n_actions, in_degree : int
    budget : float, optional
    followers : float from 0 to 1
        The share of followers, as nearly as whole coalitions allow.
    hubs : bool
        Whether a few coalitions draw most followers.
    graph : (source, target) pairs or a networkx graph, optional
        Build the game on exactly these edges instead, leaving out `in_degree`. Each player then
        plays a weighted mean of its neighbours' actions, turned into its own frame. The graph
        needs a cycle. With `n_players`, its nodes are the numbers below that. All players then
        carry the same signal, so samples do not identify the graph.
    spectral_radius : float between 0 and 1, optional
        Build a stable game, to sample with ``shocks=``: on any `graph`, or else with `in_degree`
        random sources each. Each player plays this share of a weighted mean of its neighbours, so
        the radius is at most this, and exactly this if everyone has a neighbour.

    Examples
    --------
    >>> random_game(8, 2, 3, followers=0, random_state=0).equilibria().dim
    12
    """
    k = whole_number("n_actions", n_actions, 1)
    rng = generator(random_state)
    if budget is not None:
        budget = real_number("budget", budget, positive=True)
    if (
        spectral_radius is not None
        and real_number("spectral_radius", spectral_radius, positive=True) >= 1
    ):
        raise ValueError(f"spectral_radius must be below 1, got {spectral_radius}")
    if graph is not None:
        if in_degree is not None:
            raise ValueError("the graph fixes each player's neighbours, so leave out in_degree")
        return _on_graph(*_read_graph(graph, n_players), k, spectral_radius, rng).replace(
            budget=budget
        )

    n = whole_number("n_players", n_players, 1)
    degree = whole_number("in_degree", in_degree, 0)
    if degree >= n:
        raise ValueError(f"in_degree must be below n_players ({n}), got {degree}")
    if real_number("followers", followers) > 1:
        raise ValueError(f"followers must be a share from 0 to 1, got {followers}")
    require_room("the weights", n, max(degree, 1), k, k, most=_MOST_WEIGHTS)
    if spectral_radius is not None:
        # Distinct steps around a ring: sorted draws from fewer values, pulled apart.
        steps = np.sort(rng.integers(n - degree, size=(n, degree))) + np.arange(1, degree + 1)
        targets = np.repeat(np.arange(n), degree)
        rows = SparseRows.of_edges((targets + steps.ravel()) % n, targets, np.empty(n * degree), n)
        return _on_graph(rows, range(n), k, spectral_radius, rng).replace(budget=budget)

    size = degree + 1
    n_coalitions = max(1, int(n * (1 - followers)) // size)
    members = np.arange(n_coalitions * size)
    mates = members[:, None] // size * size + (members[:, None] + np.arange(1, size)) % size
    frames = _rotations(len(members), k, rng)
    shared = -frames.swapaxes(1, 2)[:, None] @ frames[mates]

    leaders = _leaders(n - len(members), degree, n_coalitions, hubs, rng)
    followed = _rotations(leaders.size, k, rng) * _FOLLOWER_SCALE / np.sqrt(max(degree, 1))

    place = rng.permutation(n)
    sources = place[np.concatenate([mates, leaders]).ravel()]
    blocks = np.concatenate([shared.reshape(-1, k, k), followed])
    rows = BlockMatrix.of_edges(sources, np.repeat(place, degree), blocks, n)
    return assemble(rows, range(n), range(k), budget=budget)


def _rotations(count: int, k: int, rng: np.random.Generator) -> Floats:
    q, r = np.linalg.qr(rng.standard_normal((count, k, k)))
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]


def _leaders(
    count: int, degree: int, n_coalitions: int, hubs: bool, rng: np.random.Generator
) -> Ints:
    """Choose `degree` distinct members for each of `count` followers."""
    size = degree + 1
    appeal = 1 / np.arange(1, n_coalitions + 1) if hubs else np.ones(n_coalitions)
    chosen = np.empty((count, min(degree, n_coalitions)), dtype=np.int64)
    for slot in range(chosen.shape[1]):
        waiting = np.arange(count)
        while len(waiting):
            chosen[waiting, slot] = rng.choice(n_coalitions, len(waiting), p=appeal / appeal.sum())
            taken = chosen[waiting, :slot] == chosen[waiting, slot, None]
            waiting = waiting[taken.any(axis=1)]
    # With too few coalitions, further rounds take the next member of each.
    rounds, slots = np.divmod(np.arange(degree), max(chosen.shape[1], 1))
    seats = rng.integers(size, size=chosen.shape)
    return chosen[:, slots] * size + (seats[:, slots] + rounds) % size


def _read_graph(graph: Any, n_players: int | None) -> tuple[SparseRows, Labels]:
    edges = edge_list(graph)
    if n_players is not None and not hasattr(graph, "nodes"):
        nodes: Any = range(whole_number("n_players", n_players, 1))
    else:
        nodes = list(getattr(graph, "nodes", dict.fromkeys(end for edge in edges for end in edge)))
        if set(nodes) == set(range(len(nodes))):
            nodes = range(len(nodes))
    players = as_labels("players", nodes, n_players or len(nodes))
    return distinct_edges("graph", edges, players), players


def _on_graph(
    rows: SparseRows, players: Labels, k: int, radius: float | None, rng: np.random.Generator
) -> Game:
    require_room("the weights", len(rows.columns), k, k, most=_MOST_WEIGHTS)
    sources, targets = rows.columns, rows.targets

    # Only players on a cycle, or downstream of one, can play anything but zero.
    moving = np.full(len(players), radius is not None)
    if len(sources) and radius is None:
        component = strong_components(rows)
        moving = _downstream(np.bincount(component)[component] > 1, sources, targets)
    if not moving.any():
        raise ValueError(
            "the graph has no directed cycle, so zero is the only equilibrium of any game on it; "
            "pass spectral_radius= for a game to sample with shocks="
        )
    shares = rng.uniform(0.5, 1.5, len(sources))
    totals = np.bincount(targets, shares * moving[sources], len(players))
    shares /= np.where(totals > 0, totals, 1)[targets] / (radius or 1)
    frames = (
        np.ones((len(players), 1, 1)) if radius and k == 1 else _rotations(len(players), k, rng)
    )
    blocks = shares[:, None, None] * frames[targets] @ frames[sources].swapaxes(1, 2)
    return assemble(BlockMatrix(rows.starts, sources, blocks), players, range(k))


def _downstream(start: Any, sources: Ints, targets: Ints) -> Any:
    """Tell which players can be reached from those marked in `start`."""
    from scipy.sparse import csgraph, csr_matrix

    graph = csr_matrix((np.ones(len(sources)), (sources, targets)), (len(start),) * 2)
    if not start.any():
        return start
    return np.isfinite(csgraph.dijkstra(graph, indices=np.flatnonzero(start), min_only=True))
