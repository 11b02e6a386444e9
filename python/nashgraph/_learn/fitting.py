"""The choices that come between preparing a panel and estimating its game."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .._data.panel import Panel
from .._data.setting import Setting
from .._prepare.columns import Columns
from .._prepare.pipeline import Pipeline, Recipe
from .lags import find_lags
from .method import Estimate, Method, Scope
from .selection import Selection
from .shock_count import find_shocks, fixed_shocks


def remove_common_shocks(pipeline: Pipeline, wanted: str | int, scope: Scope) -> None:
    columns = pipeline.columns()
    shocks = (
        find_shocks(columns, scope) if isinstance(wanted, str) else fixed_shocks(columns, wanted)
    )
    if shocks is not None:
        pipeline.remove(shocks)


def own_controls(setting: Setting, recipe: Recipe, n_actions: int) -> Columns | None:
    """Prepare each player's own controls as further players, with k of them to a block."""
    if setting.controls is None or not setting.controls.own:
        return None
    values = setting.controls.values.T
    padded = np.pad(values, ((0, 0), (0, 0), (0, -values.shape[2] % n_actions)))
    panel = Panel(padded.reshape(len(values), -1, n_actions))
    skip = recipe.skip | {"totals", "shares", "repeats", "weights"}
    return Pipeline(
        panel, replace(setting, controls=None), replace(recipe, rescale=None, skip=skip)
    ).columns()


@dataclass(frozen=True, eq=False)
class NoiseModels(Method):
    """Measurement noise if it is wanted or the data bear it out, and otherwise private shocks."""

    noise_model: str
    lags: int | None  # None to find them.
    controls: Columns | None

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        if self.noise_model == "measurement":
            return Selection(self.scope, "measurement").estimate(columns, progress)
        lags = find_lags(columns, self.controls, self.scope) if self.lags is None else self.lags
        if lags == 0 and self.controls is None:
            return Selection(self.scope, self.noise_model).estimate(columns, progress)
        # Relations hold within a period, but noise on persistent series can pass for a delay.
        status = "imposed"
        if self.noise_model == "auto":
            measured = Selection(self.scope, "if measured").estimate(columns)
            if measured.noise_model:
                return measured
            status = measured.status
        shocks = Selection(self.scope, "shocks", lags, self.controls).estimate(columns, progress)
        return replace(shocks, status=status)
