"""Draw panels from a fitted model, on the scale of its data."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, require_room
from .._data.new_controls import as_fitted, fitted_controls
from .._data.panel import Panel
from .._data.placing import require_groups
from .._data.setting import Setting, read_setting
from .._game.equilibria import EquilibriumSet
from .model import Model
from .system import System

_PIECE = 1024  # Rows that are mixed at once.


def simulate(
    model: Model, count: int, rng: np.random.Generator, controls: Any, groups: Any
) -> Floats:
    """Return (T, n, k), for the periods from the first fitted one on."""
    if model.noise_scale is None or model.verdict.noise_model is None:
        raise ValueError("sample needs a noise model, so fit with alpha='auto'")
    require_room("the samples", count, *model.game.offset.shape)
    setting, calm = _setting(model, count, controls, groups), model.surprises.calm
    sizes = np.sqrt(calm.mean() / rng.choice(calm, count))
    if model.structural:
        shocks = model.scatter.shocks.from_draws(
            rng.standard_normal((model.scatter.shocks.n_draws, count))
        )
        values = _played(model, model.system, shocks * sizes, setting)
    else:
        common = model.surprises.loadings
        moves = _equilibria(model, count, rng)
        moves += common @ (rng.standard_normal((common.shape[1], count)) * sizes)
        values = _played(model, model.preparation.alone, moves, setting)
        values += model.noise_scale.reshape(-1, 1) * rng.standard_normal(values.shape)
    result = np.empty((count, *model.game.offset.shape))
    result[setting.rows] = model.preparation.cleaning.restored(values).T.reshape(result.shape)
    return result


def _setting(model: Model, count: int, controls: Any, groups: Any) -> Setting:
    game = model.game
    blank = Panel(
        np.broadcast_to(0.0, (count, *game.offset.shape)), None, game.players, game.actions
    )
    setting = read_setting(blank, True, None, groups, controls)[1]
    require_groups(setting.groups, model.past.groups)
    if (fitted := fitted_controls(model.past, controls)) and setting.controls:
        setting = replace(setting, controls=as_fitted(setting.controls, fitted))
    return model.reader.at(setting, setting.time)


def _played(model: Model, system: System, shocks: Floats, setting: Setting) -> Floats:
    """Run the system on these shocks, with each group starting from its baseline."""
    shocks += system.push.at(setting)
    known = np.broadcast_to(system.baseline.at(setting), shocks.shape)
    usual = np.broadcast_to(model.preparation.alone.baseline.at(setting), shocks.shape)
    for first, end in zip(setting.starts, [*setting.starts[1:], None], strict=True):
        pushes = known[:, first:end] + system.memory.accumulate(shocks[:, first:end])
        if system.links.reach == 0:
            shocks[:, first:end] = system.links.settled(pushes)
        else:
            before = [usual[:, first]] * system.links.reach
            shocks[:, first:end] = np.column_stack(list(system.links.play(pushes.T, before)))
    return shocks


def _equilibria(model: Model, count: int, rng: np.random.Generator) -> Floats:
    """Project random mixtures of the kept rows, which have their covariance, on the relations."""
    game, kept, scale = model.game, model.surprises.rows[0], model.preparation.scale
    rows = np.nan_to_num(kept)
    mixtures = np.concatenate(
        [
            rng.standard_normal((min(_PIECE, count - first), rows.shape[1]), np.float32) @ rows.T
            for first in range(0, count, _PIECE)
        ]
    ) / np.sqrt(np.maximum(np.sum(~np.isnan(kept), axis=1), 1))
    blocks = game.blocks.rescaled(1 / scale)
    relations = EquilibriumSet(blocks, 0 * scale, game.players, game.actions, game.tolerance)
    return (relations.project(mixtures.reshape(count, *scale.shape)) * scale).reshape(count, -1).T
