"""Prepared series, in the form that the methods of learning take."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .series import Series


@dataclass(frozen=True, eq=False)
class Columns:
    """Standardised series of shape (T, n, k), which are 0 wherever they are not `seen`."""

    values: Floats
    seen: Mask
    weight: Floats  # Per observation.
    counts: Floats  # Per series: the independent observations that it is worth.
    complete: bool  # Whether the panel had no blank cell.

    @classmethod
    def of(cls, series: Series, n_actions: int, counts: Floats, complete: bool) -> Columns:
        seen = series.seen
        seen[~series.values.any(axis=1)] = False
        # Rows with nothing in them must not dilute the covariance, or the noise would read low.
        filled = seen.any(axis=0)
        weight = series.weight * filled if filled.any() else series.weight
        shape = (len(weight), -1, n_actions)
        return cls(series.values.T.reshape(shape), seen.T.reshape(shape), weight, counts, complete)

    def gaps(self) -> Mask:
        """Mark the gaps, apart from rows and series that hold nothing else."""
        return ~self.seen & self.seen.any(axis=0) & self.seen.any(axis=(1, 2), keepdims=True)

    def subset(self, rows: Ints) -> Columns:
        """Give all other rows no weight."""
        weight = np.zeros_like(self.weight)
        weight[rows] = self.weight[rows]
        return replace(self, weight=weight, counts=self.counts * weight.sum() / self.weight.sum())
