"""Decide how to filter series that persist over time, from their autocorrelations.

Filtering series with one common coefficient, x_t − ρ x_{t−1}, keeps their linear relations, while
a coefficient per series would break them. So series share a coefficient until that clearly leaves
some of them persistent, and only then split into groups.
"""

from __future__ import annotations

import numpy as np

from .._base.arguments import Floats, Ints

_STANDARD_ERRORS = 3.5
_LEFTOVER = 0.25  # The lag-1 autocorrelation that a shared filter may leave in a series.
_MOST_SPLITS = 3


def filter_coefficients(lag1: Floats, pairs: Floats, detrended: bool) -> Floats:
    """Return ρ per series, given its lag-1 autocorrelation over so many adjacent pairs."""
    rho = np.zeros_like(lag1)
    own = _unbiased(lag1, pairs, detrended)
    error = 1 / np.sqrt(np.maximum(pairs, 1))

    def assign(group: Ints, splits_left: int) -> None:
        values, errors = own[group], error[group]
        centre = float(np.median(values))
        strays = np.abs(values - centre) > np.maximum(_LEFTOVER, _STANDARD_ERRORS * errors)
        if splits_left and strays.mean() > 0.02:
            cut = _best_cut(values)
            assign(group[values <= cut], splits_left - 1)
            assign(group[values > cut], splits_left - 1)
        # Related series err together, so the median is given little more credit than one series.
        elif abs(centre) > _STANDARD_ERRORS * np.median(errors) / min(len(group) ** 0.125, 1.5):
            rho[group] = centre

    judged = np.flatnonzero(pairs >= 8)
    if len(judged):
        assign(judged, _MOST_SPLITS)
    return rho


def inflation(lag1: Floats, lag2: Floats, rho: Floats, pairs: Floats) -> Floats:
    """Return by how much the persistence that ρ leaves inflates the variance of a correlation.

    That is Bartlett's 1 + 2 Σ r_l² for two such series. Leftover autocorrelation fades like the
    series' own where it is positive, and stops after one lag where the filter overshot.
    """
    pairs = np.maximum(pairs, 1)
    variance = np.maximum(1 + rho**2 - 2 * rho * lag1, 1e-12)
    left = np.clip(((1 + rho**2) * lag1 - rho * (1 + lag2)) / variance, -1, 1)
    excess = np.maximum(left**2 - 4 / pairs, 0)
    fading = np.where(left * lag1 > 0, np.minimum(lag1**2, 0.9), 0)
    return np.where(left**2 * pairs > 9, 1 + 2 * excess / (1 - fading), 1)


def _unbiased(lag1: Floats, pairs: Floats, detrended: bool) -> Floats:
    bias = (2 + 4 * lag1 if detrended else 1 + 3 * lag1) / np.maximum(pairs, 1)
    return np.clip(lag1 + bias, -1, 1)


def _best_cut(values: Floats) -> float:
    """Return the threshold that leaves the least variance within the two sides."""
    ordered = np.sort(values)
    sizes = np.arange(1, len(ordered))
    below = np.cumsum(ordered - ordered.mean())[:-1]
    return ordered[np.argmax(below**2 / (sizes * sizes[::-1]))]
