"""Draw panels from a fitted model, on the scale of its data."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, require_room
from .._data.new_controls import as_fitted, fitted_controls
from .._data.panel import Panel
from .._data.setting import read_setting
from .._game.equilibria import EquilibriumSet
from .._game.multiplier import Multiplier
from .._prepare.series import Series, ratio, weighted_sum
from .._prepare.totals import Totals
from .dynamics import Dynamics
from .model import Model


def simulate(
    model: Model, count: int, rng: np.random.Generator, controls: Any, groups: Any
) -> Floats:
    """Return (T, n, k), for the periods from the first fitted one on."""
    game, preparation = model.game, model.preparation
    if model.noise_scale is None or model.verdict.noise_model is None:
        raise ValueError("sample needs a noise model, so fit with alpha='auto'")
    require_room("the samples", count, *game.offset.shape)
    blank = Panel(
        np.broadcast_to(0.0, (count, *game.offset.shape)), None, game.players, game.actions
    )
    panel, setting = read_setting(blank, True, None, groups, controls)
    preparation.require_groups(setting.groups)
    if (fitted := fitted_controls(model.clock, controls)) and setting.controls:
        setting = replace(setting, controls=as_fitted(setting.controls, fitted))
    series = Series.of(panel, setting)
    series.volatility = model.dynamics.calm.mean() / rng.choice(model.dynamics.calm, count)

    measured = model.verdict.noise_model == "measurement"
    series.values[:] = (
        _equilibria(model, count, rng) if measured else _shocked(model.dynamics, series, rng)
    )
    for step in reversed(preparation.steps):
        step.restore(series, rng)
    if measured:
        series.values += model.noise_scale.reshape(-1, 1) * rng.standard_normal(series.values.shape)
    values = preparation.unscaled(series.values)
    if (totals := preparation.step(Totals)) is not None:
        totals.add_up(values, values)
    result = np.empty(blank.shape)
    result[setting.rows] = values.T.reshape(blank.shape)
    return result


def _equilibria(model: Model, count: int, rng: np.random.Generator) -> Floats:
    """Project random mixtures of the kept rows, which have their covariance, on the relations."""
    game, dynamics = model.game, model.dynamics
    rows = np.nan_to_num(dynamics.rows)
    mixtures = np.concatenate(
        [
            rng.standard_normal((min(1024, count - first), rows.shape[1]), np.float32) @ rows.T
            for first in range(0, count, 1024)
        ]
    ) / np.sqrt(np.maximum(np.sum(~np.isnan(dynamics.rows), axis=1), 1))
    through_zero = np.zeros(game.offset.shape)
    relations = EquilibriumSet(
        dynamics.blocks, through_zero, game.players, game.actions, game.tolerance
    )
    return relations.project(mixtures.reshape(count, *through_zero.shape)).reshape(count, -1).T


def _shocked(dynamics: Dynamics, blank: Series, rng: np.random.Generator) -> Floats:
    """Draw normal shocks with each player's covariance, and let the players respond."""
    k, size, count = dynamics.blocks.n_actions, dynamics.size, len(blank.weight)
    residuals = dynamics.kept_residuals(filled=True) * ~np.isnan(dynamics.rows[:size])
    totals = weighted_sum(residuals != 0, dynamics.weight)
    residuals *= np.sqrt(ratio(dynamics.weight, totals[:, None]))
    own = residuals.reshape(size // k, k, -1)
    variances, axes = np.linalg.eigh(own @ own.swapaxes(1, 2))
    shocks = axes * np.sqrt(variances.clip(0))[:, None] @ rng.standard_normal((size // k, k, count))
    pushes = (
        shocks.reshape(size, count) * np.sqrt(blank.volatility)
        + dynamics.weights @ dynamics.sources(blank).values
    )

    multiplier = Multiplier(dynamics.at_once)
    if dynamics.lags == 0:
        return multiplier.times(pushes)
    width, setting = len(dynamics.strides), blank.setting
    delayed = [dynamics.weights[:, lag * width :][:, :size] for lag in range(1, dynamics.lags + 1)]
    x = np.zeros((count, size))
    for row, first in enumerate(setting.starts[setting.group]):
        past = zip(delayed, x[first:row][::-1], strict=False)
        x[row] = multiplier.times(pushes[:, row] + sum(weights @ then for weights, then in past))
    return x.T
