"""The choices that come between preparing a panel and estimating its game."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._data.setting import Setting
from .._prepare.columns import Columns
from .._prepare.pipeline import Pipeline, Recipe
from .lags import find_lags
from .method import Estimate, Method, Scope
from .selection import Selection
from .shock_count import find_shocks, fixed_shocks
from .sources import controls_as_players


def remove_common_shocks(pipeline: Pipeline, wanted: str | int, scope: Scope) -> Estimate | None:
    """Return the estimate under measurement noise, if one was needed to decide against them."""
    columns = pipeline.columns()
    shocks = (
        find_shocks(columns, scope) if isinstance(wanted, str) else fixed_shocks(columns, wanted)
    )
    if isinstance(shocks, Estimate):
        return shocks
    if shocks is not None:
        pipeline.remove(shocks)
    return None


def own_controls(setting: Setting, recipe: Recipe, n_actions: int) -> Pipeline | None:
    """Prepare each player's own controls, which may move its followers too."""
    if setting.controls is None or not setting.controls.own:
        return None
    skip = recipe.skip | {"totals", "shares", "repeats", "weights"}
    return Pipeline(
        controls_as_players(setting, n_actions),
        replace(setting, controls=None),
        replace(recipe, rescale=None, skip=skip),
    )


@dataclass(frozen=True, eq=False)
class NoiseModels(Method):
    """Measurement noise if it is wanted or the data bear it out, and otherwise private shocks."""

    noise_model: str
    lags: int | None  # None to find them.
    controls: Columns | None
    measured: Estimate | None  # If the data are already known to bear that out.

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        if self.measured is not None and self.noise_model == "auto":
            return self.measured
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
