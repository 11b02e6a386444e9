"""Read the rows that a fitted model is applied to, in time order with their history."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.labels import Labels, abridged
from .clock import Clock
from .controls import Controls, read_controls
from .panel import Panel, changed
from .samples import as_frame, joint_actions
from .setting import Setting, moments_of

_HISTORY = 256  # Rows of each group that are used.


class Context(NamedTuple):
    """What the caller knows besides the rows themselves."""

    history: Any = None
    controls: Any = None
    groups: Any = None


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows of X among those of its history. `setting.rows` is negative for the history."""

    panel: Panel
    setting: Setting
    assumed: bool  # Whether nothing told the time, so that the rows are taken to follow the fit.

    @classmethod
    def of(
        cls, X: Any, context: Context, clock: Clock, players: Labels, actions: Labels, timed: bool
    ) -> NewRows:
        """Without `timed`, the model has no use for time, and any labels will do."""
        X, history = as_rows(X), None if context.history is None else as_rows(context.history)
        parts = [X] if history is None else [history, X]
        arrays = [joint_actions(part, players, actions)[0] for part in parts]
        n_past = len(arrays[0]) if history is not None else 0
        rows = np.arange(-n_past, len(arrays[-1]))

        # Beside a history, a row that repeats a fitted one is stale, and not that row.
        known = np.pad(
            clock.recognise(arrays[0]),
            ((0, 0), (0, len(rows) - len(arrays[0]))),
            constant_values=np.nan,
        )
        names, group = _groups(context.groups, clock, known[0], n_past)
        fitted = np.array(
            [clock.groups.index(name) if name in clock.groups else -1 for name in names] or [0]
        )
        time: Ints = np.arange(len(rows))
        assumed = False
        if timed:
            dates = [
                _dates(part, len(own), clock, names)
                for part, own in zip(parts, arrays, strict=True)
            ]
            _refuse_repeats(dates[-1], group[n_past:])
            recognised = (
                np.where(known[0] == fitted[group], known[1], np.nan) if names else known[1]
            )
            steps = [_steps(part, len(own)) for part, own in zip(parts, arrays, strict=True)]
            dated = np.concatenate(dates)
            ends = np.append(clock.ends, clock.ends.max())[fitted]
            time, assumed = _periods(
                np.where(np.isnan(dated), recognised, dated), np.concatenate(steps), group, ends
            )

        order = _in_order(time, group, rows)
        order = order if timed else order[rows[order] >= 0]
        past = order < n_past
        values = np.empty((len(order), len(players), len(actions)))
        values[past], values[~past] = arrays[0][order[past]], arrays[-1][order[~past] - n_past]
        controls = _controls(context, X, history, clock, players, rows, order)
        if controls is not None and past.any():
            controls.values[..., past] = clock.recall(
                controls.values[..., past], fitted[group[order[past]]], time[order[past]]
            )
        setting = Setting(
            time[order], np.ones(len(order)), rows[order], group[order], names, controls
        )
        labels = tuple(
            row if row >= 0 else f"{row + n_past} of the history" for row in rows[order].tolist()
        )
        panel = changed(Panel(values), observations=labels, players=players, actions=actions)
        return cls(panel, setting, assumed)

    def by_row(self, per_series: Any) -> Any:
        """Return (n k, rows) as (T, n, k), for the rows of X in their own order."""
        own = np.flatnonzero(self.setting.rows >= 0)
        return per_series.T[own[np.argsort(self.setting.rows[own])]].reshape(
            -1, *self.panel.shape[1:]
        )


def as_rows(X: Any) -> Any:
    """Turn one row of a table, or a DataArray, into a wide table."""
    if hasattr(X, "iloc") and X.ndim == 1:
        return X.to_frame().T.infer_objects()
    return as_frame(X)


def fitted_controls(clock: Clock, given: Any) -> Controls | None:
    """Return the model's controls, after checking that some are given exactly if it has any."""
    if clock.controls is None and given is not None:
        raise ValueError("the model was fitted without controls")
    if clock.controls is not None and given is None:
        raise ValueError("the model was fitted with controls, so pass controls= here too")
    return clock.controls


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


def _dates(X: Any, count: int, clock: Clock, groups: tuple[Hashable, ...]) -> Floats:
    """Return the period that each row's label gives, or NaN."""
    periods = np.full(count, np.nan)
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


def _steps(X: Any, count: int) -> Ints:
    """Return the periods from the row before to each row."""
    periods = X.periods if isinstance(X, Panel) else None
    return np.ones(count, int) if periods is None else np.diff(periods, prepend=periods[0] - 1)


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


def _in_order(time: Ints, group: Ints, rows: Ints) -> Ints:
    """Sort by group and time, keeping only the history that X needs and does not itself hold."""
    order = np.lexsort((rows, time, group))
    new: Mask = rows[order] >= 0
    places = np.arange(len(order))
    following = np.minimum.accumulate(np.where(new, places, len(order) - 1)[::-1])[::-1]
    near = (
        new[following]
        & (group[order] == group[order[following]])
        & (following - places <= _HISTORY)
    )
    repeated = np.append((np.diff(time[order]) == 0) & (np.diff(group[order]) == 0), False)
    return order[new | (near & ~repeated)]


def _controls(
    context: Context, X: Any, history: Any, clock: Clock, players: Labels, rows: Ints, order: Ints
) -> Controls | None:
    given = context.controls
    if (fitted := fitted_controls(clock, given)) is None:
        return None
    names, n_past, count = fitted.names, -int(rows[0]), int(rows[-1]) + 1
    if count == 1 and not hasattr(given, "columns") and not isinstance(given, Panel):
        if hasattr(given, "iloc") and set(map(str, given.index)) & {
            n[0] if isinstance(n, tuple) else n for n in (*names, *players)
        }:
            given = as_rows(given)
        elif np.shape(given) == fitted.values.T.shape[1:] or np.ndim(given) == 0:
            given = np.asarray(given)[None]
    labelled = (
        hasattr(given, "iloc") and hasattr(X, "iloc") and type(given.index).__name__ != "RangeIndex"
    )
    whole = range(
        len(rows)
        if len(given) == len(rows) and not labelled and not isinstance(given, Panel)
        else 0
    )
    if whole:
        values = read_controls(given, whole, players, order).like(names)
    else:
        past = order < n_past
        new = read_controls(
            given,
            X if hasattr(X, "iloc") or isinstance(X, Panel) else range(count),
            players,
            order[~past] - n_past,
        )
        values = np.full((*fitted.values.shape[:-1], len(order)), np.nan)
        values[..., ~past] = _alike(new.like(names), values)
        if past.any():
            values[..., past] = read_controls(
                given, history, players, order[past], partly=True
            ).like(names)
    return Controls(_alike(values, fitted.values), names)


def _alike(values: Floats, fitted: Floats) -> Floats:
    if values.ndim != fitted.ndim:
        kind = "each player's own" if fitted.ndim == 3 else "shared by all players"
        raise ValueError(f"the model was fitted with controls that are {kind}")
    return values
