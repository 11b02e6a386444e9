"""Weigh down the rows that would otherwise speak for the whole panel.

Multiplying a whole row by a number keeps every linear relation in it, which changing single cells
would not. So cells are blanked only when so many rows hold a wild one that weights cannot help.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints
from .._data.series import Series, dot, ratio, weighted_sum

_NORMAL_MAD = 0.6745
_HEAVY = 4.5  # The kurtosis from which a series is scaled by its median deviation.
_LARGEST = 6  # Standard deviations: no cell of normal data is larger.
_LARGEST_SHARE = 0.05  # Of a series' sum of squares, that a larger cell may carry all the same.
_GROSS = 3  # Times the largest: a cell that is blanked,
_MOST_ROWS = 0.25  # if more than this share of rows would be weighed down for one cell.
_SHARED = 0.1  # The excess variance of row sizes, from which it inflates chance correlations.
_MOST_PRODUCTS = 2**14
_LEAST_DEGREES = 4  # Of the Student distribution behind the weights; fewer add only noise.


@dataclass(frozen=True, eq=False)
class RowWeights:
    """Weights of (ν + m) / (ν + m v) for a row of m independent cells with mean square v.

    That is the row's expected precision if its volatility varies as in Student's distribution. No
    cell then counts for more than `largest`, and one past `gross` is blanked.
    """

    centre: Floats
    scale: Floats  # Per series; infinite where no cell can be called wild.
    largest: float
    gross: float
    typical: float  # The median of v.
    degrees: float  # ν, or infinity if volatility is constant.
    breadth: float  # m, per observed cell.
    lightest: Ints  # The fitted rows that lost most of their weight, in rising weight.
    blanked: int = 0

    @classmethod
    def fit(cls, series: Series) -> RowWeights | None:
        used = series.seen.any(axis=0)
        if used.sum() < 4 * _LARGEST:
            return None
        centre, scale = _robust_scales(excerpt := series.excerpt())
        largest = max(_LARGEST, np.sqrt(_LARGEST_SHARE * used.sum()))
        step = cls(centre, scale, largest, np.inf, 1, np.inf, 1, np.zeros(0, int))
        if excerpt is not series and not _Sizes(step, excerpt).volatility():
            # A volatile spell that the excerpt missed would leave cells beyond the normal range.
            reach = np.abs(np.array(series.extremes()) - centre) / scale
            if reach.max() < np.sqrt(2 * np.log(series.values.size)) + 1:
                return None
        sizes = _Sizes(step, series)
        if np.mean(sizes.peak[used] > largest**2) > _MOST_ROWS:
            step = replace(step, gross=_GROSS * largest)
            sizes = _Sizes(step, series)
        step = replace(step, blanked=sizes.blanked, **sizes.volatility())
        weights = step.weights(sizes)
        if (weights == 1).all() and not step.blanked:
            return None
        light = np.flatnonzero(used & (weights < np.median(weights[used]) / 3))
        return replace(step, lightest=light[np.argsort(weights[light], kind="stable")])

    def precisions(self, sizes: _Sizes) -> Floats:
        if np.isinf(self.degrees):
            return np.ones(len(sizes.peak))
        cells = self.breadth * sizes.count
        return (self.degrees + cells) / (self.degrees + cells * sizes.mean / self.typical)

    def weights(self, sizes: _Sizes) -> Floats:
        return np.minimum(self.precisions(sizes), self.largest**2 / np.maximum(sizes.peak, 1e-9))

    def apply(self, series: Series) -> None:
        sizes = _Sizes(self, series)
        series.weight, series.volatility = (
            series.weight * self.weights(sizes),
            1 / self.precisions(sizes),
        )
        for part, piece in series.pieces() if self.blanked else ():
            piece.seen &= (
                np.abs(piece.values - self.centre[part, None])
                <= self.gross * self.scale[part, None]
            )
            piece.clear_gaps()


class _Sizes:
    """Sums over each row's standardised cells."""

    def __init__(self, step: RowWeights, series: Series) -> None:
        rows = len(series.weight)
        self.count, squares, self.peak = np.zeros((3, rows))
        shifts = np.unique(np.linspace(0.15, 0.5, 3) * rows // 1 + 1).astype(int) % rows
        # Products of distant rows are needed only on average.
        self.products = np.zeros((len(shifts), min(rows, _MOST_PRODUCTS)))
        first = np.arange(self.products.shape[1])
        self.partners = (first - shifts[:, None]) % rows
        self.own_variance, self.blanked = 0.0, 0
        for part, piece in series.pieces():
            seen = piece.seen & np.isfinite(step.scale[part, None])
            z = np.empty(seen.shape, np.float32)
            np.multiply(
                piece.centred(step.centre[part]),
                1 / step.scale[part, None],
                out=z,
                casting="same_kind",
            )
            if np.isfinite(step.gross):
                self.blanked += int(np.sum(seen & (np.abs(z) > step.gross)))
                seen &= np.abs(z) <= step.gross
                z *= seen
            square, whole = z * z, seen.all()
            self.count += len(seen) if whole else seen.sum(axis=0)
            np.maximum(self.peak, square.max(axis=0), out=self.peak)
            np.minimum(square, 1e4 * step.largest**2, out=square)
            squares += square.sum(axis=0)
            cells = rows if whole else np.maximum(seen.sum(axis=1), 1)
            fourth = np.einsum("ct,ct->c", square, square) - square.sum(axis=1) ** 2 / cells
            self.own_variance += float(fourth.sum())
            for products, others in zip(self.products, self.partners, strict=True):
                products += np.einsum("ct,ct->t", z[:, : len(others)], z.take(others, axis=1))
        self.mean = ratio(squares, self.count)

    def volatility(self) -> dict[str, Any]:
        """Estimate how much row sizes vary beyond what correlation and each series' tails explain.

        The mean squared correlation among the series is that between the cells of distant rows.
        """
        used = self.mean > 0
        if used.sum() < 4 * _LARGEST or self.count.max() < 3:
            return {}
        norms = np.sqrt(self.mean * self.count)
        scales = norms[: self.products.shape[1]] * norms[self.partners]
        cells = self.count[used].mean()
        overlap = (
            max(float(np.mean(ratio(self.products, scales)[scales > 0] ** 2)), 1 / cells)
            if scales.any()
            else 1
        )
        sizes = self.mean[used]
        own = self.own_variance / (used.sum() * cells**2)
        excess = (sizes.var() - own) / sizes.mean() ** 2 - 2 * (overlap - 1 / cells)
        # Linked series share their tails, which can add about as much again.
        tails = max(own / sizes.mean() ** 2 - 2 / cells, 0)
        if excess < _SHARED + 1.5 * tails + 8 * overlap * np.sqrt((4 + 24 * overlap) / used.sum()):
            return {}
        degrees = _LEAST_DEGREES + 2 / excess
        return {
            "typical": float(np.median(sizes)),
            "degrees": degrees,
            "breadth": 1 / (overlap * cells),
        }


def _robust_scales(series: Series) -> tuple[Floats, Floats]:
    centre, scale = np.zeros((2, len(series.values)))
    ones = np.ones(len(series.weight))
    for part, piece in series.pieces():
        count = piece.total(ones)
        centre[part] = ratio(piece.values.sum(axis=1), count)
        squares = np.square(piece.centred(centre[part]))
        variance = ratio(weighted_sum(squares, ones), count)
        scale[part] = np.sqrt(variance)
        relative = ratio(squares, variance[:, None])
        heavy = np.flatnonzero(dot(relative, relative) > _HEAVY * count)
        cells, places = np.where(piece.seen[heavy], piece.values[heavy], np.nan), part.start + heavy
        [centre[places]] = _quantiles(cells, 0.5)
        spread, wide = _quantiles(np.abs(cells - centre[places, None]), 0.5, 0.9)
        # In a series that is nearly always the same, the exceptions are all that there is.
        sparse = (wide <= 1e-3 * scale[places]) | (spread < wide / 20)
        scale[places] = np.where(sparse, 0, spread / _NORMAL_MAD)
    return centre, np.where(scale > 0, scale, np.inf)


def _quantiles(cells: Floats, *shares: float) -> Floats:
    """Return those of each row, passing over NaN. NumPy's own take the rows one at a time."""
    places = np.outer(shares, np.sum(~np.isnan(cells), axis=1) - 1)
    ordered, rows = np.sort(cells), np.arange(len(cells))
    below, above = (ordered[rows, near(places).astype(int)] for near in (np.floor, np.ceil))
    return below + (above - below) * (places % 1)
