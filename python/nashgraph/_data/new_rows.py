"""Read the rows that a fitted model is applied to, in time order with their history."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.labels import Labels
from .new_controls import new_controls
from .panel import Panel, changed
from .past import Past
from .placing import Part, Places, require_groups
from .results import blank_rows
from .samples import as_rows, joint_actions
from .setting import Setting


class Context(NamedTuple):
    """What the caller knows besides the rows themselves."""

    history: Any = None
    controls: Any = None
    groups: Any = None


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows of X among those of its history. `setting.rows` is negative for the history."""

    X: Any
    panel: Panel
    setting: Setting
    assumed: Mask  # As in Places.
    origin: Ints  # The period of each group's first row, even if that was too early to be kept.

    @property
    def cells(self) -> Floats:
        """The rows as they were given, with one row for each series."""
        return self.panel.values.reshape(len(self.panel), -1).T

    def by_row(self, per_series: Any) -> Any:
        """Return (n k, rows) as (T, n, k), for the rows of X in their own order."""
        own = np.flatnonzero(self.setting.rows >= 0)
        ordered = per_series.T[own[np.argsort(self.setting.rows[own])]]
        return ordered.reshape(-1, *self.panel.shape[1:])


class Reader(NamedTuple):
    """Reads rows for one model, which needs `depth` rows of history, or with 0 no time at all."""

    past: Past
    players: Labels
    actions: Labels
    depth: int

    def rows(self, X: Any, context: Context) -> NewRows:
        parts = [self._part(own) for own in (context.history, X) if own is not None]
        places = Places.of(parts, context.groups, self.past, self.depth > 0)
        return self._assembled(X, parts, places, context.controls)

    def coming(self, steps: int, context: Context) -> NewRows:
        """Return blank rows for the periods after a history, or after the fitted rows."""
        past = self.past
        if context.history is None:
            places = Places.of_past(past, context.groups)
            kept = places.group >= 0
            history, places = Part(range(kept.sum()), past.values[kept]), places.of_rows(kept)
        else:
            history = self._part(context.history)
            places = Places.of([history], context.groups, past, True)
            require_groups(places.groups, past.groups)
        places = places.continued(steps)
        ahead = places.of_rows(np.arange(len(history.values), len(places.time)))
        labels = ahead.time if past.clock is None else past.clock.labels(ahead.time)
        if context.history is not None and (past.clock is None or ahead.assumed.all()):
            labels = np.tile(np.arange(steps), len(labels) // steps) + len(history.values)
        owners = [ahead.groups[own] for own in ahead.group] if len(ahead.groups) > 1 else None
        X = blank_rows(context.history, past.form, labels, owners, self.players, self.actions)
        blank = Part(as_rows(X), np.full((len(labels), *past.values.shape[1:]), np.nan))
        return self._assembled(X, [history, blank], places, context.controls)

    def at(self, setting: Setting, time: Ints) -> Setting:
        """Return the setting moved to other periods, with their dates by the fitted clock."""
        dates = None if self.past.clock is None else self.past.clock.dates(time)
        return replace(setting, time=time, dates=dates)

    def _part(self, given: Any) -> Part:
        table = as_rows(given)
        return Part(table, joint_actions(table, self.players, self.actions)[0])

    def _assembled(self, X: Any, parts: list[Part], places: Places, controls: Any) -> NewRows:
        n_past = len(places.time) - len(parts[-1].values)
        order = _in_order(places, n_past, self.depth)
        rows, old = order - n_past, order < n_past
        values = np.empty((len(order), len(self.players), len(self.actions)))
        values[old], values[~old] = parts[0].values[order[old]], parts[-1].values[rows[~old]]
        labels = tuple(r if r >= 0 else f"{r + n_past} of the history" for r in rows.tolist())
        panel = changed(
            Panel(values), observations=labels, players=self.players, actions=self.actions
        )

        controls = new_controls(controls, parts, places, order, self.past, self.players)
        own = places.of_rows(order)
        present, group = np.unique(own.group, return_inverse=True)
        names = tuple(own.groups[number] for number in present if own.groups)
        setting = Setting(own.time, np.ones(len(order)), rows, group, names, controls)
        dates = own.dates
        if np.isnat(dates).any():
            counted = self.at(setting, own.time).dates
            dates = None if counted is None else np.where(np.isnat(dates), counted, dates)
        origin = np.full(places.group.max() + 1, places.time.max())
        np.minimum.at(origin, places.group, places.time)
        return NewRows(X, panel, replace(setting, dates=dates), own.assumed, origin[present])


def _in_order(places: Places, n_past: int, depth: int) -> Ints:
    """Sort by group and time, keeping only the history that X needs and does not itself hold."""
    order = np.lexsort((places.time, places.group))
    time, group, new = places.time[order], places.group[order], order >= n_past
    index = np.arange(len(order))
    next_new = np.minimum.accumulate(np.where(new, index, index[-1])[::-1])[::-1]
    needed = new[next_new] & (group == group[next_new]) & (next_new - index <= depth)
    repeated = np.append((np.diff(time) == 0) & (np.diff(group) == 0), False)
    return order[new | (needed & ~repeated)]
