"""The memory of each series' shocks: u(t) = Σ_l φ_l u(t − l) + ε(t)."""

from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.native import DEFAULT_LIMITS, Limits, core
from .._base.sparse_rows import SparseRows

_ONE_RUN = np.zeros(1, int)


class Expectation(NamedTuple):
    """One row for each series, and one column for each period."""

    values: Floats  # NaN where they would need a past that is not there.
    doubts: (
        Floats  # The variance that an unknown past adds to a surprise, as a share of the usual one.
    )


class Memory(SparseRows):
    """A row of weights φ for each series, whose columns are lags."""

    __slots__ = ()

    @classmethod
    def of(cls, weights: Floats) -> Memory:
        """Take the weights of a dense (series, lags from 0) array."""
        series, lags = np.nonzero(weights)
        return cls(
            np.searchsorted(series, np.arange(len(weights) + 1)), lags, weights[series, lags]
        )

    @classmethod
    def none(cls, size: int) -> Memory:
        return cls.of(np.zeros((size, 1)))

    @property
    def reach(self) -> int:
        return int(self.columns.max(initial=0))

    @property
    def persistence(self) -> Floats:
        """The sum of each series' weights, which is 1 if its shocks never fade."""
        return np.bincount(self.targets, self.values, self.n_rows).astype(float)

    @property
    def wanders(self) -> Mask:
        return np.abs(self.persistence - 1) < 1e-9

    def dense(self) -> Floats:
        weights = np.zeros((self.n_rows, self.reach + 1))
        weights[self.targets, self.columns] = self.values
        return weights

    def expect(
        self,
        cells: Floats,
        starts: Ints = _ONE_RUN,
        pushes: Floats | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Expectation:
        """Return what each cell's past leads one to expect, with blank cells taking that value.

        A lag that reaches back before a series began in its run stands for its mean so far.
        """
        unsure = self.reach > 1 or bool(np.isnan(cells.sum()))
        pushes = None if pushes is None else np.broadcast_to(pushes, cells.shape)
        expected, doubts = core.expect(cells, starts, self, pushes, unsure, limits)
        return Expectation(expected, doubts if unsure else np.broadcast_to(0.0, cells.shape))

    def accumulate(self, shocks: Floats) -> Floats:
        """Return the u that these ε build up from rest."""
        rest = np.zeros((len(shocks), self.reach))
        cells = np.hstack([rest, np.full(shocks.shape, np.nan)])
        expected = core.expect(
            cells, _ONE_RUN, self, np.hstack([rest, shocks]), False, DEFAULT_LIMITS
        )[0]
        return expected[:, self.reach :]

    def echoes(self, steps: int) -> Floats:
        """Return (series, steps): what is left of a shock of 1, from the period that it hits."""
        return self.accumulate(np.tile(np.eye(1, steps), (self.n_rows, 1)))
