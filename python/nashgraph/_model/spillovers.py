"""What follows a lasting shift of the offsets, period by period and in the end, with its doubt."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, require_room
from .._base.extras import require
from .._data.samples import some_actions
from .._game.multiplier import Multiplier
from .model import Model
from .system import System

_DRAWS = 200  # Of the weights' errors, which fixes a standard error to within 5%.
_PIECE = 2**22
_MOST_ROWS = 10**8


class _Draws(NamedTuple):
    """Errors that the estimates might have, with one draw in each last place."""

    weights: Floats  # (edges, k, k, draws)
    inertia: Floats  # (n k, draws)


def spillover_table(model: Model, shift: Any, level: float) -> Any:
    """An error E in the weights moves the effect y by (I − W)⁻¹ E y, whose spread is sampled."""
    effect, blocks = _spillover(model, shift), model.game.blocks
    multiplier, squares = Multiplier(blocks.to_sparse()), np.zeros(effect.size)
    for draws in _draws(model):
        moves = multiplier.times(_pushes(model, draws.weights, effect[blocks.columns]))
        squares += np.sum(moves**2, axis=1)
    return _table(model, effect.ravel(), squares, level)


def impulse_table(model: Model, shift: Any, steps: int, level: float) -> Any:
    """Each period a player moves by (I − A) (shift + W x), where A is its inertia. Errors in W and
    in A are further pushes on the same system, and those in A die out as the actions settle."""
    game, (n, k) = model.game, model.game.offset.shape
    require_room("the impulse response", steps, n * k, most=_MOST_ROWS)
    _spillover(model, shift)
    system, blocks = _with_totals(model), game.blocks
    offsets = some_actions("shift", shift, game.players, game.actions)[0].ravel()
    adjustment = sparse.eye_array(n * k) - system.inertia(k)
    _require_the_same_game(model, system, adjustment)
    effects = np.array(list(system.links.play([adjustment @ offsets] * steps)))

    delays = model.table["delay"]
    earlier = np.vstack([effects, np.zeros(n * k)]).reshape(-1, n, k)  # With rest at place −1.

    def pushes(draws: _Draws) -> Iterator[Floats]:
        for step in range(steps):
            felt = earlier[np.maximum(step - delays, -1), blocks.columns]
            wanted = offsets[:, None] + _pushes(model, blocks.values[..., None], felt)
            behind = earlier[step - 1].reshape(-1, 1) - wanted
            yield adjustment @ _pushes(model, draws.weights, felt) + draws.inertia * behind

    squares = np.zeros(effects.shape)
    for draws in _draws(model):
        for step, moves in enumerate(system.links.play(pushes(draws))):
            squares[step] += np.sum(moves**2, axis=1)
    return _table(model, effects.ravel(), squares.ravel(), level, steps)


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
    """The two edges of a link within a period are estimated together, so they share their errors.
    If its direction is undetermined, either edge may also be all of it: two standard errors."""
    blocks, table, errors = model.game.blocks, model.table, model.errors
    count, k = len(blocks.columns), blocks.n_actions
    reverse = blocks.columns * np.int64(blocks.n_rows) + blocks.targets
    back = np.searchsorted(blocks.codes, reverse).clip(max=count - 1)
    paired = (blocks.codes[back] == reverse) & (table["delay"] == 0) & (table["delay"][back] == 0)
    second = np.flatnonzero(paired & (back < np.arange(count)))
    sway = blocks.values * (paired & (table["direction"] == "undetermined"))[:, None, None] / 2

    rng = np.random.default_rng(0)
    width = max(_PIECE // max(blocks.values.size, len(errors.inertia)), 1)
    for first in range(0, _DRAWS, width):
        size = min(width, _DRAWS - first)
        own, ways = (rng.standard_normal((count, side, side, size)) for side in (k, 1))
        own[second], ways[second] = own[back[second]].swapaxes(1, 2), -ways[back[second]]
        inertia = rng.standard_normal((blocks.n_rows, k, 1, size))
        own *= errors.weights[..., None]
        own += sway[..., None] * ways
        if errors.inertia.any():
            own += errors.with_inertia[..., None] * inertia[blocks.targets]
        yield _Draws(own, errors.inertia[:, None] * inertia.reshape(-1, size))


def _pushes(model: Model, weights: Floats, felt: Floats) -> Floats:
    """Return (n k, draws): each target's sum of its edges' weights times what it feels of them."""
    blocks, count = model.game.blocks, len(felt)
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
