"""Say in which group and period each of some new rows falls."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints
from .._base.labels import abridged
from .clock import Clock
from .panel import Panel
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
    assumed: bool  # Whether nothing told the time, so that the rows are taken to follow the fit.

    @classmethod
    def of(cls, parts: list[Part], groups: Any, clock: Clock, timed: bool) -> Places:
        """Without `timed`, the model has no use for time, and any labels will do."""
        counts = [len(part.values) for part in parts]
        n_past = sum(counts[:-1])
        # After a history, a row that repeats a fitted one is stale, and is not that row.
        known_group, known_time = known = np.full((2, sum(counts)), np.nan)
        known[:, : counts[0]] = clock.recognise(parts[0].values)

        names, group = _groups(groups, clock, known_group, n_past)
        numbers = {name: number for number, name in enumerate(clock.groups)}
        fitted = np.array([numbers.get(name, -1) for name in names] or [-1 if numbers else 0])
        if not timed:
            return cls(names, group, fitted[group], np.arange(len(group)), False)

        dated = np.concatenate([_dates(part, clock, names) for part in parts])
        _refuse_repeats(dated[n_past:], group[n_past:])
        known_time[known_group != fitted[group]] = np.nan
        steps = np.concatenate([_steps(part) for part in parts])
        ends = np.append(clock.ends, clock.ends.max())[fitted]
        periods = _periods(np.where(np.isnan(dated), known_time, dated), steps, group, ends)
        return cls(names, group, fitted[group], *periods)


def _groups(
    groups: Any, clock: Clock, recognised: Floats, n_past: int
) -> tuple[tuple[Hashable, ...], Ints]:
    """Return the groups that occur, and the number among them of each row."""
    count = len(recognised)
    if groups is None:
        if not clock.groups or np.isnan(recognised).any():
            return (), np.zeros(count, int)
        groups = [clock.groups[int(number)] for number in recognised]
    given = np.asarray(groups, dtype=object)
    labels = np.broadcast_to(given, count).tolist() if given.ndim == 0 else given.tolist()
    if len(labels) == count - n_past and n_past:
        if not np.isnan(recognised[:n_past]).any() and clock.groups:
            labels = [clock.groups[int(number)] for number in recognised[:n_past]] + labels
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


def _dates(part: Part, clock: Clock, groups: tuple[Hashable, ...]) -> Floats:
    """Return the period that each row's label gives, or NaN."""
    X, periods = part.given, np.full(len(part.values), np.nan)
    if clock.moments is None:
        return periods
    levels: list[Any] = [X.observations] if isinstance(X, Panel) else []
    if hasattr(X, "iloc") and not (type(X.index).__name__ == "RangeIndex" and X.index.start == 0):
        levels = [X.index.get_level_values(level) for level in range(X.index.nlevels)]
        if len(levels) > 1:
            levels = [level for level in levels if not level.isin(groups).all()]
    for labels in levels:
        filled: Any = labels.notna() if hasattr(labels, "notna") else slice(None)
        placed = clock.place(moments_of(labels[filled] if hasattr(labels, "notna") else labels))
        if placed is not None:
            periods[filled] = placed
    return periods


def _steps(part: Part) -> Ints:
    """Return the periods from the row before to each row."""
    periods = part.given.periods if isinstance(part.given, Panel) else None
    if periods is None:
        return np.ones(len(part.values), int)
    return np.diff(periods, prepend=periods[0] - 1)


def _periods(known: Floats, steps: Ints, group: Ints, ends: Ints) -> tuple[Ints, bool]:
    """Count on from the group's last row whose period is known, or back from its first."""
    time, assumed = np.zeros(len(known), int), False
    order = np.argsort(group, kind="stable")
    for end, own in zip(ends, np.split(order, np.cumsum(np.bincount(group))[:-1]), strict=True):
        counted = np.cumsum(steps[own] if len(ends) == 1 else np.ones(len(own), int))
        anchors = np.flatnonzero(~np.isnan(known[own]))
        if len(anchors) == 0:
            time[own], assumed = end + counted, True
            continue
        last = anchors[(np.searchsorted(anchors, np.arange(len(own)), "right") - 1).clip(0)]
        time[own] = known[own][last] + counted - counted[last]
    return time, assumed


def _refuse_repeats(periods: Floats, group: Ints) -> None:
    order = np.lexsort((periods, group))
    twice = np.flatnonzero((np.diff(periods[order]) == 0) & (np.diff(group[order]) == 0))
    if len(twice):
        pair = order[twice[0] : twice[0] + 2].tolist()
        raise ValueError(
            f"rows {abridged(pair)} of X fall in the same period; "
            "pass groups= if they are of different subjects"
        )
