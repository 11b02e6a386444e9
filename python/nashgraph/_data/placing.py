"""Say in which group and period each of some new rows falls."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints, Mask
from .._base.labels import abridged
from .clock import Clock
from .panel import Panel
from .past import Past
from .setting import moments_of


class Part(NamedTuple):
    """A history, or the rows that follow it: as the caller gave them, and as (T, n, k)."""

    given: Any
    values: NDArray[Any]


class Places(NamedTuple):
    """One entry per row of the parts, in their order."""

    groups: tuple[Hashable, ...]  # Those that occur; none if the rows are one piece.
    group: Ints  # The place among those,
    fitted_group: Ints  # and among the fitted ones, or −1.
    time: Ints
    dates: Any  # Local, and NaT where a label gives none.
    assumed: Mask  # Whether nothing told the time, so that the row is taken to follow the fit.

    @classmethod
    def of(cls, parts: list[Part], groups: Any, past: Past, timed: bool) -> Places:
        """Without `timed`, the model has no use for time, and any labels will do."""
        counts = [len(part.values) for part in parts]
        total, n_past = sum(counts), sum(counts[:-1])
        names, group = _groups(groups, past.groups_of(parts[0].values), total, n_past)
        numbers = {name: number for number, name in enumerate(past.groups)}
        fitted = np.array([numbers.get(name, -1) for name in names] or [-1 if numbers else 0])
        if not timed:
            return cls(names, group, fitted[group], np.arange(total), _undated(total), group < 0)

        read = [_read_labels(part, past.clock, names) for part in parts]
        known, dates = map(np.concatenate, zip(*read, strict=True))
        _refuse_repeats(known[n_past:], group[n_past:])
        steps = np.concatenate([_steps(part) for part in parts])
        ends = np.append(past.ends, past.ends.max())[fitted]
        time, assumed = np.zeros(total, int), np.zeros(total, bool)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        for own, number, end in zip(members, fitted, ends, strict=True):
            counted = np.cumsum(steps[own] if len(members) == 1 else np.ones(len(own), int))
            first = own[own < counts[0]]
            if not np.isnan(known[own]).all():
                time[own] = _from_known(known[own], counted)
            elif past.ends_with(
                parts[0].values[first[-len(past.values) :]], int(number), len(first)
            ):
                time[own] = end + counted - counted[len(first) - 1]
            else:
                time[own], assumed[own] = end + counted, True
        return cls(names, group, fitted[group], time, dates, assumed)

    @classmethod
    def of_past(cls, past: Past, groups: Any) -> Places:
        """Return the places of the rows that a model kept: of all groups, or of those named."""
        wanted = past.groups if groups is None else np.ravel(np.asarray(groups, object)).tolist()
        names = tuple(dict.fromkeys(wanted))
        require_groups(names, past.groups)
        fitted, time = past.places
        numbers = [names.index(name) if name in names else -1 for name in past.groups] or [0]
        return cls(names, np.array(numbers)[fitted], fitted, time, _undated(len(time)), time < 0)

    def of_rows(self, kept: Ints | Mask) -> Places:
        columns: list[Any] = [column[kept] for column in self[1:]]
        return Places(self.groups, *columns)

    def continued(self, steps: int) -> Places:
        """Add so many periods to each group, one group after another."""
        order = np.lexsort((self.time, self.group))
        last = order[np.diff(self.group[order], append=-1) != 0]
        ahead = self.of_rows(np.repeat(last, steps))
        time = ahead.time + np.tile(np.arange(1, steps + 1), len(last))
        ahead = ahead._replace(time=time, dates=_undated(len(time)))
        columns: list[Any] = [np.concatenate(own) for own in zip(self[1:], ahead[1:], strict=True)]
        return Places(self.groups, *columns)


def require_groups(groups: tuple[Hashable, ...], fitted: tuple[Hashable, ...]) -> None:
    if unknown := [group for group in groups if group not in fitted]:
        raise ValueError(f"the groups {abridged(unknown)} were not among the fitted ones")
    if len(fitted) > 1 and not groups:
        raise ValueError("the model was fitted with groups, so pass groups= here too")


def _groups(
    groups: Any, fitted: list[Hashable] | None, count: int, n_past: int
) -> tuple[tuple[Hashable, ...], Ints]:
    """Return the groups that occur, and the number among them of each row.

    `fitted` holds the labels of the first part, if that is the fitted panel.
    """
    if groups is None and (fitted is None or n_past):
        return (), np.zeros(count, int)
    given = np.asarray(fitted if groups is None else groups, dtype=object)
    labels = np.broadcast_to(given, count - n_past).tolist() if given.ndim == 0 else given.tolist()
    if len(labels) == count - n_past and n_past:
        if fitted is not None:
            labels = fitted + labels
        elif len(set(labels)) == 1:
            labels = labels[:1] * count
    if len(labels) != count or given.ndim > 1:
        whose = "the history and then of X" if n_past else "X"
        raise ValueError(
            f"groups must have one label per row of {whose} ({count}), got {len(given)}"
        )
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    return tuple(numbers), group


def _undated(count: int) -> Any:
    return np.full(count, np.datetime64("NaT", "s"))


def _read_labels(part: Part, clock: Clock | None, groups: tuple[Hashable, ...]) -> tuple[Any, Any]:
    """Return the period and the local date that each row's label gives, or NaN and NaT."""
    X, periods, dates = part.given, np.full(len(part.values), np.nan), _undated(len(part.values))
    if clock is None:
        return periods, dates
    levels: list[Any] = [X.observations] if isinstance(X, Panel) else []
    if hasattr(X, "iloc") and not (type(X.index).__name__ == "RangeIndex" and X.index.start == 0):
        levels = [X.index.get_level_values(level) for level in range(X.index.nlevels)]
        if len(levels) > 1:
            levels = [level for level in levels if not level.isin(groups).all()]
    for labels in levels:
        filled: Any = labels.notna() if hasattr(labels, "notna") else slice(None)
        moments, local = moments_of(labels[filled] if hasattr(labels, "notna") else labels)
        if (placed := clock.place(moments)) is not None:
            periods[filled], dates[filled] = placed, local
    return periods, dates


def _steps(part: Part) -> Ints:
    """Return the periods from the row before to each row."""
    periods = part.given.periods if isinstance(part.given, Panel) else None
    if periods is None:
        return np.ones(len(part.values), int)
    return np.diff(periods, prepend=periods[0] - 1)


def _from_known(known: Floats, counted: Ints) -> Floats:
    """Count on from the last row whose period is known, or back from the first."""
    anchors = np.flatnonzero(~np.isnan(known))
    last = anchors[(np.searchsorted(anchors, np.arange(len(known)), "right") - 1).clip(0)]
    return known[last] + counted - counted[last]


def _refuse_repeats(periods: Floats, group: Ints) -> None:
    order = np.lexsort((periods, group))
    twice = np.flatnonzero((np.diff(periods[order]) == 0) & (np.diff(group[order]) == 0))
    if len(twice):
        pair = order[twice[0] : twice[0] + 2].tolist()
        raise ValueError(
            f"rows {abridged(pair)} of X fall in the same period; "
            "pass groups= if they are of different subjects"
        )
