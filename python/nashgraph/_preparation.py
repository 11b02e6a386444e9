"""Turn a raw panel into centred, filtered, standardised columns, and remember the way back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _persistence
from ._arguments import Floats, Ints, Mask
from ._rows import Rows
from ._value import Value
from .game import Game
from .panel import Panel

_PIECE = 2**18  # Cells handled at once, which bounds the temporary arrays.


@dataclass(frozen=True, eq=False)
class Preparation(Value):
    """What `GameLearner.fit` did to the data. The arrays have shape (n, k).

    Attributes
    ----------
    mean : each series' mean, after any transform
    scale : its standard deviation after filtering; 1 for a constant series
    rho : the coefficient of its filter x_t − ρ x_{t−1}
    constant : whether it never varies, or is never observed, and so was left out
    detrended : whether a straight line in time was removed from every series
    missing : the share of cells that were blank
    """

    mean: Floats
    scale: Floats
    rho: Floats
    constant: Mask
    detrended: bool
    missing: float

    def restore(self, rows: Rows) -> tuple[Rows, Floats]:
        """Return weights and offsets in the data's units, from weights on standardised series."""
        k = self.mean.shape[1]
        targets = rows.targets
        blocks = rows.values.reshape(-1, k, k) * self.scale[targets, :, None]
        blocks /= self.scale[rows.columns, None, :]
        offset, size = self.mean.copy(), np.abs(self.mean) + self.scale
        pushes = blocks * self.mean[rows.columns, None, :]
        np.subtract.at(offset, targets, pushes.sum(axis=2))
        np.add.at(size, targets, np.abs(pushes).sum(axis=2))
        # Round-off in the offsets of an exact game would leave it with no equilibrium at all.
        negligible = np.abs(offset) < 1e-6 * self.scale + 1e-11 * size
        if (negligible | self.constant).all():
            offset[~self.constant] = 0
        return rows._replace(values=blocks), offset


@dataclass(frozen=True, eq=False)
class Columns:
    """Standardised series of shape (T, n, k), in which a gap is 0."""

    values: Floats
    weights: Floats | None
    counts: Floats  # Per series: the independent observations that it is worth.
    complete: bool  # Whether the panel had no blank cell.

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    def gaps(self) -> Mask:
        """Mark the gaps, apart from rows and series that hold nothing else."""
        seen = self.values != 0
        return ~seen & seen.any(axis=0) & seen.any(axis=(1, 2), keepdims=True)

    def game(self, rows: Rows) -> Game:
        return Game._of_rows(rows, range(self.values.shape[1]), range(self.values.shape[2]))

    def subset(self, rows: Ints) -> Columns:
        """Give all other rows no weight."""
        whole = self.row_weights
        weights = np.zeros_like(whole)
        weights[rows] = whole[rows]
        return replace(self, weights=weights, counts=self.counts * weights.sum() / whole.sum())


def prepare(
    panel: Panel, weights: Floats | None, time_filter: bool, n_shocks: int
) -> tuple[Columns, Preparation]:
    n_samples, n, k = panel.shape
    values = np.array(panel.values, dtype=float, order="C")
    flat = values.reshape(n_samples, -1)
    weight = np.ones(n_samples) if weights is None else as_counts(weights)
    time = np.arange(n_samples) if panel.periods is None else panel.periods - panel.periods[0]
    panel._refuse("infinity", np.isinf(values))
    flat[weight == 0] = np.nan
    adjacent = [np.flatnonzero(time[lag:] - time[:-lag] == lag) + lag for lag in (1, 2)]

    mean, size, lag1, lag2, pairs, trend, observed = np.zeros((7, n * k))
    for part, x in _pieces(flat):
        mean[part], size[part], observed[part] = x.centre(weight)
        if time_filter:
            trend[part] = x.trend_statistic(time)
        x.store()
    detrended = bool(np.mean(trend > 25) > 0.02)
    rho, inflation = np.zeros(n * k), np.ones(n * k)
    if time_filter:
        for part, x in _pieces(flat):
            if detrended:
                x.detrend(time)
                x.store()
            lag1[part], pairs[part] = x.autocorrelation(adjacent[0], 1)
            lag2[part], _ = x.autocorrelation(adjacent[1], 2)
        rho = _persistence.filter_coefficients(lag1, pairs, detrended)
        inflation = _persistence.inflation(lag1, lag2, rho, pairs)

    scale, counts = np.zeros((2, n * k))
    for part, x in _pieces(flat):
        if rho.any():
            x.filter(rho[part], adjacent[0])
        scale[part], counts[part] = x.standardise(weight, size[part])
        flat[:, part] = x.values
    if n_shocks:
        scale *= _remove_shocks(flat, n_shocks)

    # Rows with nothing in them must not dilute the covariance, or the noise would read low.
    filled = flat.any(axis=1)
    if filled.any() and not filled.all():
        weights = weight * filled
    constant = scale == 0
    scale[constant], rho[constant] = 1, 0
    missing = 1 - observed.sum() / (weight.sum() * n * k)
    report = Preparation(
        mean.reshape(n, k),
        scale.reshape(n, k),
        rho.reshape(n, k),
        constant.reshape(n, k),
        detrended,
        max(float(missing), 0.0),
    )
    return Columns(
        values, weights, np.maximum((counts - 1 - detrended) / inflation, 1), missing < 1e-12
    ), report


