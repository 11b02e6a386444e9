"""Read the rows that a fitted model is applied to, in time order with their history."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Ints
from .._base.labels import Labels
from .clock import Clock
from .new_controls import new_controls
from .panel import Panel, changed
from .placing import Part, Places
from .samples import as_rows, joint_actions
from .setting import Setting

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
    assumed: bool  # As in Places.

    @classmethod
    def of(
        cls, X: Any, context: Context, clock: Clock, players: Labels, actions: Labels, timed: bool
    ) -> NewRows:
        tables = map(as_rows, [X] if context.history is None else [context.history, X])
        parts = [Part(table, joint_actions(table, players, actions)[0]) for table in tables]
        places = Places.of(parts, context.groups, clock, timed)
        n_past = len(places.time) - len(parts[-1].values)
        order = _in_order(places, n_past, _HISTORY if timed else 0)

        rows, past = order - n_past, order < n_past
        values = np.empty((len(order), len(players), len(actions)))
        values[past], values[~past] = parts[0].values[order[past]], parts[-1].values[rows[~past]]
        labels = tuple(r if r >= 0 else f"{r + n_past} of the history" for r in rows.tolist())
        panel = changed(Panel(values), observations=labels, players=players, actions=actions)

        controls = new_controls(context.controls, parts, places, order, clock, players)
        time, group = places.time[order], places.group[order]
        setting = Setting(time, np.ones(len(order)), rows, group, places.groups, controls)
        return cls(panel, setting, places.assumed)

    def by_row(self, per_series: Any) -> Any:
        """Return (n k, rows) as (T, n, k), for the rows of X in their own order."""
        own = np.flatnonzero(self.setting.rows >= 0)
        ordered = per_series.T[own[np.argsort(self.setting.rows[own])]]
        return ordered.reshape(-1, *self.panel.shape[1:])


def _in_order(places: Places, n_past: int, reach: int) -> Ints:
    """Sort by group and time, keeping only the history that X needs and does not itself hold."""
    order = np.lexsort((places.time, places.group))
    time, group, new = places.time[order], places.group[order], order >= n_past
    index = np.arange(len(order))
    next_new = np.minimum.accumulate(np.where(new, index, index[-1])[::-1])[::-1]
    needed = new[next_new] & (group == group[next_new]) & (next_new - index <= reach)
    repeated = np.append((np.diff(time) == 0) & (np.diff(group) == 0), False)
    return order[new | (needed & ~repeated)]
