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
_UNIT_ROOT = 3  # T (1 − ρ), below which a panel cannot tell its series from random walks.


def filter_groups(
    lag1: Floats, pairs: Floats, runs: int, detrended: bool
) -> list[tuple[Ints, float]]:
    """Return groups of series and their ρ, from lag-1 autocorrelations over so many pairs.

    `runs` is the number of means that were removed from each series, which biases those.
    """
    groups: list[tuple[Ints, float]] = []
    own = _unbiased(lag1, pairs, runs, detrended)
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
        else:
            bound = _STANDARD_ERRORS * np.median(errors) / min(len(group) ** 0.125, 1.5)
            # A root just short of 1 would pull forecasts towards a level that a walk does not have.
            walks = (1 - centre) * np.median(pairs[group]) < _UNIT_ROOT
            groups.append((group, 0.0 if abs(centre) <= bound else 1.0 if walks else centre))

    judged = np.flatnonzero(pairs >= 8)
    if len(judged):
        assign(judged, _MOST_SPLITS)
    return groups


def inflation(autocorrelations: Floats, pairs: Floats) -> Floats:
    """Return by how much persistence inflates the variance of a correlation of two such series.

    That is Bartlett's 1 + 2 Σ r_l², over the lags given, if they are significant together.
    """
    lags = autocorrelations.shape[1]
    chance = 1 / np.maximum(pairs, 1)
    squares = np.sum(autocorrelations**2, axis=1)
    significant = squares > chance * (lags + _STANDARD_ERRORS * np.sqrt(2 * lags))
    return np.where(significant, 1 + 2 * (squares - lags * chance), 1)


def _unbiased(lag1: Floats, pairs: Floats, runs: int, detrended: bool) -> Floats:
    bias = (runs + detrended) * (1 + lag1) + 2 * lag1
    return np.clip(lag1 + bias / np.maximum(pairs, 1), -1, 1)


def _best_cut(values: Floats) -> float:
    """Return the threshold that leaves the least variance within the two sides."""
    ordered = np.sort(values)
    sizes = np.arange(1, len(ordered))
    below = np.cumsum(ordered - ordered.mean())[:-1]
    return ordered[np.argmax(below**2 / (sizes * sizes[::-1]))]
