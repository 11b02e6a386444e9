"""What is known of a period in advance: B z(t), for its group, its date and its controls."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.labels import Labels
from .._base.value import Value
from .._data import calendars
from .._data.setting import Setting
from .lag_matrix import Entries, LagMatrix


class Season(NamedTuple):
    """A repeating pattern: a cosine and a sine for each harmonic of one cycle.

    Under the cycles "days of the month" and "days of the year" it is a mark on each of some days.
    """

    cycle: str  # One of those; "day", "week" or "year"; or "periods", which needs no dates.
    length: float  # In periods.
    parts: tuple[int, ...]  # The harmonics, or the days.

    @property
    def marks(self) -> bool:
        return self.cycle.startswith("days of")

    def terms(self, setting: Setting) -> Floats:
        """Return one row for each mark, or two for each harmonic."""
        parts = np.array(self.parts)
        if self.cycle == "periods":
            phases = setting.time % self.length / self.length
        elif setting.dates is None:
            raise ValueError("the model's seasons follow the calendar, so give the rows dates")
        elif self.cycle == "days of the month":
            return calendars.on_days_of_the_month(setting.dates, parts)
        elif self.cycle == "days of the year":
            return calendars.on_days_of_the_year(setting.dates, parts, self.length)
        else:
            phases = calendars.phases(setting.dates, self.cycle, self.length)
        distinct, which = np.unique(phases, return_inverse=True)
        angles = 2 * np.pi * np.outer(parts, distinct)
        waves = np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, len(distinct))
        return waves.round(12).take(which, axis=1)  # A wave that only meets its zeros is no term.


def seasonal_terms(seasons: Sequence[Season], setting: Setting) -> Floats:
    return np.vstack([np.empty((0, len(setting.time))), *(own.terms(setting) for own in seasons)])


def control_rows(setting: Setting, names: tuple[Hashable, ...], delay: int = 0) -> Floats:
    """Return a row for each shared control, or for each player's own control m at m n + player.

    With a delay, a row that has no known predecessor stands in for it.
    """
    if setting.controls is None:
        raise ValueError("the model was fitted with controls, so pass controls= here too")
    rows = setting.controls.like(names).reshape(-1, len(setting.time))
    if delay == 0:
        return rows
    before: Ints = np.maximum(np.arange(rows.shape[1]) - delay, setting.starts[setting.group])
    return np.where(np.isnan(rows[:, before]), rows, rows[:, before])


def control_responses(slopes: Floats, n_owners: int) -> LagMatrix:
    """Lay out (series, delays, controls) slopes on `control_rows`; shared ones have one owner."""
    series, delays, controls = np.nonzero(slopes)
    rows = controls * n_owners + series // (len(slopes) // n_owners)
    shape = len(slopes), slopes.shape[2] * n_owners
    return LagMatrix(Entries(series, rows, delays, slopes[slopes != 0]), shape)


@dataclass(frozen=True, eq=False)
class Baseline(Value):
    """Each series' level in each group, plus its drift, its seasons and its controls."""

    groups: Labels
    levels: Floats  # (series, groups), or one column without groups.
    slopes: Floats  # Per period.
    seasons: tuple[Season, ...]
    seasonal: Floats  # (series, the seasons' terms)
    names: tuple[Hashable, ...]  # Of the controls.
    controls: LagMatrix  # On their `control_rows`.

    @classmethod
    def level(cls, levels: Floats) -> Baseline:
        size = len(levels)
        none = LagMatrix.of({}, (size, 0))
        return cls((), levels[:, None], np.zeros(size), (), np.zeros((size, 0)), (), none)

    @property
    def dated(self) -> bool:
        """Whether it matters in which period a row falls."""
        return bool(self.seasons) or bool(self.slopes.any())

    def at(self, setting: Setting) -> Floats:
        """Return (series, T), or one column for all rows. NaN marks where a control is blank.

        A group that was not fitted gets the mean of the levels.
        """
        total = self.levels.mean(axis=1, keepdims=True)
        if self.groups and setting.groups:
            place = {group: index for index, group in enumerate(self.groups)}
            fitted = np.array([place.get(name, -1) for name in setting.groups])
            total = np.hstack([self.levels, total]).take(fitted[setting.group], axis=1)
        if self.dated:
            total = total + self.calendar(setting)
        for delay, slopes in self.controls.by_delay.items():
            total = total + slopes @ control_rows(setting, self.names, delay)
        return total

    def calendar(self, setting: Setting) -> Floats:
        """Return the part that the period alone decides: the drift and the seasons."""
        terms = np.vstack([setting.time, seasonal_terms(self.seasons, setting)])
        return np.column_stack([self.slopes, self.seasonal]) @ terms
