"""Read the paths that some players are known, or supposed, to follow over the coming periods."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._base.arguments import Floats, real_array
from .._base.labels import Labels, abridged, positions
from .panel import Panel
from .samples import as_rows, is_table


def read_paths(given: Any, coming: Any, players: Labels, actions: Labels) -> Panel:
    """Return a panel like the `coming` rows, with NaN wherever `given` says nothing.

    `given` is a wide table, or maps players to paths: each a number, one action for each period, or
    such paths by the name of the action. Tables and Series with dates are matched by those.
    """
    rows = as_rows(coming)
    values = np.full((len(rows), len(players), len(actions)), np.nan)
    if given is not None and is_table(given):
        from .tables import as_pandas

        table = as_pandas(as_rows(given))
        given = {player: table[player] for player in table.columns.unique(0)}
    if not isinstance(given, Mapping | None):
        raise TypeError(
            f"given must map players to paths, or be a table; got {type(given).__name__}"
        )
    paths = dict(given or {})
    for place, (player, path) in zip(
        positions("given", paths, players), paths.items(), strict=True
    ):
        name = f"the path given for {player!r}"
        if not isinstance(path, Mapping) and not hasattr(path, "columns"):
            values[:, place] = _path(name, path, rows, len(actions))
            continue
        for action, own in path.items():
            if action not in actions:
                raise ValueError(f"{name} has {action!r}, but the actions are {abridged(actions)}")
            values[:, place, [actions.index(action)]] = _path(name, own, rows, 1)
    return Panel(values, None, players, actions)


def _path(name: str, path: Any, rows: Any, width: int) -> Floats:
    """Return one number, or (rows, width)."""
    labelled = all(hasattr(own, "iloc") for own in (path, rows))
    if labelled and type(path.index).__name__ != "RangeIndex":
        if not path.index.isin(rows.index).any():
            raise ValueError(
                f"{name} has none of the coming periods, {abridged(list(rows.index), 3)}"
            )
        path = path.reindex(rows.index)
    array = real_array(name, path).astype(float)
    if array.ndim == 0:
        return array
    if array.shape != (len(rows), width) and (width, array.shape) != (1, (len(rows),)):
        raise ValueError(
            f"{name} must be a number or have shape ({len(rows)}, {width}), with NaN where it is "
            f"not known; got {array.shape}"
        )
    return array.reshape(len(rows), width)
