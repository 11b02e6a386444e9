"""Measure a fitted system's shocks: how they vary together, and how large its errors are."""

from dataclasses import dataclass

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.grid import Grid
from .._data.series import ratio, spread_over
from .._data.setting import Setting
from .._model.reading import Reading, read
from .._model.scatter import Judge, Scatter
from .._model.shocks import Shocks, block_diagonal
from .._model.system import System
from .._model.volatility import recent_variances, steadied, typical_variances
from .backtest import self_reliance
from .common_shocks import principal_components
from .criterion import Criterion
from .dynamics import Dynamics

_ROUND_OFF = 1e-6  # Of a series' surprises: no error is taken to be smaller.
_ROWS = (250, 4096)  # The latest rows that are measured, for the most players and for the fewest.
_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Calibration:
    """A system's reading of the latest fitted rows."""

    alone: System
    system: System
    reading: Reading
    grid: Grid
    idle: Mask
    counts: Ints  # Of each series' observations in all of the fitted rows,
    spent: Floats  # and of its parameters.

    @classmethod
    def of(
        cls, alone: System, dynamics: Dynamics, cells: Floats, setting: Setting, idle: Mask
    ) -> Calibration:
        counts, system = np.sum(~np.isnan(cells), axis=1), dynamics.system
        wanted = int(np.clip(_CELLS // len(cells), *_ROWS))
        rows = setting.latest(-(-wanted // len(setting.starts)) + alone.reach)
        if len(rows) < cells.shape[1]:
            cells, setting = cells[:, rows], setting.of_rows(rows)
        spent = dynamics.spent + np.bincount(system.links.entries.targets, minlength=len(cells))
        return cls(
            alone, system, read(alone, system, cells, setting), setting.grid, idle, counts, spent
        )

    def scatter(
        self, k: int, n_common: int | None, from_followers: bool, in_time_order: bool
    ) -> Scatter:
        """Without `n_common`, the number of common shocks is the one that predicts best."""
        reading, grid = self.reading, self.grid
        least = _ROUND_OFF * (surprise := self._sizes(reading.surprises).clip(1e-150) * ~self.idle)
        volatile = in_time_order and _volatile(self._known(reading.shocks)[~self.idle], grid)
        covariance = self._covariance(k, n_common, volatile, least)

        spent = self.spent + covariance.common.shape[1]
        freedom, ones = np.maximum(self.counts - spent, 2), np.ones(len(spent))
        scatter = Scatter(
            covariance, from_followers, volatile, surprise, ones, ones, spent, freedom, 0 * ones
        )
        errors = Judge(self.system, scatter).errors(reading, grid)
        error = self._sizes(errors)
        if volatile:  # The usual size, which wild spells would otherwise set for all time.
            recent = recent_variances(ratio(self._known(errors), error[:, None]) ** 2, grid)
            error *= np.sqrt(np.median(recent, axis=1))
        scatter = scatter._replace(error=np.maximum(error, least))
        residuals = Judge(self.system, scatter).residuals(errors, reading, grid)
        if volatile:  # At the start of a run, nothing is known yet of the recent size.
            residuals = residuals[
                :, grid.ages >= min(max(settings.VOLATILITY_WINDOWS), int(grid.ages.max()) // 2)
            ]
        # Each fitted parameter shrinks the fitted errors by 1 / T, and swells new ones as much.
        return scatter._replace(tail=_tail(residuals, freedom) * np.sqrt(1 + 2 * spent / freedom))

    def checked(self, scatter: Scatter) -> Scatter:
        """Add what the forecasts of the fitted rows show, for links that generate the data."""
        weights = self_reliance(self.alone, self.system, self.reading, scatter.surprise)
        return scatter._replace(self_reliance=weights)

    def _covariance(self, k: int, n_common: int | None, volatile: bool, least: Floats) -> Shocks:
        rows = self._known(self.reading.shocks)
        sizes = np.maximum(self._sizes(self.reading.shocks), least) * ~self.idle
        length = float(np.median(np.sum(~np.isnan(rows), axis=1)))
        rows = steadied(rows, self.grid) if volatile else ratio(rows, sizes[:, None])
        rows = np.nan_to_num(rows, copy=False).reshape(-1, k, rows.shape[1])
        return _shocks(rows, sizes, length, n_common)

    def _known(self, values: Floats) -> Floats:
        """Return the values as they would be after no gap, and NaN where they were not observed."""
        reading = self.reading
        unknown = reading.blank | ~reading.begun | self.idle[:, None]
        values = values / np.sqrt(1 + reading.doubts) if reading.doubts.any() else values
        return np.where(unknown, np.nan, values) if unknown.any() else values

    def _sizes(self, values: Floats) -> Floats:
        return np.sqrt(typical_variances(self._known(values) ** 2))


def _volatile(shocks: Floats, grid: Grid) -> bool:
    """Tell whether large shocks follow large ones, in a sample of the series."""
    if len(shocks) == 0:
        return False
    squares = ratio(shocks**2, typical_variances(shocks**2)[:, None]) + 0 * shocks
    squares = squares[spread_over(np.nansum(np.sqrt(squares), axis=1), settings.SAMPLED_SERIES)]
    seen = ~np.isnan(squares)
    sizes, before = (
        seen * (own - ratio(np.sum(own * seen, axis=1), seen.sum(axis=1))[:, None])
        for own in (np.sqrt(np.nan_to_num(squares)), np.sqrt(recent_variances(squares, grid)))
    )
    scores = ratio(np.sum(sizes * before, axis=1), np.linalg.norm(sizes * before, axis=1))
    return bool(scores.mean() > 0 and Criterion.of(sizes).admits_scores(scores))


def _shocks(rows: Floats, sizes: Floats, length: float, count: int | None) -> Shocks:
    """Fit principal components to (n, k, T) shocks, once each player's own are made independent.

    The rows are overwritten.
    """
    n, k, _ = rows.shape
    rows.clip(-settings.WILD, settings.WILD, out=rows)
    rows *= ratio(np.ones(1), np.sqrt(np.einsum("nkt,nkt->nk", rows, rows)))[:, :, None]
    variances, axes = np.linalg.eigh(rows @ rows.swapaxes(1, 2))
    roots = axes * np.sqrt(variances.clip(_ROUND_OFF**2))[:, None]
    loadings = np.zeros((n * k, 0))
    if count != 0:
        loadings = _loadings((np.linalg.inv(roots) @ rows).reshape(n * k, -1), length, count)
    own = loadings.reshape(n, k, loadings.shape[1])
    left, axes = np.linalg.eigh(np.eye(k) - own @ own.swapaxes(1, 2))
    roots = roots * sizes.reshape(n, k, 1)
    private = roots @ (axes * np.sqrt(left.clip(_ROUND_OFF))[:, None])
    return Shocks.of(private, block_diagonal(roots) @ loadings)


def _loadings(rows: Floats, length: float, count: int | None) -> Floats:
    """Return those of probabilistic principal components (Tipping and Bishop, 1999), for rows of
    length 1. Unless their number is given, it is the one with the best penalised likelihood."""
    live = int(np.sum(np.einsum("ct,ct->c", rows, rows) > 1 / 2))
    most = min(settings.MOST_SHOCKS if count is None else count, live - 1, int(length) // 4)
    if most < 1:
        return np.zeros((len(rows), 0))
    values, vectors = principal_components(rows, most)
    counts = np.arange(most + 1)
    rest = np.maximum(live - np.append(0, np.cumsum(values)), _ROUND_OFF) / (live - counts)
    if count is None:
        misfits = np.append(0, np.cumsum(np.log(values.clip(_ROUND_OFF))))
        misfits += (live - counts) * np.log(rest)
        parameters = live * counts - counts * (counts - 1) / 2
        most = int(np.argmin(length * misfits + settings.LOADING_PRICE * parameters))
    loadings = vectors[:, :most] * np.sqrt((values[:most] - rest[most]).clip(0))
    # Each shock adds a few observations of no correlation, so that none is trusted in full.
    return loadings / np.sqrt(1 + settings.FEW * most / length)


def _tail(residuals: Floats, freedom: Floats) -> Floats:
    """Return the factor on the errors at which the promised share of them raises an alarm.

    It is read from their quantile, as far as that rests on enough of them, and else is Student's.
    """
    from scipy.special import ndtri, stdtrit

    sizes = np.abs(residuals[~np.isnan(residuals)])
    normal, beyond = ndtri(1 - settings.ALARMS / 2), len(sizes) * settings.ALARMS
    observed = np.quantile(sizes, 1 - settings.ALARMS) / normal if len(sizes) else 1
    trust = beyond / (beyond + settings.FEW)
    return (trust * observed + 1 - trust) * stdtrit(freedom, 1 - settings.ALARMS / 2) / normal
