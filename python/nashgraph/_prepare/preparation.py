"""The fitted list of steps that turns a raw panel into standardised series."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.labels import Labels, abridged
from .._base.value import Value
from .._data.panel import Panel, changed
from .._data.samples import aligned
from .._data.setting import Setting, read_setting
from .._game.blocks import BlockMatrix
from .regression import Regression
from .rescale import Logs, Ranks
from .series import Series, Step
from .terms import ControlTerm
from .time_filter import TimeFilter

_Step = TypeVar("_Step")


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
    groups: Labels

    def apply(self, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0) -> Floats:
        """Return any rows as the learner sees them: (T, n, k), with NaN where that is unknown.

        `start` is the period of the first row, counted from the first fitted row.
        """
        panel, setting = self._read(X, controls, groups, start)
        series = self.series(panel, setting)
        return self._by_row(np.where(series.seen, series.values, np.nan), setting, len(X))

    def undo(
        self, prepared: Floats, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0
    ) -> Floats:
        """Return prepared values on the scale of X, putting back what `apply` takes from X."""
        panel, setting = self._read(X, controls, groups, start)
        values = np.reshape(prepared, (len(X), -1))[setting.rows].T
        series = self.series(panel, setting, undoable=True)
        return self._by_row(self.undone(series, values), setting, len(X))

    def series(self, panel: Panel, setting: Setting, undoable: bool = False) -> Series:
        """Take new rows through the steps, noting what those take from them if `undoable`."""
        series = Series.of(panel, setting)
        series.taken = np.zeros_like(series.values) if undoable else None
        for step in self.steps:
            if isinstance(step, Logs):
                step.check(panel, series)
            if step.for_new_rows:
                step.apply(series)
        return series

    def undone(self, series: Series, values: Floats) -> Floats:
        """Return prepared values on the scale of the data, for the rows of an undoable series."""
        assert series.taken is not None
        return self.unscaled(series.taken + series.unit * values)

    def unscaled(self, values: Floats) -> Floats:
        """Return (n k, T) values in the game's units on the scale of the data."""
        for step in self.steps:
            if isinstance(step, Logs | Ranks):
                return step.undo(values)
        return values

    def step(self, kind: type[_Step]) -> _Step | None:
        """Return the last step of a kind, if one was taken."""
        return next((step for step in reversed(self.steps) if isinstance(step, kind)), None)

    @property
    def dated(self) -> bool:
        """Whether it matters in which period a row falls, and not only what came before it."""
        regression = self.step(Regression)
        return regression is not None and not all(
            isinstance(term, ControlTerm) for term in regression.terms
        )

    @property
    def timed(self) -> bool:
        return self.dated or self.step(TimeFilter) is not None

    def require_groups(self, groups: Labels) -> None:
        if unknown := [group for group in groups if group not in self.groups]:
            raise ValueError(f"the groups {abridged(unknown)} were not among the fitted ones")
        if len(self.groups) > 1 and not groups:
            raise ValueError("the model was fitted with groups, so pass groups= here too")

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
        self.require_groups(setting.groups)
        values = aligned(panel, self.players, self.actions)
        if values.shape[1:] != self.mean.shape:
            raise ValueError(
                f"X must have (players, actions) {self.mean.shape}, got {values.shape[1:]}"
            )
        ordered = changed(panel, values=values, players=self.players, actions=self.actions)
        return ordered, replace(setting, time=setting.time + start)

    def _by_row(self, values: Floats, setting: Setting, count: int) -> Floats:
        result = np.full((count, *self.mean.shape), np.nan)
        result[setting.rows] = values.T.reshape(-1, *self.mean.shape)
        return result
