"""Run a system over some rows, and find the shocks that brought them about."""

from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Mask
from .._data.grid import Grid
from .._data.series import ratio
from .._data.setting import Setting
from .shocks import Shocks
from .system import System
from .volatility import recent_variances


class Reading(NamedTuple):
    """One row for each series, and one column for each period of the setting's grid."""

    blank: Mask
    filled: Floats  # The actions, with the best guess in each gap; NaN before a series begins.
    expected: Floats  # Of those, by the system; NaN where it lacks a past.
    actions: Floats  # The same, with only its own past behind the guess in a gap.
    surprises: Floats  # Given each series' own past; 0 in the gaps.
    shocks: Floats  # ε. In a gap, it holds what the series would need to be no surprise.
    doubts: Floats  # As in `Expectation`, of the surprises.
    begun: Mask  # Whether a series had the past that it needs.

    def volatility(self, values: Floats, shocks: Shocks, grid: Grid) -> Floats:
        """Return the variance of shocks or surprises in each period, beside the fitted one."""
        squares = ratio(values**2, shocks.variances[:, None] * (1 + self.doubts))
        squares[self.blank | ~self.begun] = np.nan
        return recent_variances(squares, grid)


def read(alone: System, system: System, cells: Floats, setting: Setting) -> Reading:
    """`cells` has a column per observation, and `alone` is the same series without links.

    A gap takes what its own past suggests, and then what its sources add to that. No gap in a
    period draws on that period's other actions, so none passes an action on to its own prediction.
    """
    grid = setting.grid
    usual = grid.carried(alone.baseline.at(setting))
    x = grid.spread(cells + 0 * grid.gathered(usual) if np.isnan(usual.sum()) else cells)
    blank = np.isnan(x)
    gaps = blank if blank.any() else None
    own, doubts = alone.expect(x, setting)
    filled = actions = x
    if gaps is not None:
        filled = np.where(blank, own, x)
        guesses = system.expect(filled, setting, blank).values
        np.copyto(filled, guesses, where=blank & ~np.isnan(guesses))
        own = np.where(np.isnan(own), np.nan, alone.expect(filled, setting).values)
    begun = ~np.isnan(own)
    own = own if begun.all() else np.where(begun, own, usual)
    expected = system.expect(filled, setting, gaps).values
    shocks, surprises, at_once = x - expected, x - own, system.links.at_once
    if gaps is not None:
        actions, surprises[blank] = np.where(blank, own, x), 0
        shocks = actions - expected - at_once @ (actions - filled)

    # An equation that lacks some of its past goes by its members' surprises.
    if (unknown := np.isnan(shocks)).any():
        early = np.flatnonzero(unknown.any(axis=0))
        known = surprises[:, early] * begun[:, early]
        substitutes = surprises[:, early] - at_once @ np.nan_to_num(known)
        shocks[:, early] = np.where(unknown[:, early], substitutes, shocks[:, early])
    return Reading(blank, filled, expected, actions, surprises, shocks, doubts, begun)
