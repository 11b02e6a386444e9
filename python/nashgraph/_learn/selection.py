"""The methods that choose neighbourhoods without an alpha, and refit them without shrinkage."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.extras import progress_bar
from .._base.native import Limits, core
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns
from .method import LEAST_TOLERANCE, Estimate, Method

_MOST_GAPS = 0.1  # The share of cells up to which gaps are filled from the game.


@dataclass(frozen=True, eq=False)
class Prediction(Method):
    """Each player's best predictors, by extended BIC."""

    name = "ebic"

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        return _select(self, columns, np.empty(0), progress)


@dataclass(frozen=True, eq=False)
class NoiseFloor(Method):
    """The fewest neighbours that reach a common noise floor; without one, the best predictors."""

    units: Floats  # Per series: the factor that restores the units in which noise could be common.
    name = "noise floor"

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        gaps = np.zeros(0, dtype=bool) if columns.complete else columns.gaps()
        if np.count_nonzero(gaps) > _MOST_GAPS * gaps.size:
            return self._rejected("too many gaps", columns, progress)
        estimate, filled = _select(self, columns, self.units, progress), columns
        if gaps.any():
            # Zeros in the gaps miss by far more than the noise, and would hide its floor. Gaps
            # filled from the game do not, but they echo it, so they count only if a floor appears.
            filled = replace(columns, values=columns.values.copy())
            for _ in range(3):
                self._fill(filled, gaps, estimate.blocks)
                estimate = _select(self, filled, self.units)
        if estimate.noise is None:
            return estimate if filled is columns else self._rejected(estimate.status, columns)
        if not _steady(estimate.blocks, filled, self.scope.limits):
            return self._rejected("unsteady", columns)
        return estimate

    def _rejected(self, status: str, columns: Columns, progress: bool = False) -> Estimate:
        return replace(Prediction(self.scope).estimate(columns, progress), status=status)

    def _fill(self, columns: Columns, gaps: Mask, blocks: BlockMatrix) -> None:
        """Move the gaps to their best responses, by half steps since gaps answer to each other."""
        for _ in range(8):
            responses = blocks.evaluate("best response", columns.values, limits=self.scope.limits)
            columns.values[gaps] = np.clip((columns.values[gaps] + responses[gaps]) / 2, -6, 6)


def _select(method: Method, columns: Columns, units: Floats, progress: bool = False) -> Estimate:
    scope = method.scope
    _, n, k = columns.values.shape
    with progress_bar(progress, n, "player") as report:
        rows, noise, row_error, status = core.select(
            columns.values,
            columns.weight,
            scope.factors,
            scope.candidates,
            columns.counts,
            units,
            scope.max_neighbours,
            scope.limits._replace(report=report),
        )
    blocks = BlockMatrix.of_rows(rows, k)
    if noise is None:
        return Estimate(blocks, Prediction(scope), status)
    tolerance = float(np.clip(3 * np.nanquantile(row_error, 0.9), LEAST_TOLERANCE, 0.7))
    return Estimate(blocks, method, status, noise, tolerance)


def _steady(blocks: BlockMatrix, columns: Columns, limits: Limits) -> bool:
    """Tell whether residuals keep their size through time, as noise at a common floor does."""
    _, n, k = columns.values.shape
    used = columns.weight > 0
    if used.sum() < 20:
        return True
    quarters = [part[:100] for part in np.array_split(np.flatnonzero(used), 4)]
    misses = [blocks.evaluate("regret", columns.values[part], limits=limits) for part in quarters]
    squares = np.array([np.mean(miss**2, axis=0) for miss in misses])
    logs = np.log(squares[:, squares.min(axis=0) > 1e-12])
    if logs.size == 0:
        return True
    sizes = np.median(logs - logs.mean(axis=0), axis=1)
    # Players in one relation share their residuals, so each counts as a fraction of a series.
    error = np.sqrt(2 / (len(quarters[-1]) * k * max(n / 8, 1)))
    return bool(np.ptp(sizes) < np.log(2) + 6 * error)
