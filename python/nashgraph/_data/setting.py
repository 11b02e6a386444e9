"""What is known of each observation besides its actions: its time, group, weight and controls."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints, require_room
from .._base.labels import Labels
from .._base.lazy import lazy
from .calendars import cycle_lengths
from .controls import Controls, read_controls
from .grid import Grid
from .panel import Panel
from .samples import as_frame, sample_weights, with_rows


@dataclass(frozen=True, eq=False)
class Setting:
    """One entry per observation. Observations stand group by group, each group in time order."""

    time: Ints  # The period, which starts again in each group.
    weight: Floats  # Relative, and at most 1.
    rows: Ints  # The row of the caller's X.
    group: Ints
    groups: tuple[Hashable, ...] = ()  # Their labels; none if the panel is one piece.
    controls: Controls | None = None
    moments: Any = None  # The date or number in each row's label, if those tell the time.
    dates: Any = None  # The same on the local clock, if they are dates.

    @classmethod
    def plain(cls, panel: Panel) -> Setting:
        count = len(panel)
        periods = np.arange(count) if panel.periods is None else panel.periods - panel.periods[0]
        return cls(periods.astype(np.int64), np.ones(count), np.arange(count), np.zeros(count, int))

    def of_rows(self, kept: Ints) -> Setting:
        controls = self.controls and self.controls._replace(values=self.controls.values[..., kept])
        per_row = (column[kept] for column in (self.time, self.weight, self.rows, self.group))
        moments, dates = (None if own is None else own[kept] for own in (self.moments, self.dates))
        return Setting(*per_row, self.groups, controls, moments, dates)  # type: ignore[call-arg, arg-type]

    def latest(self, count: int) -> Ints:
        """Return the last so many observations of each group."""
        ends = np.append(self.starts[1:], len(self.time))
        firsts = np.maximum(self.starts, ends - count)
        return np.concatenate([np.arange(*span) for span in zip(firsts, ends, strict=True)])

    @lazy
    def grid(self) -> Grid:
        return Grid.of(self.time, self.group)

    @lazy
    def clock(self) -> Ints:
        """Periods that rise through the whole panel, and leap between groups."""
        return self.time + self.group * (4 * (np.ptp(self.time) + 1)) if self.groups else self.time

    @property
    def calendar(self) -> dict[str, float]:
        """The periods in a day, a week, a month and a year, as far as the dates tell."""
        return cycle_lengths(self.dates, int(np.ptp(self.time)))

    @lazy
    def unbroken(self) -> bool:
        """Whether each observation directly follows the one before."""
        return bool((np.diff(self.clock) == 1).all())

    @lazy
    def starts(self) -> Ints:
        """The first observation of each group."""
        return np.flatnonzero(np.diff(self.group, prepend=-1))


def read_setting(
    X: Any, in_time_order: bool, weights: Any = None, groups: Any = None, controls: Any = None
) -> tuple[Panel, Setting]:
    """Read the arguments of a fit, and put the observations in order."""
    X = as_frame(X)
    stacked = groups is not None and hasattr(X, "reset_index")  # Its index may repeat.
    panel, rows = with_rows(X, in_time_order and not stacked)
    require_room("X", *panel.shape)
    X = X if hasattr(X, "__len__") else panel
    setting = replace(Setting.plain(panel), rows=rows)
    if groups is not None:
        index = X.index[rows] if stacked and in_time_order else None
        panel, setting = _in_groups(panel, setting, _per_row("groups", groups, X), index)
    elif in_time_order:
        moments, dates = moments_of(panel.observations)
        setting = replace(setting, moments=moments, dates=dates)
    given = sample_weights(weights, len(X))
    if given is not None:
        setting = replace(setting, weight=given[setting.rows] / given.max())
    if controls is not None:
        setting = replace(setting, controls=read_controls(controls, X, panel.players, setting.rows))
    return panel, setting


def moments_of(labels: Any) -> tuple[Any, Any]:
    """Return the `moments` and the `dates` of a setting whose rows have these labels."""
    if isinstance(labels, range) or find_spec("pandas") is None:
        return None, None
    from .timeline import dated

    return dated(labels)


def _per_row(name: str, values: Any, X: Any) -> list[Hashable]:
    labels = np.asarray(values, dtype=object)
    if labels.shape != (len(X),):
        raise ValueError(f"{name} must have one label per row ({len(X)}), got {labels.shape}")
    return labels.tolist()


def _in_groups(
    panel: Panel, setting: Setting, labels: list[Hashable], index: Any
) -> tuple[Panel, Setting]:
    numbers: dict[Hashable, int] = {}
    for row in setting.rows.tolist():
        if labels[row] is None or str(labels[row]) in ("nan", "<NA>", "NaT"):
            raise ValueError(f"row {row} has values but no label in groups")
        numbers.setdefault(labels[row], len(numbers))
    if len(numbers) == len(panel) > 1:
        raise ValueError("each row is a group of its own, so the groups' levels leave nothing")
    group = np.array([numbers[labels[row]] for row in setting.rows.tolist()])
    time, observations = setting.time, panel.observations
    dated = index is not None and type(index).__name__ != "RangeIndex"
    if dated:
        time, observations = _shared_time(index, group)
    order = np.lexsort((time, group))
    group, time = group[order], time[order]
    first = np.searchsorted(group, group)
    if not dated:  # Groups that take turns row by row have no gaps between their own rows.
        unbroken = panel.periods is None or (np.diff(order) != 1).any()
        time = np.arange(len(order)) - first if unbroken else time - time[first]
    names = tuple(numbers)
    labelled = [
        (names[g], observations[row]) for g, row in zip(group.tolist(), order.tolist(), strict=True)
    ]
    if len(twice := np.flatnonzero((np.diff(time) == 0) & (np.diff(group) == 0))):
        raise ValueError(f"the pair {labelled[twice[0]]!r} appears in more than one row")
    ordered = Panel(panel.values[order], labelled, panel.players, panel.actions)
    when = moments_of([label for _, label in labelled]) if dated else (None, None)
    return ordered, Setting(time, setting.weight, setting.rows[order], group, names, None, *when)


def _shared_time(index: Any, group: Ints) -> tuple[Ints, Labels]:
    """Return each row's period and label, from an index that may hold the group too."""
    from .timeline import arrange

    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    times = [v for v in levels if len(set(zip(v, group, strict=True))) > group.max() + 1] or levels
    if len(times) > 1:
        raise ValueError(f"only one of the index levels {index.names} may vary within a group")
    when, _, periods = arrange(times[0], times[0].name or "the index")
    return (when if periods is None else periods[when]), times[0].tolist()
