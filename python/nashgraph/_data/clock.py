"""What a model remembers of its rows, so that it can tell where other rows fall in time."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints
from .._base.value import Value
from .controls import Controls
from .periods import jumps, ticks
from .setting import Setting

_MOST_ROWS = 2**16  # The latest, that are remembered.
_CONTROL_ROWS = 32  # Of each group: more than any filter and delay reach back.
_PRINTED_SERIES = 64


@dataclass(frozen=True, eq=False)
class Clock(Value):
    """Periods count from the first fitted row. Rows with labels are placed by those, and rows
    without by being recognised as fitted ones, or as following them."""

    groups: tuple[Hashable, ...]
    ends: Ints  # The last period of each group.
    moments: Any  # Rising, or None if the labels told no time.
    periods: Ints  # Of the moments.
    prints: NDArray[np.uint64]  # Rising: the fingerprints of rows that no other row shares.
    printed: Ints  # (2, prints): their groups and periods.
    controls: Controls | None  # Of the latest rows,
    controlled: Ints  # whose groups and periods these are.

    @classmethod
    def of(cls, values: NDArray[Any], setting: Setting) -> Clock:
        ends = setting.time[np.append(setting.starts[1:], len(setting.time)) - 1]
        places = np.array([setting.group[-_MOST_ROWS:], setting.time[-_MOST_ROWS:]])
        moments, periods = None, np.zeros(0, int)
        if setting.moments is not None:
            moments, first = np.unique(setting.moments[-_MOST_ROWS:], return_index=True)
            periods = places[1, first]
        if len(periods) < 2 or (np.diff(periods) <= 0).any():
            moments, periods = None, periods[:0]

        cells = _printed_cells(values[-_MOST_ROWS:])
        prints, first, counts = np.unique(_prints(cells), return_index=True, return_counts=True)
        # Among few distinct values, or in a row that is mostly blank, a match could be chance.
        variety = np.log1p(np.count_nonzero(np.diff(np.sort(cells[:64], axis=0), axis=0), axis=0))
        lone = (counts == 1) & (
            variety.sum() > min(np.log(1e3 * len(cells) ** 2), 4 * cells.shape[1])
        )

        lone &= 2 * np.count_nonzero(cells[first], axis=1) > np.count_nonzero(cells, axis=1).max()

        controls, recent = setting.controls, np.zeros(0, int)
        if controls is not None:
            recent = np.flatnonzero(ends[setting.group] - setting.time < _CONTROL_ROWS)
            controls = controls._replace(values=controls.values[..., recent])
        controlled = np.array([setting.group[recent], setting.time[recent]])
        printed = places[:, first[lone]]
        return cls(
            setting.groups, ends, moments, periods, prints[lone], printed, controls, controlled
        )

    def recognise(self, values: NDArray[Any]) -> Floats:
        """Return (2, T): the group and the period of each row that was fitted, and else NaN."""
        if len(self.prints) == 0:
            return np.full((2, len(values)), np.nan)
        prints = _prints(_printed_cells(values))
        found = np.searchsorted(self.prints, prints).clip(max=len(self.prints) - 1)
        return np.where(self.prints[found] == prints, self.printed[:, found], np.nan)

    def place(self, moments: Any) -> Floats | None:
        """Return the period of each moment, or None if they are not of the fitted kind."""
        if (
            self.moments is None
            or moments is None
            or (moments.dtype.kind == "M") != (self.moments.dtype.kind == "M")
        ):
            return None
        union, which = np.unique(np.concatenate([self.moments, moments]), return_inverse=True)
        marks = ticks(union)
        marks = (marks - marks[0]).astype(float)
        first, last = which[0], which[len(self.moments) - 1]
        fitted = marks[which[: len(self.moments)]]
        counts = jumps(np.diff(marks), float(np.median(np.diff(fitted) / np.diff(self.periods))))
        periods = np.round(np.interp(marks, fitted, self.periods))
        periods[last + 1 :] += np.cumsum(counts[last:])
        periods[:first] -= np.cumsum(counts[:first][::-1])[::-1]
        return periods[which[len(self.moments) :]]

    def recall(self, controls: Floats, group: Ints, time: Ints) -> Floats:
        """Fill blank controls with those of the fitted rows that had the same group and period."""
        assert self.controls is not None
        known = {
            place: row for row, place in enumerate(zip(*self.controlled.tolist(), strict=True))
        }
        rows = np.array(
            [known.get(place, -1) for place in zip(group.tolist(), time.tolist(), strict=True)], int
        )
        return np.where(np.isnan(controls) & (rows >= 0), self.controls.values[..., rows], controls)


def _printed_cells(values: NDArray[Any]) -> NDArray[np.float32]:
    """Return a few series in single precision, which a round trip through text leaves alone."""
    size = values[0].size
    players, actions = np.divmod(np.arange(0, size, -(-size // _PRINTED_SERIES)), values.shape[2])
    with np.errstate(over="ignore"):
        return np.nan_to_num(values[:, players, actions].astype(np.float32)) + np.float32(0)


def _prints(cells: NDArray[np.float32]) -> NDArray[Any]:
    """Hash each row: the bits of its cells, as a polynomial modulo 2⁶⁴."""
    powers = np.cumprod(np.full(cells.shape[1], 0x9E3779B97F4A7C15, np.uint64))
    return np.ascontiguousarray(cells).view(np.uint32).astype(np.uint64) @ powers
