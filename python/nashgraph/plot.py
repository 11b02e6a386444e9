"""Pictures of games, paths and stability. Each function returns its matplotlib axes.

Labels are drawn with ``parse_math=False`` and never through a legend, so that ``$`` and a leading
``_`` stay text.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._base.arguments import Floats, whole_number
from ._base.extras import require
from ._base.labels import positions
from ._game import edge_tables
from ._game.game import Game, game_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._learn.learner import GameLearner
    from ._solve.solver import Solution

__all__ = ["adjacency", "network", "path", "stability"]

_POSITIVE, _NEGATIVE, _MUTED = "#2166ac", "#d6604d", "#b0b0b0"
_MOST_LABELS = 60
_MOST_PIXELS = 250


def network(game: Any, ax: Axes | None = None, *, max_edges: int = 2000) -> Axes:
    """Draw the strongest edges as arrows from source to target, blue for a positive effect.

    A learner's edges are ranked by evidence. In a large game, players without a drawn edge are
    left out, and only hubs are named.
    """
    game, weight, _ = _weighed(game)
    networkx, ax = require("networkx"), _axes(ax, 7.5, 7.5)
    most = whole_number("max_edges", max_edges, 1)
    edges = {
        name: values[:most]
        for name, values in edge_tables.columns(
            game.blocks, game.players, {"weight": weight}, weight
        ).items()
    }
    ends = np.column_stack(
        [positions("", edges[end], game.players) for end in ("source", "target")]
    )
    small = game.n_players <= _MOST_LABELS
    shown = np.arange(game.n_players) if small else np.unique(ends)

    graph = networkx.Graph(ends.tolist())
    graph.add_nodes_from(shown.tolist())
    points = _layout(networkx, graph, game.n_players)
    starts, steps = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
    colours = np.where(edges["effect"] >= 0, _POSITIVE, _NEGATIVE)
    if len(ends):
        # Stop short of the nodes, and keep to the right so that mutual edges both show.
        along = steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
        size = 1 / np.sqrt(len(shown) + 20)
        starts = starts + size * (0.12 * along + 0.03 * along[:, ::-1] * [1, -1])
        opacity = 0.3 + 0.6 * edges["weight"] / edges["weight"].max()
        ax.quiver(
            *starts.T,
            *(steps - 0.24 * size * along).T,
            color=require("matplotlib.colors").to_rgba_array(colours, opacity),
            angles="xy",
            scale_units="xy",
            scale=1,
            width=0.02 * size,
            headwidth=4,
        )
    influence = np.bincount(ends[:, 0], minlength=game.n_players)
    ax.scatter(
        points[shown, 0],
        points[shown, 1],
        s=(2 + influence[shown]) * 300 / (len(shown) + 20),
        c="#333333",
        linewidths=0,
    )
    for player in shown if small else shown[np.argsort(-influence[shown], kind="stable")[:8]]:
        _name(ax, game.players[player], points[player], (0, 7), "center")
    drawn = f"strongest {len(ends):,} of " if len(ends) < game.n_edges else ""
    ax.set_title(f"{drawn}{game.n_edges:,} edges (blue: positive effect, red: negative)")
    ax.set_aspect("equal")
    ax.margins(0.08)
    ax.set_axis_off()
    return ax


def adjacency(game: Any, ax: Axes | None = None) -> Axes:
    """Draw ‖W_ij‖_F, or a learner's evidence, with targets down and sources across.

    A pixel that covers several edges shows the greatest.
    """
    game, weight, meaning = _weighed(game)
    ax, n = _axes(ax, 7.5, 6.5), game.n_players
    per_pixel = -(-n // _MOST_PIXELS)
    image = np.zeros((-(-n // per_pixel),) * 2)
    norms = game.blocks.laid_out(weight).tocoo()
    np.maximum.at(image, (norms.row // per_pixel, norms.col // per_pixel), norms.data)
    edge = len(image) * per_pixel - 0.5
    drawn = ax.imshow(
        np.ma.masked_equal(image, 0),
        cmap="viridis_r",
        vmin=0,
        vmax=image.max() or 1,
        extent=(-0.5, edge, edge, -0.5),
        interpolation="nearest",
    )
    ax.figure.colorbar(drawn, ax=ax, label=meaning, shrink=0.8)
    ticks = range(0, n, 1 if n <= _MOST_LABELS else n // 10)
    names = [str(game.players[tick]) for tick in ticks]
    style: dict[str, Any] = {"fontsize": 9 if len(ticks) < 30 else 6, "parse_math": False}
    ax.set_xticks(ticks, names, rotation=90, **style)
    ax.set_yticks(ticks, names, **style)
    ax.set(xlabel="source", ylabel="target")
    return ax


def path(solutions: Sequence[Solution], player: Hashable, ax: Axes | None = None) -> Axes:
    """Draw the strength of each of a player's neighbours along the result of `solve_path`."""
    if len(solutions) == 0:
        raise ValueError("solutions must be a nonempty result of solve_path")
    players = solutions[0].game.players
    [target] = positions("player", [player], players)
    alphas = np.array([solution.alpha[target] for solution in solutions])
    if np.isnan(alphas).any():
        raise ValueError(f"player {player!r} was not among the targets")
    strengths = np.vstack([s.game.block_norms[[target]].toarray() for s in solutions])
    ranked = np.argsort(-strengths.max(axis=0), kind="stable")[: strengths.any(axis=0).sum()]

    ax = _axes(ax, 7, 4.5)
    if len(ranked) > 8:
        ax.plot(alphas, strengths[:, ranked[8:]], color=_MUTED, linewidth=0.6)
    end, height = alphas.argmin(), np.inf
    for source in sorted(ranked[:8], key=lambda source: -strengths[end, source]):
        [line] = ax.plot(alphas, strengths[:, source])
        height = min(
            strengths[end, source], height - 0.04 * strengths.max()
        )  # Names never overlap.
        _name(ax, players[source], (alphas[end], height), (5, -3), "left", line.get_color())
    ax.set(xlabel="alpha", ylabel="strength", xscale="log" if alphas.min() > 0 else "linear")
    ax.invert_xaxis()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(f"Neighbours of {player}", parse_math=False)
    return ax


