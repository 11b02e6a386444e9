"""Estimates and their uncertainty: effects, spillovers, paths and stability."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arguments import Floats, whole_number
from .._base.labels import abridged, marked, positions
from .._data.samples import some_actions
from .._game import edge_tables
from .._game.game import game_of
from . import _canvas as canvas
from ._links import SURE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._learner import GameLearner
    from .._solve.solver import Solution

_REACH = 1.96  # Standard errors, in a 95% interval.


def effects(model: GameLearner, ax: Axes | None = None, *, max_edges: int = 30) -> Axes:
    """Draw the effects of the best-supported edges, with their 95% intervals.

    An undetermined link is drawn once, with a dash for an arrow. A link that is under 90% likely
    has its probability beside its name.
    """
    game_of("model", model)
    table = model.edges()
    pairs = [frozenset(ends) for ends in zip(table["source"], table["target"], strict=True)]
    loose = table["direction"] == "undetermined"
    table = table[~(loose & table.assign(pair=pairs).duplicated("pair"))]
    best = table.head(whole_number("max_edges", max_edges, 1))
    names = [
        f"{edge.source} {'–' if edge.direction == 'undetermined' else '→'} {edge.target}"
        + f" (delay {edge.delay})" * bool(edge.delay)
        + f", {edge.probability:.0%} likely" * (edge.probability < SURE)
        for edge in best.itertuples()
    ]
    ax = _dots(ax, names, best["effect"].to_numpy(), best["std_error"].to_numpy())
    shown = f"The {len(best)} best-supported of " * (len(best) < len(table))
    ax.set_title(f"{shown}{len(table):,} effects, with 95% intervals", fontsize=canvas.FONT + 2)
    ax.set_xlabel("the target's response to a unit of the source")
    return ax


def spillover(model: Any, shift: Any, ax: Axes | None = None, *, max_players: int = 20) -> Axes:
    """Draw the largest effects of one shift of the offsets: a learner's with 95% intervals."""
    game = game_of("model", model)
    if hasattr(model, "evidence_"):
        effect, error = model.spillover(shift)[["effect", "std_error"]].to_numpy().T
    else:
        effect, error = game.spillover(shift).ravel(), np.zeros(game.offset.size)
    most = whole_number("max_players", max_players, 1)
    order = np.argsort(-np.abs(effect), kind="stable")[: min(most, np.count_nonzero(effect))]
    names = [canvas.series_name(game, series) for series in order.tolist()]
    ax = _dots(ax, names, effect[order], error[order])
    shifted = marked(game.players, some_actions("shift", shift, game.players, game.actions)[1])
    ax.set_title(
        f"Spillover of a shift in {abridged(shifted, 3)}",
        fontsize=canvas.FONT + 2,
        parse_math=False,
    )
    ax.set_xlabel("change in the equilibrium" + ", with 95% intervals" * bool(error.any()))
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

    ax = canvas.axes(ax, 7, 4.5)
    if len(ranked) > 8:
        ax.plot(alphas, strengths[:, ranked[8:]], color=canvas.MUTED, linewidth=0.6)
    end, named = alphas.argmin(), ranked[:8]
    colours = [ax.plot(alphas, strengths[:, source])[0].get_color() for source in named]
    ends = [(alphas[end], strengths[end, source]) for source in named]
    canvas.name_lines(ax, [players[source] for source in named], ends, colours)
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
        ax = canvas.axes(ax, 7, 4.5)
        ax.stairs(shares, fill=True, color=canvas.POSITIVE)
        ax.set(
            xlabel="edges, most stable first", ylabel=label, xlim=(0, len(order)), ylim=(0, 1.02)
        )
    else:
        ax = canvas.axes(ax, 7, 1.5 + 0.2 * len(order))
        ax.barh(range(len(order)), shares, color=canvas.POSITIVE)
        names = [f"{edges['source'][e]} → {edges['target'][e]}" for e in order]
        canvas.name_ticks(ax.yaxis, range(len(order)), names)
        ax.set(xlabel=label, xlim=(0, 1), ylim=(len(order), -1))
    ax.set_title(
        f"{np.sum(shares >= 0.8):,} of {len(order):,} edges are in 80% of subsamples or more"
    )
    return ax


def _dots(ax: Axes | None, names: list[Any], values: Floats, errors: Floats) -> Axes:
    ax, rows = canvas.axes(ax, 7, 1.3 + 0.2 * len(names)), np.arange(len(names))
    colours = np.where(values >= 0, canvas.POSITIVE, canvas.NEGATIVE).tolist()
    ax.axvline(0, color=canvas.MUTED, linewidth=0.8)
    ax.hlines(rows, values - _REACH * errors, values + _REACH * errors, colours or None)
    ax.scatter(values, rows, 18, colours or None, zorder=3)
    canvas.name_ticks(ax.yaxis, rows, names)
    ax.set_ylim(len(names) - 0.3, -0.8)
    ax.grid(axis="y", color="#eeeeee")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
