"""A panel's series while they are being prepared, and the form of one step."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.labels import abridged
from .._base.value import Value
from .._data.panel import Panel, refuse_cells
from .._data.setting import Setting

_PIECE = 2**16  # Cells handled at once, which keeps the temporary arrays in cache.
_RUNS, _RUN = 16, 1024  # In an excerpt, and the observations in each.


@dataclass(eq=False)
class Series:
    """One row of numbers per series, in time order. Series j k + a is player j's action a."""

    values: Floats  # (n k, T), and 0 in the gaps.
    seen: Mask  # (n k, T), and False in the gaps.
    setting: Setting
    weight: Floats  # (T,): the setting's, times any that the steps have added.
    volatility: Floats | float = 1.0  # (T,): the variance of a row's cells, as far as it is known.

    # If it is kept, each cell is `taken` + `unit` × its value, in the units of the game.
    taken: Floats | None = None  # (n k, T)
    unit: Floats | float = 1.0  # (n k, 1)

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
        used = np.flatnonzero(self.setting.weight)
        if len(used) <= 4 * _RUNS * _RUN:
            return self
        starts = np.linspace(0, len(used) - _RUN, _RUNS).astype(int)
        return self.of_rows(used[(starts[:, None] + np.arange(_RUN)).ravel()])

    def _of_cells(self, values: Floats, seen: Mask) -> Series:
        return Series(values, seen, self.setting, self.weight, self.volatility)

    def note_taken(self, part: slice, amount: Floats) -> None:
        if self.taken is not None:
            self.taken[part] += amount * np.broadcast_to(self.unit, (len(self.taken), 1))[part]

    def earlier(self, stride: Ints) -> Series:
        """Return each cell's predecessor: the last observed one, at most 1.5 strides before it."""
        clock = self.setting.clock
        values, seen = np.zeros_like(self.values), np.zeros_like(self.seen)
        if (stride == 1).all():
            values[:, 1:], seen[:, 1:] = (
                self.values[:, :-1],
                self.seen[:, :-1] & (np.diff(clock) == 1),
            )
        else:
            last = np.maximum.accumulate(np.where(self.seen, np.arange(len(clock)), -1), axis=1)[
                :, :-1
            ]
            values[:, 1:] = np.take_along_axis(self.values, last, axis=1)
            seen[:, 1:] = (last >= 0) & (clock[1:] - clock[last] <= 1.5 * stride[:, None])
            seen &= self.seen | (stride == 1)[:, None]
        shifted = self._of_cells(values, seen)
        shifted.clear_gaps()
        return shifted

    def strides(self) -> Ints:
        """Return the usual number of periods between each series' observations."""
        stride, clock = np.ones(len(self.values), dtype=int), self.setting.clock
        for index in () if self.seen.all() else np.flatnonzero(self.seen.mean(axis=1) < 0.7):
            if len(steps := np.diff(clock[self.seen[index]])):
                stride[index] = np.sort(steps)[(len(steps) - 1) // 2]
        return stride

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


class Step(Value, ABC):
    """A fitted change to the series, which can be applied to any rows and undone."""

    for_new_rows: ClassVar[bool] = True  # False if it only decides which cells to learn from.

    @abstractmethod
    def apply(self, series: Series) -> None:
        """Change the series in place."""

    def restore(self, series: Series, rng: np.random.Generator) -> None:
        """Change simulated series in place, into ones that this step would turn into the like.

        Steps that only blank cells or weigh rows leave them as they are.
        """

    @abstractmethod
    def describe(self, panel: Panel) -> list[str]:
        """Say in plain words what was found in the fitted panel, and what was done about it."""


Remover: TypeAlias = Callable[[slice, Series], Floats]


class Removal(Step):
    """A step that subtracts something from each series."""

    @abstractmethod
    def remover(self, series: Series) -> Remover:
        """Return a function that gives what to subtract from a piece; NaN where it is unknown."""

    def guess(self, part: slice, piece: Series, removed: Floats) -> Floats:
        """Return what to subtract, with the best that can be said where it is unknown."""
        return removed

    def apply(self, series: Series) -> None:
        remover = self.remover(series)
        for part, piece in series.pieces():
            removed = remover(part, piece)
            if series.taken is not None:
                series.note_taken(part, self.guess(part, piece, removed))
            piece.values -= removed
            if np.isnan(removed).any():
                piece.seen &= ~np.isnan(piece.values)
            piece.clear_gaps()

    def restore(self, series: Series, rng: np.random.Generator) -> None:
        remover = self.remover(series)
        for part, piece in series.pieces():
            piece.values += remover(part, piece)


def owners(panel: Panel, series: Ints | Mask) -> str:
    """Name the players to whom some series belong."""
    places = np.unique(np.arange(panel.values[0].size)[series] // len(panel.actions))
    return abridged([panel.players[place] for place in places.tolist()], 4)


def spread_over(order: Floats, most: int) -> Ints:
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


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, with 0 where the bottom is not positive."""
    if (bottom > 0).all():
        return top / bottom
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)
