"""Prepared series, in the form that the methods of learning take."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints
from .._base.lazy import lazy
from .._data.series import Series


@dataclass(frozen=True, eq=False)
class Columns:
    """Standardised series. Rows that hold nothing have no weight."""

    series: Series
    n_actions: int
    efficiency: Floats  # Per series: the independent observations that one observed row is worth.
    units: Floats  # Per series: the size, in the game's units, of white noise that is 1 here.

    @property
    def n_players(self) -> int:
        return len(self.units) // self.n_actions

    @property
    def values(self) -> Floats:
        """A view of shape (T, n, k), with 0 in the gaps."""
        return self.series.values.T.reshape(-1, self.n_players, self.n_actions)

    @property
    def weight(self) -> Floats:
        return self.series.weight

    @property
    def seen(self) -> NDArray[Any] | None:
        """The mask of observed cells as the core takes it: None if no row with weight has a gap."""
        seen = self.series.seen
        return None if np.all(seen.all(axis=0) | (self.weight == 0)) else seen.view(np.uint8)

    @lazy
    def counts(self) -> Floats:
        """The independent observations that each series is worth, with Kish's rule for weights."""
        return np.maximum(self.series.effective_rows() * self.efficiency, 1)

    def excerpt(self) -> Columns:
        return replace(self, series=self.series.excerpt())

    def of_players(self, players: Ints) -> Columns:
        k = self.n_actions
        kept = (players[:, None] * k + np.arange(k)).ravel()
        return Columns(self.series.take(kept), k, self.efficiency[kept], self.units[kept])

    def compacted(self) -> Columns:
        """Drop the rows without weight, if they are worth a copy. Time is then no longer whole."""
        used = np.flatnonzero(self.weight)
        if 4 * len(used) > 3 * len(self.weight):
            return self
        return replace(self, series=self.series.of_rows(used))

    def subset(self, rows: Ints) -> Columns:
        """Give all other rows no weight."""
        weight = np.zeros_like(self.weight)
        weight[rows] = self.weight[rows]
        return replace(self, series=replace(self.series, weight=weight))
