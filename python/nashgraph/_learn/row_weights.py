"""Weigh down the rows that would otherwise speak for the whole panel.

Multiplying a whole row by a number keeps every linear relation in it, which changing single cells
would not. So cells are blanked only when so many rows hold a wild one that weights cannot help.
"""

from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.series import Series, dot, ratio, spread_over
from .criterion import Criterion, bound

_NORMAL_MAD = 0.6745
_HEAVY = 4.5  # Up to this kurtosis, a standard deviation serves as well as a median, and is faster.


class RowWeights(NamedTuple):
    """What `weigh_rows` did."""

    volatile: bool  # Whether every row was weighed by its size.
    lightest: Ints  # The rows that lost most of their weight, in rising weight.
    blanked: int  # Cells.


def weigh_rows(series: Series, wanders: Mask) -> RowWeights | None:
    """Weigh each row by its precision, and so that no cell counts for more than a wild one.

    In a series that `wanders`, a wild surprise that the next does not undo is a move, and is kept.
    """
    used = series.seen.any(axis=0)
    if used.sum() < 2 * settings.FEW:
        return None
    centre, scale = _robust_scales(series.excerpt())
    largest = max(settings.WILD**2, settings.WILD_SHARE * used.sum())
    sizes, before = _Sizes.of(series, centre, scale), np.count_nonzero(series.seen)
    if np.mean(sizes.peak[used] > largest) > settings.MANY:
        for part, piece in series.pieces():
            far = piece.centred(centre[part]) / (3 * np.sqrt(largest) * scale[part, None])
            undone = (
                np.minimum(*(far * np.roll(far, step, axis=1) for step in (-1, 1)))
                < -1 / 4 * far**2
            )
            piece.seen &= (np.abs(far) <= 1) | (wanders[part, None] & ~undone)
            piece.clear_gaps()
        sizes = _Sizes.of(series, centre, scale)
    precisions = sizes.precisions(_overlap(series.excerpt(), centre, scale))
    weights = np.minimum(precisions, largest / np.maximum(sizes.peak, 1e-9))
    blanked = int(before - np.count_nonzero(series.seen))
    if (weights == 1).all() and not blanked:
        return None
    series.weight, series.volatility = series.weight * weights, 1 / precisions
    light = np.flatnonzero(used & (weights < np.median(weights[used]) / 3))
    return RowWeights(
        bool(np.ptp(precisions)), light[np.argsort(weights[light], kind="stable")], blanked
    )


class _Sizes(NamedTuple):
    """Of each row's standardised cells."""

    cells: Floats  # How many there are.
    mean: Floats  # Of their squares,
    peak: Floats  # and the largest of those.
    own: float  # The sum over series of the sum of the squared deviations of their squares.

    @classmethod
    def of(cls, series: Series, centre: Floats, scale: Floats) -> _Sizes:
        (count, total, peak), own = np.zeros((3, len(series.weight))), 0.0
        for part, piece in series.pieces():
            squares = np.square(piece.centred(centre[part]) / scale[part, None])
            seen = piece.seen & np.isfinite(scale[part, None])
            count += len(seen) if seen.all() else seen.sum(axis=0)
            total += squares.sum(axis=0)
            np.maximum(peak, squares.max(axis=0), out=peak)
            own += np.sum(dot(squares, squares) - ratio(squares.sum(axis=1) ** 2, seen.sum(axis=1)))
        return cls(count, ratio(total, count), peak, own)

    def precisions(self, overlap: float) -> Floats:
        """Return (ν + m) / (ν + m v) for each row of m independent cells with mean square v, which
        is its expected precision if volatility varies as in Student's distribution.

        They are all 1 unless sizes vary beyond what the series' own tails explain, and `overlap`:
        the mean squared correlation of two series.
        """
        sizes, cells = (
            self.mean[self.mean > 0],
            np.mean(self.cells[self.mean > 0] if self.mean.any() else 0),
        )
        if len(sizes) < 2 * settings.FEW or cells < 3:
            return np.ones(len(self.mean))
        shared, own = (
            overlap * (1 - 1 / cells),
            self.own / (len(sizes) * (cells * sizes.mean()) ** 2),
        )
        excess = sizes.var() / sizes.mean() ** 2 - own - 2 * shared
        # Linked series share their tails, which can add half as much again as their own.
        tails = 3 / 2 * max(own - 2 / cells, 0)
        # A chi-squared variable has a kurtosis of 15 at the most.
        error = 2 * (shared + 1 / cells) * np.sqrt((15 - 1) / len(sizes))
        if excess < settings.SLIGHT + tails + np.sqrt(bound(1)) * error:
            return np.ones(len(self.mean))
        degrees, breadth = 4 + 2 / excess, self.cells / (1 + shared * cells)
        return (degrees + breadth) / (degrees + breadth * self.mean / np.median(sizes))


def _overlap(series: Series, centre: Floats, scale: Floats) -> float:
    """Return the mean squared correlation of two series, from a sample of them."""
    live = np.flatnonzero(np.isfinite(scale))
    if len(live) < 2:
        return 0
    peaks = np.abs(np.array(series.extremes()) - centre).max(axis=0) / scale
    chosen = live[spread_over(peaks[live], settings.SAMPLED_SERIES)]
    rows = series.take(chosen).centred(centre[chosen]) / scale[chosen, None]
    squares = Criterion.of(rows.clip(-(far := np.sqrt(bound(1))), far)).squares
    return max((squares * len(chosen) - 1) / (len(chosen) - 1) - 1 / rows.shape[1], 0)


def _robust_scales(series: Series) -> tuple[Floats, Floats]:
    """Return each series' centre and scale, which is infinite where no cell can be called wild."""
    centre, scale = np.zeros((2, len(series.values)))
    for part, piece in series.pieces():
        count = piece.seen.sum(axis=1)
        centre[part] = ratio(piece.values.sum(axis=1), count)
        squares = np.square(piece.centred(centre[part]))
        variance = ratio(squares.sum(axis=1), count)
        scale[part] = np.sqrt(variance)
        relative = ratio(squares, variance[:, None])
        heavy = np.flatnonzero(dot(relative, relative) > _HEAVY * count)
        if len(heavy) == 0:
            continue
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
