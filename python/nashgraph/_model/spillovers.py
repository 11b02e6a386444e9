"""What follows a lasting shift of the offsets, period by period and in the end, with its doubt."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints, Mask, require_room
from .._base.extras import require
from .._base.labels import abridged
from .._data.samples import some_actions
from .._game.blocks import BlockMatrix
from .._game.multiplier import Multiplier
from .model import Model
from .system import System

_DRAWS = 200  # Of the weights' errors, which fixes a standard error to within 5%.
_PIECE = 2**22
_MOST_ROWS = 10**8


class _Draws(NamedTuple):
    """Errors that the estimates might have, with one draw in each last place."""

    weights: Floats  # (edges, k, k, draws)
    doubtful: Floats  # The same for the doubtful edges.
    inertia: Floats  # (n k, draws)
    unseen: Floats  # (n k, draws)

    def pushes(self, model: Model, actions: Callable[[Ints, Ints], Floats]) -> Floats:
        """Return (n k, draws): what they add to the responses, given the actions of some players
        at some delays."""
        blocks, (others, table, _), everyone = (
            model.game.blocks,
            model.doubtful,
            np.arange(model.game.n_players),
        )
        total = _pushes(blocks, self.weights, actions(blocks.columns, model.table["delay"]))
        total += _pushes(others, self.doubtful, actions(others.columns, table["delay"]))
        sizes = np.sum((actions(everyone, 0 * everyone) / model.preparation.scale) ** 2, axis=1)
        strangers = (
            sizes.sum() - sizes - np.bincount(blocks.targets, sizes[blocks.columns], len(sizes))
        )
        return total + np.sqrt(strangers.clip(0)).repeat(blocks.n_actions)[:, None] * self.unseen


def spillover_table(model: Model, shift: Any, level: float) -> Any:
    """An error E in the weights moves the effect y by (I − W)⁻¹ E y, whose spread is sampled."""
    effect = _spillover(model, shift)
    multiplier, squares = Multiplier(model.game.blocks.to_sparse()), np.zeros(effect.size)
    for draws in _draws(model):
        moves = multiplier.times(draws.pushes(model, lambda players, _: effect[players]))
        squares += np.sum(moves**2, axis=1)
    squares[_undetermined(model, effect)] = np.inf
    return _table(model, effect.ravel(), squares, level)


def impulse_table(model: Model, shift: Any, steps: int, level: float) -> Any:
    """Each period a player moves by (I − A) (shift + W x), where A is its inertia. Errors in W and
    in A are further pushes on the same system, and those in A die out as the actions settle."""
    game, (n, k) = model.game, model.game.offset.shape
    require_room("the impulse response", steps, n * k, most=_MOST_ROWS)
    undetermined = _undetermined(model, _spillover(model, shift))
    system, blocks = _with_totals(model), game.blocks
    offsets = some_actions("shift", shift, game.players, game.actions)[0].ravel()
    adjustment = sparse.eye_array(n * k) - system.inertia(k)
    _require_the_same_game(model, system, adjustment)
    effects = np.array(list(system.links.play([adjustment @ offsets] * steps)))
    earlier = np.vstack([effects, np.zeros(n * k)]).reshape(-1, n, k)  # With rest at place −1.

    def actions(step: int, players: Ints, delays: Ints) -> Floats:
        return earlier[np.maximum(step - delays, -1), players]

    def pushes(draws: _Draws) -> Iterator[Floats]:
        for step in range(steps):
            felt = actions(step, blocks.columns, model.table["delay"])
            wanted = offsets[:, None] + _pushes(blocks, blocks.values[..., None], felt)
            behind = earlier[step - 1].reshape(-1, 1) - wanted
            yield adjustment @ draws.pushes(model, partial(actions, step)) + draws.inertia * behind

    squares = np.zeros(effects.shape)
    for draws in _draws(model):
        for step, moves in enumerate(system.links.play(pushes(draws))):
            squares[step] += np.sum(moves**2, axis=1)
    squares[:, undetermined] = np.inf
    return _table(model, effects.ravel(), squares.ravel(), level, steps)


def _undetermined(model: Model, effect: Floats) -> Mask:
    """Mark the series that a shift reaches through a cycle that had to be scaled down, and warn."""
    from scipy.sparse.csgraph import dijkstra

    reached = [player for player in model.verdict.unsettled if effect[player].any()]
    if not reached:
        return np.zeros(effect.size, bool)
    names = abridged([model.game.players[player] for player in reached])
    warnings.warn(
        f"the long run is not determined: players {names} answer each other so strongly that "
        "their actions may never settle",
        stacklevel=4,
    )
    distances = dijkstra(model.game.block_norms.T, indices=reached, unweighted=True, min_only=True)
    return np.isfinite(distances).repeat(effect.shape[1])


def _spillover(model: Model, shift: Any) -> Floats:
    if model.verdict.noise_model is None:
        raise ValueError("best predictors are no responses; this needs a fit with alpha='auto'")
    return model.game.spillover(shift)


def _with_totals(model: Model) -> System:
    system, totals = model.system, model.preparation.cleaning.totals
    if totals is None:
        return system
    blocks = model.game.blocks
    sums = blocks.keep(np.isin(blocks.targets, totals.totals)).to_sparse()
    return replace(system, links=system.links.plus({0: sums}))


def _require_the_same_game(model: Model, system: System, adjustment: Any) -> None:
    """A file may hold a game that was estimated apart from the responses through time."""
    units = model.preparation.scale.ravel()
    long_run = adjustment @ (sparse.eye_array(system.size) - model.game.weights) @ units
    if np.abs((units - system.links.summed() @ units - long_run) / units).max() > 1e-6:
        raise ValueError("this saved model's responses do not add up to its game; fit it again")


def _draws(model: Model) -> Iterator[_Draws]:
    """The two edges of a link within a period are estimated together, so they share their errors of
    sampling. Doubt about its direction takes from one what it gives to the other."""
    blocks, table, errors, doubtful = model.game.blocks, model.table, model.errors, model.doubtful
    count, k = len(blocks.columns), blocks.n_actions
    reverse = blocks.columns * np.int64(blocks.n_rows) + blocks.targets
    back = np.searchsorted(blocks.codes, reverse).clip(max=count - 1)
    paired = (blocks.codes[back] == reverse) & (table["delay"] == 0) & (table["delay"][back] == 0)
    second = np.flatnonzero(paired & (back < np.arange(count)))
    chances = doubtful.table["probability"][:, None, None]
    missing = np.sqrt(chances * (doubtful.blocks.values**2 + doubtful.errors**2))

    rng = np.random.default_rng(0)
    width = max(_PIECE // max(blocks.values.size + missing.size, len(errors.inertia)), 1)
    for first in range(0, _DRAWS, width):
        size = min(width, _DRAWS - first)
        own, ways = (rng.standard_normal((count, side, side, size)) for side in (k, 1))
        own[second], ways[second] = own[back[second]].swapaxes(1, 2), -ways[back[second]]
        inertia, unseen = rng.standard_normal((2, blocks.n_rows * k, size))
        own *= errors.weights[..., None]
        own += errors.sway[..., None] * ways
        if errors.inertia.any():
            own += errors.with_inertia[..., None] * inertia.reshape(-1, k, 1, size)[blocks.targets]
        others = missing[..., None] * rng.standard_normal((*missing.shape, size))
        yield _Draws(
            own, others, errors.inertia[:, None] * inertia, errors.unseen[:, None] * unseen
        )


def _pushes(blocks: BlockMatrix, weights: Floats, felt: Floats) -> Floats:
    """Return (n k, draws): each target's sum of its edges' weights times what it feels of them."""
    count = len(felt)
    into = sparse.csr_array(
        (np.ones(count), np.arange(count), blocks.starts), (blocks.n_rows, count)
    )
    per_edge = np.einsum("eabd,eb->ead", weights, felt)
    k, draws = per_edge.shape[1:]
    return (into @ per_edge.reshape(count, k * draws)).reshape(-1, draws)


def _table(model: Model, effect: Floats, squares: Floats, level: float, steps: int = 0) -> Any:
    from scipy.special import ndtri

    pandas, game = require("pandas"), model.game
    axes = {"step": range(steps), "player": game.players, "action": game.actions}
    used = [steps > 0, True, game.n_actions > 1]
    levels = [
        pandas.Index(labels, name=name, tupleize_cols=False)
        for (name, labels), wanted in zip(axes.items(), used, strict=True)
        if wanted
    ]
    error = np.sqrt(squares / _DRAWS)
    reach = ndtri((1 + level) / 2) * error
    columns = {"effect": effect, "std_error": error, "low": effect - reach, "high": effect + reach}
    index = pandas.MultiIndex.from_product(levels) if len(levels) > 1 else levels[0]
    return pandas.DataFrame(columns, index)