class _Series:
    """A few columns, with their gaps held as zeros."""

    def __init__(self, home: Floats) -> None:
        self.home = home
        self.values = np.array(home)
        self.seen = ~np.isnan(self.values)
        self.complete = bool(self.seen.all())
        self._blank()

    def store(self) -> None:
        self.home[...] = self.values if self.complete else np.where(self.seen, self.values, np.nan)

    def centre(self, weight: Floats) -> tuple[Floats, Floats, Floats]:
        """Subtract the mean; return it, the largest magnitude before, and the weight observed."""
        size = np.maximum(self.values.max(axis=0), -self.values.min(axis=0))
        observed = self._total(weight)
        mean = _ratio(_weighted_sum(weight, self.values), observed)
        self.values -= mean
        self._blank()
        return mean, size, observed

    def trend_statistic(self, time: Ints) -> Floats:
        """Return T r² for the correlation with time: χ² with one degree for noise."""
        slope, _, spread = self._line(time)
        count = self._total(np.ones_like(time))
        return _ratio(slope**2 * spread, _dot(self.values, self.values)) * count

    def detrend(self, time: Ints) -> None:
        slope, middle, _ = self._line(time)
        self.values -= slope * (time[:, None] - middle)
        self._blank()

    def autocorrelation(self, later: Ints, lag: int) -> tuple[Floats, Floats]:
        """Return the correlation over observed pairs `lag` apart, and how many there are."""
        now, before = self.values[lag:], self.values[:-lag]
        pairs = np.full(now.shape[1], float(len(later)))
        if not self.complete or len(later) < len(now):
            both = self._paired(later, lag)[lag:]
            now, before, pairs = now * both, before * both, both.sum(axis=0).astype(float)
        size = np.sqrt(_dot(now, now)) * np.sqrt(_dot(before, before))
        return _ratio(_dot(now, before), size), np.where(size > 0, pairs, 0)

    def filter(self, rho: Floats, later: Ints) -> None:
        """Take x_t − ρ x_{t−1}; a cell with no observed predecessor becomes a gap."""
        self.values[1:] -= rho * self.values[:-1]
        self.seen = np.where(rho != 0, self._paired(later, 1), self.seen)
        self.complete = False
        self._blank()

    def standardise(self, weight: Floats, size: Floats) -> tuple[Floats, Floats]:
        """Return the scale, 0 where it is round-off beside `size`, and the weight observed."""
        _, _, observed = self.centre(weight)
        scale = np.sqrt(_ratio(_weighted_sum(weight, self.values**2), observed))
        scale[scale <= 1e-14 * size] = 0
        self.values *= _ratio(np.ones_like(scale), scale)
        return scale, observed

    def _paired(self, later: Ints, lag: int) -> Mask:
        both = np.zeros_like(self.seen)
        both[later] = self.seen[later] & self.seen[later - lag]
        return both

    def _line(self, time: Ints) -> tuple[Floats, Floats, Floats]:
        """Return the slope in time, the mean time, and the sum of squares around that."""
        t = time.astype(float)
        middle = _ratio(self._total(t), self._total(np.ones_like(t)))
        spread = self._total(t**2) - middle * self._total(t)
        moment = _weighted_sum(t, self.values) - middle * self.values.sum(axis=0)
        return _ratio(moment, spread), middle, spread

    def _total(self, weight: Any) -> Floats:
        """Sum a weight per row over each column's observed cells."""
        if self.complete:
            return np.full(self.values.shape[1], float(weight.sum()))
        return _weighted_sum(weight, self.seen)

    def _blank(self) -> None:
        if not self.complete:
            self.values[~self.seen] = 0


def _pieces(flat: Floats) -> Iterator[tuple[slice, _Series]]:
    width = max(_PIECE // len(flat), 16)
    for start in range(0, flat.shape[1], width):
        part = slice(start, start + width)
        yield part, _Series(flat[:, part])


# These avoid BLAS, whose sums depend on its thread count.
def _weighted_sum(weight: Floats, values: Any) -> Floats:
    return np.einsum("t,tc->c", weight, values)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("tc,tc->c", first, second)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def as_counts(weights: Floats) -> Floats:
    """Take whole numbers as repeats of rows, and scale others to Kish's effective sample size."""
    if (weights == np.round(weights)).all():
        return weights
    relative = weights / weights.max()
    return relative * relative.sum() / np.sum(relative**2)


def _remove_shocks(flat: Floats, n_shocks: int) -> Floats:
    """Subtract the leading principal components, restandardise, and return the scales left."""
    from scipy.sparse.linalg import svds

    if n_shocks >= min(flat.shape):
        raise ValueError(f"common_shocks must be below {min(flat.shape)}, got {n_shocks}")
    left = np.zeros(flat.shape[1])
    if not flat.any():
        return left
    start = np.random.default_rng(0).standard_normal(min(flat.shape))
    shocks = svds(flat, n_shocks, v0=start)[0]
    for part, x in _pieces(flat):
        rest = x.values - (shocks @ (shocks.T @ x.values)) * (x.values != 0)
        size = np.sqrt(_ratio(_dot(rest, rest), _dot(x.values, x.values)))
        left[part] = np.where(size > 1e-7, size, 0)
        flat[:, part] = rest * _ratio(np.ones_like(size), left[part])
    return left
