"""Remove what moves all players at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .._base.labels import counted
from .series import Series, Step, dot, ratio


@dataclass(frozen=True, eq=False)
class CommonShocks(Step):
    """Subtracts the leading principal components, and restandardises what is left."""

    directions: Floats  # (n k, shocks), orthonormal.
    left: Floats  # The share of each series' scale that remains.

    @classmethod
    def fit(cls, series: Series, count: int) -> CommonShocks:
        from scipy.sparse.linalg import svds

        values = series.values
        if count >= min(values.shape):
            raise ValueError(f"common_shocks must be below {min(values.shape)}, got {count}")
        if not values.any():
            return cls(np.zeros((len(values), count)), np.zeros(len(values)))
        start = np.random.default_rng(0).standard_normal(min(values.shape))
        directions = svds(values, count, v0=start)[0]
        shocks, left = directions.T @ values, np.zeros(len(values))
        for part, piece in series.pieces():
            rest = (piece.values - directions[part] @ shocks) * piece.seen
            left[part] = np.sqrt(ratio(dot(rest, rest), dot(piece.values, piece.values)))
        return cls(directions, np.where(left > 1e-7, left, 0))

    def apply(self, series: Series) -> None:
        shocks = self.directions.T @ series.values
        for part, piece in series.pieces():
            piece.values[:] = ratio(
                piece.values - self.directions[part] @ shocks, self.left[part, None]
            )
            piece.clear_gaps()

    def undo(self, values: Floats, before: Series) -> Floats:
        return values * self.left[:, None] + self.directions @ (self.directions.T @ before.values)

    def describe(self) -> str:
        return f"{counted(self.directions.shape[1], 'common shock')} removed"