def stability(model: GameLearner, ax: Axes | None = None, *, max_edges: int = 30) -> Axes:
    """Rank edges by the share of subsamples that kept them; past `max_edges`, as a curve."""
    game = game_of("model", model)
    if model.stability_ is None:
        raise ValueError("the model has no stability; fit GameLearner(n_resamples=50)")
    edges = edge_tables.columns(
        game.blocks, game.players, {"stability": model.stability_.data}, model.evidence_.data
    )
    order = np.argsort(-edges["stability"], kind="stable")
    shares, label = edges["stability"][order], "share of subsamples"
    if len(order) > whole_number("max_edges", max_edges, 1):
        ax = _axes(ax, 7, 4.5)
        ax.stairs(shares, fill=True, color=_POSITIVE)
        ax.set(
            xlabel="edges, most stable first", ylabel=label, xlim=(0, len(order)), ylim=(0, 1.02)
        )
    else:
        ax = _axes(ax, 7, 1.5 + 0.2 * len(order))
        ax.barh(range(len(order)), shares, color=_POSITIVE)
        names = [f"{edges['source'][e]} → {edges['target'][e]}" for e in order]
        ax.set_yticks(range(len(order)), names, fontsize=8, parse_math=False)
        ax.set(xlabel=label, xlim=(0, 1), ylim=(len(order), -1))
    ax.set_title(
        f"{np.sum(shares >= 0.8):,} of {len(order):,} edges are in 80% of subsamples or more"
    )
    return ax


def _weighed(holder: Any) -> tuple[Game, Floats, str]:
    """Return a game, a number for each edge, and its name: a learner's evidence, or strength."""
    game = game_of("game", holder)
    if not hasattr(holder, "evidence_"):
        return game, game.blocks.norms, "strength"
    evidence = holder.evidence_.data
    return game, np.minimum(evidence, evidence[np.isfinite(evidence)].max(initial=1)), "evidence"


def _axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    return require("matplotlib.pyplot").subplots(figsize=(width, height), layout="constrained")[1]


def _name(ax: Axes, label: Any, point: Any, shift: Any, align: str, colour: Any = "black") -> None:
    ax.annotate(
        str(label),
        point,
        shift,
        textcoords="offset points",
        ha=align,
        fontsize=8,
        color=colour,
        parse_math=False,
        annotation_clip=False,
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
    )


def _layout(networkx: Any, graph: Any, n_players: int) -> Any:
    """Lay out each connected piece by springs, in a square by its size, and shelve the squares."""
    points = np.zeros((n_players, 2))
    pieces = sorted(map(sorted, networkx.connected_components(graph)), key=len, reverse=True)
    sides = np.sqrt([len(piece) for piece in pieces])
    width = 1.1 * np.linalg.norm(sides)
    x = y = shelf = 0.0
    for piece, side in zip(pieces, sides, strict=True):
        if x + side > width:
            x, y, shelf = 0.0, y - shelf, 0.0
        spots = networkx.spring_layout(graph.subgraph(piece), seed=0, scale=0.5 * side - 0.4)
        points[piece] = np.array([spots[node] for node in piece]) + np.array(
            [x + side / 2, y - side / 2]
        )
        x, shelf = x + side, max(shelf, side)
    return 2 * points / (width or 1)
