"""What turns any rows into the surprises among which the learner looks for links."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.labels import Labels
from .._base.value import Value
from .._clean.cleaning import Cleaning
from .._data.clock import Clock
from .._data.panel import changed
from .._data.placing import require_groups
from .._data.samples import aligned
from .._data.setting import Setting, read_setting
from .system import System


@dataclass(frozen=True, eq=False)
class Preparation(Value):
    """What `GameLearner.fit` did to the data. The arrays have shape (n, k).

    Attributes
    ----------
    steps : the names of the steps that were needed
    notes : what they found and did, in words
    mean : each series' mean, after any transform
    scale : the standard deviation of its surprises; 1 for a constant series
    rho : the sum of the weights on its own past, which is 1 if its level wanders
    constant : whether it never varies, or is never observed, and so was left out
    missing : the share of cells that were blank
    """

    steps: tuple[str, ...]
    notes: tuple[str, ...]
    mean: Floats
    scale: Floats
    constant: Mask
    missing: float
    players: Labels
    actions: Labels
    in_time_order: bool
    cleaning: Cleaning
    alone: System  # Each series on its own past and its baseline, without links.
    clock: Clock | None

    @property
    def rho(self) -> Floats:
        return self.alone.memory.persistence.reshape(self.mean.shape)

    def apply(self, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0) -> Floats:
        """Return any rows as standardised surprises: (T, n, k), with NaN where that is unknown.

        `start` is the period of the first row, counted from the first fitted row.
        """
        cells, expected, setting = self._read(X, controls, groups, start)
        surprises = (cells - expected) / self.scale.reshape(-1, 1)
        return self._by_row(np.where(self.constant.reshape(-1, 1), np.nan, surprises), setting, X)

    def undo(
        self, prepared: Floats, X: Any, *, controls: Any = None, groups: Any = None, start: int = 0
    ) -> Floats:
        """Return prepared values on the scale of X, putting back what `apply` takes from X."""
        _, expected, setting = self._read(X, controls, groups, start)
        surprises = np.reshape(prepared, (len(X), -1))[setting.rows].T * self.scale.reshape(-1, 1)
        return self._by_row(self.cleaning.unscaled(expected + surprises), setting, X)

    def _read(
        self, X: Any, controls: Any, groups: Any, start: int
    ) -> tuple[Floats, Floats, Setting]:
        panel, setting = read_setting(X, self.in_time_order, None, groups, controls)
        require_groups(setting.groups, tuple(self.alone.baseline.groups))
        values = aligned(panel, self.players, self.actions)
        if values.shape[1:] != self.mean.shape:
            raise ValueError(
                f"X must have (players, actions) {self.mean.shape}, got {values.shape[1:]}"
            )
        panel = changed(panel, values=values, players=self.players, actions=self.actions)
        setting = replace(setting, time=setting.time + start)
        if setting.dates is None and self.clock is not None:
            setting = replace(setting, dates=self.clock.dates(setting.time))
        cells, grid = self.cleaning.cells(panel, setting), setting.grid
        return cells, grid.gathered(self.alone.expect(grid.spread(cells), setting).values), setting

    def _by_row(self, values: Floats, setting: Setting, X: Any) -> Floats:
        result = np.full((len(X), *self.mean.shape), np.nan)
        result[setting.rows] = values.T.reshape(-1, *self.mean.shape)
        return result
