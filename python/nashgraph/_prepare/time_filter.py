"""Remove persistence from series that have it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats, Mask
from . import persistence
from .series import Removal, Series, dot, ratio


@dataclass(frozen=True, eq=False)
class TimeFilter(Removal):
    """x_t − ρ x_{t−1}. A cell of a filtered series with no observed predecessor becomes a gap."""

    rho: Floats
    inflation: Floats  # Of the variance of a correlation, by the persistence that is left.

    @classmethod
    def fit(cls, series: Series, detrended: bool) -> TimeFilter:
        lag1, lag2, pairs = np.zeros((3, len(series.values)))
        for part, piece in series.pieces():
            lag1[part], pairs[part] = _autocorrelation(piece, 1)
            lag2[part], _ = _autocorrelation(piece, 2)
        rho = persistence.filter_coefficients(lag1, pairs, detrended)
        return cls(rho, persistence.inflation(lag1, lag2, rho, pairs))

    def apply(self, series: Series) -> None:
        if self.rho.any():
            super().apply(series)

    def removed(self, part: slice, piece: Series) -> Floats:
        earlier = np.full_like(piece.values, np.nan)
        np.copyto(earlier[:, 1:], piece.values[:, :-1], where=_has_predecessor(piece, 1))
        return np.where(self.rho[part, None] == 0, 0, self.rho[part, None] * earlier)

    def describe(self) -> str:
        if not self.rho.any():
            return "no time filter"
        rhos = ", ".join(f"{rho:.2f}" for rho in np.unique(self.rho))
        return f"time filter x[t] - rho x[t-1] with rho = {rhos}"


def _has_predecessor(piece: Series, lag: int) -> Mask:
    return piece.seen[:, :-lag] & (piece.time[lag:] - piece.time[:-lag] == lag)


def _autocorrelation(piece: Series, lag: int) -> tuple[Floats, Floats]:
    """Return the correlation over observed pairs `lag` apart, and how many there are."""
    now, before = piece.values[:, lag:], piece.values[:, :-lag]
    both = _has_predecessor(piece, lag) & piece.seen[:, lag:]
    if not both.all():
        now, before = now * both, before * both
    size = np.sqrt(dot(now, now)) * np.sqrt(dot(before, before))
    return ratio(dot(now, before), size), np.where(size > 0, np.count_nonzero(both, axis=1), 0)
