"""The ways of getting weights from standardised columns: selection, a fixed alpha, or CV."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ._arguments import Floats, Mask
from ._extras import progress_bar
from ._native import Limits, core
from ._preparation import Columns
from ._rows import Rows
from .game import BEST_RESPONSE, REGRET, Game
from .solver import alpha_max, solve

_CV_GRID = np.geomspace(1, 0.01, 20)
_CV_TOL = 1e-4  # Far below the noise in held-out errors.
_MOST_GAPS = 0.1  # The share of cells up to which gaps are filled from the game.
_BLOCKS = 20  # The runs of consecutive observations that a subsample takes half of.


class Estimate(NamedTuple):
    rows: Rows
    noise: float | None = None
    row_error: Floats | None = None


@dataclass(frozen=True)
class Estimation:
    """The edge rules and limits that every fit within one `GameLearner.fit` shares."""

    factors: Rows | None
    candidates: Rows | None
    max_neighbours: int
    limits: Limits

    def select(self, columns: Columns, units: Floats | None, progress: bool = False) -> Estimate:
        """Choose neighbourhoods, at a noise floor in these units if the data have one."""
        gaps = np.zeros(0, dtype=bool) if columns.complete else columns.gaps()
        if units is None or np.count_nonzero(gaps) > _MOST_GAPS * gaps.size:
            return self._select(columns, None, progress)
        estimate, filled = self._select(columns, units, progress), columns
        if gaps.any():
            # Zeros in the gaps miss by far more than the noise, and would hide its floor. Gaps
            # filled from the game do not, but they echo it, so they count only if a floor appears.
            filled = replace(columns, values=columns.values.copy())
            for _ in range(3):
                self._fill(filled, gaps, estimate.rows)
                estimate = self._select(filled, units)
        if estimate.noise is None and filled is columns:
            return estimate
        if estimate.noise is not None and _steady(estimate.rows, filled, self.limits):
            return estimate
        return self._select(columns, None)

    def _fill(self, columns: Columns, gaps: Mask, rows: Rows) -> None:
        """Move the gaps to their best responses, by half steps since gaps answer to each other."""
        game = columns.game(rows)
        for _ in range(8):
            responses = game._evaluate(columns.values, BEST_RESPONSE, self.limits)
            columns.values[gaps] = np.clip((columns.values[gaps] + responses[gaps]) / 2, -6, 6)

    def _select(self, columns: Columns, units: Floats | None, progress: bool = False) -> Estimate:
        with progress_bar(progress, columns.values.shape[1], "player") as report:
            rows, noise, row_error = core.select(
                columns.values,
                columns.weights,
                self.factors,
                self.candidates,
                columns.counts,
                np.empty(0) if units is None else units,
                self.max_neighbours,
                self.limits._replace(report=report),
            )
        return Estimate(Rows(*rows), noise, row_error)

    def solve(self, columns: Columns, alpha: Floats, progress: bool = False) -> Estimate:
        options = self._options(columns)
        return Estimate(solve(columns.values, alpha, progress=progress, **options).game._rows)

    def cross_validate(self, columns: Columns, splits: Any) -> Floats:
        """Return, per player, the alpha with the least squared error on held-out samples.

        A player's descent ends once its error clearly rises: the dense fits beyond are the slowest.
        """
        grid = np.outer(_CV_GRID, alpha_max(columns.values, **self._options(columns)))
        grid[:, grid[0] == 0] = 1
        folds = [(columns.subset(train), test) for train, test in splits]
        weights = columns.row_weights
        errors = np.full_like(grid, np.inf)
        games: list[Game | None] = [None] * len(folds)
        live = np.arange(grid.shape[1])
        for point, alpha in enumerate(grid):
            errors[point, live] = 0
            for index, (train, test) in enumerate(folds):
                options = self._options(train)
                options.update(targets=live, warm_start=games[index])
                game = games[index] = solve(train.values, alpha, _CV_TOL, **options).game
                misses = game._evaluate(columns.values[test], REGRET, self.limits)[:, live]
                errors[point, live] += np.einsum("t,ti->i", weights[test], misses**2)
            live = np.flatnonzero(errors[point] <= (1 + 2 * _CV_TOL) * errors.min(axis=0))
            if len(live) == 0:
                break
        return grid[errors.argmin(axis=0), np.arange(grid.shape[1])]

    def _options(self, columns: Columns) -> dict[str, Any]:
        return {
            "sample_weight": columns.weights,
            "penalty_factors": self.factors,
            "candidates": self.candidates,
            "n_threads": self.limits.n_threads or None,
            "max_memory": self.limits.max_memory,
        }


def _steady(rows: Rows, columns: Columns, limits: Limits) -> bool:
    """Tell whether residuals keep their size through time, as noise at a common floor does."""
    _, n, k = columns.values.shape
    used = columns.values.any(axis=(1, 2)) & (columns.row_weights > 0)
    if used.sum() < 20:
        return True
    game = columns.game(rows)
    quarters = [part[:100] for part in np.array_split(np.flatnonzero(used), 4)]
    misses = [game._evaluate(columns.values[part], REGRET, limits) for part in quarters]
    squares = np.array([np.mean(miss**2, axis=0) for miss in misses])
    logs = np.log(squares[:, squares.min(axis=0) > 1e-12])
    if logs.size == 0:
        return True
    sizes = np.median(logs - logs.mean(axis=0), axis=1)
    # Players in one relation share their residuals, so each counts as a fraction of a series.
    error = np.sqrt(2 / (len(quarters[-1]) * k * max(n / 8, 1)))
    return bool(np.ptp(sizes) < np.log(2) + 6 * error)


def block_subsample(columns: Columns, rng: np.random.Generator) -> Columns:
    """Keep a random half of the runs of consecutive observations, cut at a random phase."""
    rows = np.flatnonzero(columns.row_weights)
    runs = np.array_split(np.roll(rows, rng.integers(len(rows))), min(_BLOCKS, len(rows)))
    kept = rng.permutation(len(runs))[: (len(runs) + 1) // 2]
    return columns.subset(np.concatenate([runs[run] for run in kept]))
