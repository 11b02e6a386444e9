"""Lay observations out period by period, so that a lag is a shift along an axis."""

from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.settings import LEVEL_WINDOWS

LONGEST_GAP = max(
    LEVEL_WINDOWS
)  # After it a memory starts afresh, as its longest window has passed.


class Grid(NamedTuple):
    """Runs of consecutive periods, end to end. Each group and each long gap starts a new run."""

    places: Ints  # Of the observations.
    starts: Ints  # Of the runs.

    @classmethod
    def of(cls, time: Ints, group: Ints) -> Grid:
        steps = np.diff(time, prepend=time[0])
        breaks = (steps > LONGEST_GAP) | (np.diff(group, prepend=-1) != 0)
        places = np.cumsum(np.where(breaks, 1, steps)) - 1
        return cls(places, places[breaks])

    @property
    def length(self) -> int:
        return int(self.places[-1]) + 1

    @property
    def ages(self) -> Ints:
        """The periods since the start of its run, for each period."""
        return np.arange(self.length) - np.repeat(self.starts, self.run_lengths)

    @property
    def run_lengths(self) -> Ints:
        return np.diff(self.starts, append=self.length)

    def spread(self, values: Any, blank: float = np.nan) -> Floats:
        """Move the last axis from observations to periods. Without gaps, nothing is copied."""
        if self.length == len(self.places):
            return values
        periods = np.full((*values.shape[:-1], self.length), blank, values.dtype)
        periods[..., self.places] = values
        return periods

    def carried(self, values: Floats) -> Floats:
        """Spread values, giving each period without an observation those of the one before."""
        if self.length == len(self.places) or values.shape[-1] == 1:
            return values
        return np.repeat(values, np.diff(self.places, append=self.length), axis=-1)

    def gathered(self, values: Any) -> Any:
        """Move the last axis from periods back to observations."""
        return values if self.length == len(self.places) else values.take(self.places, axis=-1)

    def earlier(self, values: Floats, delay: int) -> Floats:
        """Return what the periods held so many before, and NaN where that is before their run."""
        shifted = np.roll(values, delay, axis=-1)
        shifted[..., self.ages < delay] = np.nan
        return shifted
