"""A panel as one row of numbers per series, with its gaps marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints, Mask
from .panel import Panel, refuse_cells
from .setting import Setting

_PIECE = 2**16  # Cells handled at once, which keeps the temporary arrays in cache.
_RUNS, _RUN = 16, 1024  # In an excerpt, and the observations in each.


@dataclass(eq=False)
class Series:
    """One row of numbers per series, in time order. Series j k + a is player j's action a."""

    values: Floats  # (n k, T), and 0 in the gaps.
    seen: Mask  # (n k, T), and False in the gaps.
    setting: Setting
    weight: Floats  # (T,): the setting's, or less for wild and volatile rows.
    volatility: Floats | float = 1.0  # (T,): the variance of a row's cells, as far as it is known.

    @classmethod
    def of(cls, panel: Panel, setting: Setting | None = None) -> Series:
        """Copy a panel. Observations without weight become gaps."""
        count = len(panel)
        setting = setting or Setting.plain(panel)
        values = np.empty((*panel.shape[1:], count))
        step = max(_PIECE // 4 // values[..., 0].size, 64)
        for start in range(0, count, step):
            values[..., start : start + step] = np.moveaxis(
                panel.values[start : start + step], 0, 2
            )
        values = values.reshape(-1, count)
        seen = np.isfinite(values)
        if not seen.all():
            refuse_cells(panel, "infinity", np.isinf(panel.values))
        if not setting.weight.all():
            seen[:, setting.weight == 0] = False
        series = cls(values, seen, setting, setting.weight)
        series.clear_gaps()
        return series

    def pieces(self) -> Iterator[tuple[slice, Series]]:
        """Yield views of a few series at a time, and where they stand."""
        height = max(_PIECE // len(self.weight), 1)
        for start in range(0, len(self.values), height):
            part = slice(start, start + height)
            yield part, self._of_cells(self.values[part], self.seen[part])

    def take(self, chosen: Ints | Mask) -> Series:
        """Copy some of the series."""
        return self._of_cells(self.values[chosen], self.seen[chosen])

    def of_rows(self, kept: Ints) -> Series:
        """Copy some of the observations."""
        volatility = np.broadcast_to(self.volatility, self.weight.shape)[kept]
        cells = self.values.take(kept, axis=1), self.seen.take(kept, axis=1)
        return Series(*cells, self.setting.of_rows(kept), self.weight[kept], volatility)

    def excerpt(self) -> Series:
        """Return a few runs of a very long panel, which show what to do with all of it."""
        kept = excerpt_of(self.setting)
        return self if kept is None else self.of_rows(kept)

    def _of_cells(self, values: Floats, seen: Mask) -> Series:
        return Series(values, seen, self.setting, self.weight, self.volatility)

    @classmethod
    def of_cells(cls, cells: Floats, setting: Setting) -> Series:
        """Take over an array with NaN in its gaps."""
        series = cls(cells, ~np.isnan(cells), setting, setting.weight)
        series.clear_gaps()
        return series

    def into_cells(self) -> Floats:
        """Give up the values, with NaN in the gaps."""
        if not self.seen.all():
            np.copyto(self.values, np.nan, where=~self.seen)
        return self.values

    def earlier(self, stride: Ints, delay: int = 1) -> Series:
        """Return what each series was so many of its own strides before."""
        clock = self.setting.clock
        if (stride == 1).all():
            before = np.searchsorted(clock, clock - delay)
            values, seen = self.values.take(before, axis=1), self.seen.take(before, axis=1)
            seen &= clock[before] == clock - delay
        elif delay > 1:
            return self.earlier(stride, delay - 1).earlier(stride)
        else:
            last = last_seen(self.seen)
            values = np.take_along_axis(self.values, last, axis=1)
            seen = (last >= 0) & (2 * (clock - clock[last]) <= 3 * stride[:, None])
            seen &= self.seen | (stride == 1)[:, None]
        shifted = self._of_cells(values, seen)
        shifted.clear_gaps()
        return shifted

    def strides(self) -> Ints:
        return strides(self.seen, self.setting.clock)

    def clear_gaps(self) -> None:
        if not self.seen.all():
            np.copyto(self.values, 0, where=~self.seen)

    def centred(self, centres: Floats) -> Floats:
        """Return the values less a number per series, with 0 in the gaps."""
        cells = self.values - centres[:, None]
        return cells if self.seen.all() else np.multiply(cells, self.seen, out=cells)

    def total(self, per_row: Floats) -> Floats:
        """Sum a number per observation over each series' observed cells."""
        if self.seen.all():
            return np.full(len(self.values), per_row.sum())
        return weighted_sum(self.seen, per_row)

    def effective_rows(self) -> Floats:
        """Return Kish's effective number of observations of each series."""
        sway = self.weight * self.volatility  # Weights that even out volatility cost nothing.
        return ratio(self.total(sway) ** 2, self.total(sway**2))

    def mean(self, cells: Floats) -> Floats:
        """Average, with the weights, numbers that are 0 in the gaps."""
        return ratio(weighted_sum(cells, self.weight), self.total(self.weight))

    def moments(self) -> tuple[Floats, Floats]:
        """Return each series' mean and variance, with the weights."""
        values, weight = self.values, self.weight
        even = (weight == weight[0]).all()
        squares = (
            weight[0] * dot(values, values)
            if even
            else np.einsum("ct,ct,t->c", values, values, weight)
        )
        mean = self.mean(values)
        variance = ratio(squares, self.total(weight)) - mean**2
        # Only a mean beyond the spread costs digits, and needs a centred copy.
        for part, piece in self.pieces() if (mean**2 > variance).any() else ():
            variance[part] = piece.mean(np.square(piece.centred(mean[part])))
        return mean, variance

    def extremes(self) -> tuple[Floats, Floats]:
        """Return each series' least and greatest values, among which a gap counts as 0."""
        return self.values.min(axis=1), self.values.max(axis=1)


def excerpt_of(setting: Setting) -> Ints | None:
    """Return the observations in a few runs of a very long panel, or None for any other."""
    used = np.flatnonzero(setting.weight)
    if len(used) <= 4 * _RUNS * _RUN:
        return None
    starts = np.linspace(0, len(used) - _RUN, _RUNS).astype(int)
    return used[(starts[:, None] + np.arange(_RUN)).ravel()]


def last_seen(seen: Mask) -> Ints:
    """Return the place of the last marked cell before each cell of a row, or −1."""
    last = np.maximum.accumulate(np.where(seen, np.arange(seen.shape[-1]), -1), axis=-1)
    last = np.roll(last, 1, axis=-1)
    last[..., 0] = -1
    return last


def strides(seen: Mask, time: Ints) -> Ints:
    """Return the median number of periods between each series' observations."""
    stride = np.ones(len(seen), dtype=int)
    # Over half of the steps are 1 in a series with two thirds of its cells.
    for index in () if seen.all() else np.flatnonzero(3 * seen.sum(axis=1) <= 2 * len(time)):
        if len(steps := np.diff(time[seen[index]])):
            stride[index] = np.sort(steps)[(len(steps) - 1) // 2]
    return stride


def spread_over(order: Floats | Ints, most: int) -> Ints:
    """Choose at most so many items, evenly by rank, so that their own order does not matter."""
    ranked = np.argsort(order, kind="stable")
    return np.sort(
        ranked[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)]
    )


# These avoid BLAS's products with a vector, whose sums depend on its thread count.
def weighted_sum(cells: Any, per_row: Floats) -> Floats:
    return np.einsum("ct,t->c", cells, per_row)


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ct,ct->c", first, second)


def ratio(top: NDArray[Any], bottom: NDArray[Any]) -> Floats:
    """Divide, with 0 where the bottom is not positive."""
    if (bottom > 0).all():
        return top / bottom
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)
