"""How large a series' surprises have lately been."""

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._data.grid import Grid
from .._data.series import ratio

DEPTH = 2 * max(settings.VOLATILITY_WINDOWS)  # The periods on which a variance depends.


def recent_variances(squares: Floats, grid: Grid) -> Floats:
    """Return the variance to expect in each period, from the squared surprises before it.

    Both are relative to the fitted variance, for which gaps and the time before a run stand. So
    that one wild value cannot hide the next, squares are first capped by their geometric mean.
    """
    blank = np.isnan(squares)
    sizes = np.log(np.where(blank, 1, squares) + settings.LEAST_VARIANCE)
    most = settings.WILD**2 * np.exp(_recent_means(sizes, grid))
    excess = np.where(blank, 0, np.minimum(squares, most) - 1)
    return 1 + (1 - settings.LEAST_VARIANCE) * _recent_means(excess, grid)


def _recent_means(values: Floats, grid: Grid) -> Floats:
    """Average the means over a few windows, as heterogeneous autoregressions do (Corsi, 2009)."""
    sums = np.cumsum(values, axis=1) - values
    periods, windows = np.arange(grid.length), settings.VOLATILITY_WINDOWS
    total = sums * sum(1 / window for window in windows)
    for window in windows:
        total -= sums.take(periods - np.minimum(grid.ages, window), axis=1) / window
    return total / len(windows)


def typical_variances(squares: Floats) -> Floats:
    """Return each row's mean square over its observed cells, with wild ones counting as less."""
    counts = np.sum(~np.isnan(squares), axis=1).clip(1)
    cells = np.fmax(squares, 0)
    variances = cells.sum(axis=1) / counts
    for _ in range(2):
        np.minimum(cells, settings.WILD**2 * variances[:, None], out=cells)
        variances = cells.sum(axis=1) / counts
    return variances


def steadied(surprises: Floats, grid: Grid) -> Floats:
    """Return surprises in units of their recent size, cut off where wild, and 0 in the gaps."""
    rows = ratio(surprises, np.sqrt(typical_variances(surprises**2))[:, None]) + 0 * surprises
    rows /= np.sqrt(recent_variances(rows**2, grid))
    return np.nan_to_num(rows, copy=False).clip(-settings.WILD, settings.WILD)
