"""The fitted list of steps that turns a raw panel into standardised series."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.labels import Labels
from .._base.value import Value
from .._data.panel import Panel
from .._data.samples import aligned
from .._data.setting import Setting, read_setting
from .._game.blocks import BlockMatrix
from .rescale import Logs, Ranks
from .series import Series, Step


@dataclass(frozen=True, eq=False)
class Preparation(Value):
    """What `GameLearner.fit` did to the data. The arrays have shape (n, k).

    Attributes
    ----------
    steps : the fitted steps, in the order in which they apply
    notes : what they found and did, in words
    mean : each series' mean, after any transform
    scale : its standard deviation after filtering; 1 for a constant series
    rho : the coefficient of its filter x_t − ρ x_{t−1}, or their sum for a longer filter
    constant : whether it never varies, or is never observed, and so was left out
    detrended : whether a straight line in time was removed from every series
    missing : the share of cells that were blank
    """

    steps: tuple[Step, ...]
    notes: tuple[str, ...]
    mean: Floats
    scale: Floats
    rho: Floats
    constant: Mask
    detrended: bool
    missing: float
    players: Labels
    actions: Labels
    in_time_order: bool
    totals: BlockMatrix | None  # Each total's response to its parts, in the game's units.

    def apply(self, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0) -> Floats:
        """Return any rows as the learner sees them: (T, n, k), with NaN where that is unknown.

        `start` is the period of the first row, counted from the first fitted row.
        """
        panel, setting = self._read(X, controls, groups, start)
        series = _through(self.steps, panel, setting)
        return self._by_row(np.where(series.seen, series.values, np.nan), setting, len(X))

    def undo(
        self, prepared: Floats, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0
    ) -> Floats:
        """Return prepared values on the scale of X, putting back what `apply` takes from X."""
        panel, setting = self._read(X, controls, groups, start)
        values = np.reshape(prepared, (len(X), -1))[setting.rows].T
        for count in reversed(range(len(self.steps))):
            values = self.steps[count].undo(values, _through(self.steps[:count], panel, setting))
        return self._by_row(values, setting, len(X))

    def rescaled(self, panel: Panel) -> Floats:
        """Return any rows in the units of the game: as they are, in logs, or in normal scores."""
        steps = tuple(step for step in self.steps if isinstance(step, Logs | Ranks))
        if not steps:
            return np.asarray(panel, float)
        setting = Setting.plain(panel)
        series = _through(steps, panel, setting)
        return self._by_row(np.where(series.seen, series.values, np.nan), setting, len(panel))

    def in_game_units(self, standardised: BlockMatrix) -> BlockMatrix:
        into, out = (
            self.scale[standardised.targets, :, None],
            self.scale[standardised.columns, None, :],
        )
        return standardised._replace(values=standardised.values * into / out)

    def offset(self, blocks: BlockMatrix) -> Floats:
        """Return the offsets that make the data's mean an equilibrium of these weights."""
        offset, size = self.mean.copy(), np.abs(self.mean) + self.scale
        pushes = blocks.values * self.mean[blocks.columns, None, :]
        np.subtract.at(offset, blocks.targets, pushes.sum(axis=2))
        np.add.at(size, blocks.targets, np.abs(pushes).sum(axis=2))
        # Round-off in the offsets of an exact game would leave it with no equilibrium at all.
        negligible = np.abs(offset) < 1e-6 * self.scale + 1e-11 * size
        if (negligible | self.constant).all():
            offset[~self.constant] = 0
        return offset

    def _read(self, X: Any, controls: Any, groups: Any, start: int) -> tuple[Panel, Setting]:
        panel, setting = read_setting(X, self.in_time_order, None, groups, controls)
        values = aligned(panel, self.players, self.actions)
        if values.shape[1:] != self.mean.shape:
            raise ValueError(
                f"X must have (players, actions) {self.mean.shape}, got {values.shape[1:]}"
            )
        ordered = Panel(values, panel.observations, self.players, self.actions)
        return ordered, replace(setting, time=setting.time + start)

    def _by_row(self, values: Floats, setting: Setting, count: int) -> Floats:
        result = np.full((count, *self.mean.shape), np.nan)
        result[setting.rows] = values.T.reshape(-1, *self.mean.shape)
        return result


def _through(steps: tuple[Step, ...], panel: Panel, setting: Setting) -> Series:
    series = Series.of(panel, setting)
    for step in steps:
        if isinstance(step, Logs):
            step.check(panel, series)
        step.apply(series)
    return series
