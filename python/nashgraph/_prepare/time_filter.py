"""Remove persistence from series that have it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .._base.arguments import Floats, Ints
from .._data.panel import Panel
from . import persistence
from .series import Removal, Remover, Series, dot, owners, ratio, spread_over

_LONGEST = 12  # Lags in a filter,
_ROWS_PER_LAG = 20  # of which each needs this many observations.
_MOST_CELLS = 2**16  # That the choice of a filter's order reads.
_WORTHWHILE = 0.03  # The share of variance that lags past the first must remove.
_AFFORDABLE = 0.25  # The share of cells that those lags may turn into gaps.


@dataclass(frozen=True, eq=False)
class TimeFilter(Removal):
    """x_t − Σ_l φ_l x_{t−l}. A cell without the predecessors that it needs becomes a gap.

    A series observed every few periods is filtered from one observation to the next.
    """

    coefficients: Floats  # (series, lags)
    strides: Ints

    @classmethod
    def fit(cls, series: Series, detrended: bool) -> TimeFilter | None:
        share = len((excerpt := series.excerpt()).weight) / len(series.weight)
        runs, series = max(round(share * len(series.setting.starts)), 1), excerpt
        strides = series.strides()
        lag1, pairs = np.zeros((2, len(series.values)))
        for part, piece in series.pieces():
            lag1[part, None], pairs[part] = autocorrelations(piece, strides[part], 1)
        coefficients = np.zeros((len(lag1), _LONGEST))
        for members, rho in persistence.filter_groups(lag1, pairs, runs, detrended):
            most = max(_MOST_CELLS // len(series.weight), 4)
            chosen = members[spread_over(lag1[members], most)]
            longer = _autoregression(series.take(chosen), strides[chosen])
            own = [rho] if longer is None else longer
            coefficients[members, : len(own)] = own
        order = np.flatnonzero(coefficients.any(axis=0))
        return cls(coefficients[:, : order[-1] + 1], strides) if len(order) else None

    def remover(self, series: Series) -> Remover:
        def removed(part: slice, piece: Series) -> Floats:
            total = np.zeros_like(piece.values)
            for phi in self.coefficients[part].T:
                piece = piece.earlier(self.strides[part])
                total += phi[:, None] * piece.values
                total[~piece.seen & (phi != 0)[:, None]] = np.nan
            return total

        return removed

    def guess(self, part: slice, piece: Series, removed: Floats) -> Floats:
        """Without its predecessors, a cell's forecast fades from the last one that was observed."""
        setting, places = piece.setting, np.arange(len(piece.weight))
        last = np.roll(np.maximum.accumulate(np.where(piece.seen, places, -1), axis=1), 1, axis=1)
        known = (last >= 0) & (last < places) & (setting.group[last] == setting.group)
        age = np.ceil((setting.time - setting.time[last]) / self.strides[part, None]).clip(1)
        fading = self.coefficients[part].sum(axis=1, keepdims=True).clip(-1, 1) ** age
        forecast = known * fading * np.take_along_axis(piece.values, last, axis=1)
        return np.where(np.isnan(removed), forecast, removed)

    def restore(self, series: Series, rng: np.random.Generator) -> None:
        from scipy.signal import lfilter

        filters = np.column_stack([self.strides, self.coefficients])
        kinds, which = np.unique(filters, axis=0, return_inverse=True)
        for index, (stride, *phi) in enumerate(kinds):
            feedback = np.zeros(int(stride) * len(phi) + 1)
            feedback[:: int(stride)] = np.append(1, np.negative(phi))
            own = which.ravel() == index
            for run in np.split(series.values, series.setting.starts[1:], axis=1):
                run[own] = lfilter([1], feedback, run[own])

    def describe(self, panel: Panel) -> list[str]:
        filters, which = np.unique(self.coefficients, axis=0, return_inverse=True)
        lines = []
        for index, phi in enumerate(filters):
            order = np.count_nonzero(phi)
            whose = (
                ""
                if len(filters) == 1
                else f", in the players {owners(panel, which.ravel() == index)}"
            )
            if order == 1:
                lines.append(f"time filter x[t] - rho x[t-1] with rho = {phi[0]:.2f}{whose}")
            elif order:
                lines.append(f"time filter x[t] less an autoregression on {order} lags{whose}")
        if (sparse := self.strides > 1).any() and not sparse.all():
            lines.append(
                f"filtered the players {owners(panel, sparse)} at their own lower frequency"
            )
        return lines


def autocorrelations(piece: Series, strides: Ints, lags: int) -> tuple[Floats, Floats]:
    """Return the correlations about 0 at each lag, and the pairs of cells behind the last."""
    found, count = np.zeros((len(strides), lags)), len(piece.weight)
    unbroken = piece.setting.unbroken and piece.seen.all()
    earlier, squares = piece, dot(piece.values, piece.values)
    for lag in range(1, lags + 1):
        if unbroken:
            now, before, pairs = piece.values[:, lag:], piece.values[:, :-lag], max(count - lag, 0)
            ends = piece.values[:, :lag], piece.values[:, -lag:]
            sizes = [np.maximum(squares - dot(end, end), 0) for end in ends]
        else:
            earlier = earlier.earlier(strides)
            both = piece.seen & earlier.seen
            now, before, pairs = piece.values * both, earlier.values * both, both.sum(axis=1)
            sizes = [dot(now, now), dot(before, before)]
        size = np.sqrt(sizes[0]) * np.sqrt(sizes[1])
        found[:, lag - 1] = ratio(dot(now, before), size)
    return found.clip(-1, 1), np.where(size > 0, pairs, 0)


def _autoregression(sample: Series, strides: Ints) -> Floats | None:
    """Return one filter for all of these series, if they need more than a single lag.

    This is Burg's recursion, with each series weighted by the inverse of its current variance, and
    the order chosen by BIC as if a few of the series were independent.
    """
    count = np.median(sample.seen.sum(axis=1))
    forward, backward, phi = sample, sample, np.zeros(0)
    filters, scores, left = [], [], [0.0]
    for order in range(1, min(_LONGEST, int(count // _ROWS_PER_LAG)) + 1):
        before = backward.earlier(strides)
        both = forward.seen & before.seen
        if order > 1 and both.sum() < (1 - _AFFORDABLE) * sample.seen.sum():
            break
        ahead, behind = forward.values * both, before.values * both
        own = ratio(2 * dot(ahead, behind), dot(ahead, ahead) + dot(behind, behind))
        reflection = float(np.median(own))
        forward = replace(sample, values=ahead - reflection * behind, seen=both)
        backward = replace(sample, values=behind - reflection * ahead, seen=both)
        phi = np.append(phi - reflection * phi[::-1], reflection)
        left.append(left[-1] + np.log(max(1 - reflection**2, 1e-12)))
        filters.append(phi)
        scores.append(count * min(len(strides), 2) * left[-1] + order * np.log(count))
        if left[-1] < np.log(1e-12):  # What is left is round-off.
            break
    best = int(np.argmin(scores)) if scores else 0
    return filters[best] if best and left[best + 1] < left[1] + np.log(1 - _WORTHWHILE) else None
