"""A panel's series while they are being prepared, and the form of one step."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.value import Value
from .._data.panel import Panel, refuse_cells

_PIECE = 2**16  # Cells handled at once, which keeps the temporary arrays in cache.


@dataclass(eq=False)
class Series:
    """One row of numbers per series, in time order. Series j k + a is player j's action a."""

    values: Floats  # (n k, T), and 0 in the gaps.
    seen: Mask  # (n k, T), and False in the gaps.
    time: Ints  # (T,): each observation's period.
    weight: Floats  # (T,)

    @classmethod
    def of(cls, panel: Panel, weight: Floats | None = None) -> Series:
        """Copy a panel. Observations without weight become gaps."""
        count = len(panel)
        values = np.empty((*panel.shape[1:], count))
        step = max(_PIECE // values[..., 0].size, 32)
        for start in range(0, count, step):
            values[..., start : start + step] = panel.values[start : start + step].transpose(
                1, 2, 0
            )
        values = values.reshape(-1, count)
        seen = np.isfinite(values)
        if not seen.all():
            refuse_cells(panel, "infinity", np.isinf(panel.values))
        weight = np.ones(count) if weight is None else weight
        seen[:, weight == 0] = False
        time = np.arange(count) if panel.periods is None else panel.periods.astype(np.int64)
        series = cls(values, seen, time, weight)
        series.clear_gaps()
        return series

    def pieces(self) -> Iterator[tuple[slice, Series]]:
        """Yield views of a few series at a time, and where they stand."""
        height = max(_PIECE // len(self.time), 1)
        for start in range(0, len(self.values), height):
            part = slice(start, start + height)
            yield part, replace(self, values=self.values[part], seen=self.seen[part])

    def copy(self) -> Series:
        return replace(self, values=self.values.copy(), seen=self.seen.copy())

    def clear_gaps(self) -> None:
        if not self.seen.all():
            np.copyto(self.values, 0, where=~self.seen)

    def total(self, per_row: Floats) -> Floats:
        """Sum a number per observation over each series' observed cells."""
        if self.seen.all():
            return np.full(len(self.values), per_row.sum())
        return weighted_sum(self.seen, per_row)

    def mean(self, cells: Floats) -> Floats:
        """Average, with the weights, numbers that are 0 in the gaps."""
        return ratio(weighted_sum(cells, self.weight), self.total(self.weight))


class Step(Value, ABC):
    """A fitted change to the series, which can be applied to any rows and undone."""

    @abstractmethod
    def apply(self, series: Series) -> None:
        """Change the series in place."""

    @abstractmethod
    def undo(self, values: Floats, before: Series) -> Floats:
        """Return values on the scale of `before`, the rows as they were when this step met them."""

    @abstractmethod
    def describe(self) -> str:
        """Say what the step does, in a few plain words."""


class Removal(Step):
    """A step that subtracts something from each series."""

    @abstractmethod
    def removed(self, part: slice, piece: Series) -> Floats:
        """Return what to subtract from a few series, with NaN where that cannot be known."""

    def apply(self, series: Series) -> None:
        for part, piece in series.pieces():
            piece.values -= self.removed(part, piece)
            piece.seen &= ~np.isnan(piece.values)
            piece.clear_gaps()

    def undo(self, values: Floats, before: Series) -> Floats:
        return np.vstack(
            [values[part] + self.removed(part, piece) for part, piece in before.pieces()]
        )


# These avoid BLAS, whose sums depend on its thread count.
def weighted_sum(cells: Any, per_row: Floats) -> Floats:
    return np.einsum("ct,t->c", cells, per_row)


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ct,ct->c", first, second)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, with 0 where the bottom is not positive."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)
