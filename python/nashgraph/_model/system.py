"""The one model of time, from which predictions, forecasts, samples and the game all follow:

x(t) = W(L) x(t) + baseline(t) + u(t)
u(t) = φ(L) u(t) + push(t) + ε(t)
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Mask
from .._base.native import DEFAULT_LIMITS, Limits
from .._base.value import Value
from .._data.grid import Grid
from .._data.setting import Setting
from .baseline import Baseline
from .lag_matrix import LagMatrix
from .memory import Expectation, Memory


@dataclass(frozen=True, eq=False)
class System(Value):
    """Its methods take and give a row per series, and a column per period of a setting's grid."""

    links: LagMatrix  # W(L). A player's answer to its own last action is its inertia.
    baseline: Baseline
    memory: Memory  # φ(L)
    push: Baseline  # What enters with the shocks, and so lingers as they do.

    @property
    def size(self) -> int:
        return self.memory.n_rows

    @property
    def reach(self) -> int:
        """The longest that any period looks back."""
        lags = max(self.baseline.controls.reach, self.push.controls.reach)
        return self.links.reach + self.memory.reach + lags

    @property
    def timed(self) -> bool:
        return self.reach > 0 or self.baseline.dated or self.push.dated

    def expect(
        self,
        x: Floats,
        setting: Setting,
        blank: Mask | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Expectation:
        """Return each action less its shock ε: what its sources and the past account for.

        Sources must be filled in. The cells marked `blank` are then not remembered as data.
        """
        grid = setting.grid
        known = add_responses(self.links, x, grid, grid.carried(self.baseline.at(setting)))
        pushes = np.nan_to_num(grid.carried(self.push.at(setting)))
        if self.memory.reach == 0:
            certain = np.broadcast_to(0.0, x.shape)
            return Expectation(np.broadcast_to(known + pushes, x.shape), certain)
        shocks = x - known
        if blank is not None:
            shocks[blank] = np.nan
        remembered = self.memory.expect(shocks, grid.starts, pushes, limits)
        np.add(remembered.values, known, out=remembered.values)
        return remembered

    def inertia(self, n_actions: int) -> sparse.csr_array:
        """Return A(1): each player's response to its own past, summed over delays."""
        targets, sources = self.links.entries[:2]
        return self.links.summed(targets // n_actions == sources // n_actions)


def add_responses(links: LagMatrix, x: Floats, grid: Grid, total: Floats) -> Floats:
    """Return W(L) x + total, with NaN where a delay reaches back before the start of a run."""
    for delay, weights in links.by_delay.items():
        responses = weights @ (grid.earlier(x, delay) if delay else x)
        total = np.add(responses, total, out=responses)
    return total
