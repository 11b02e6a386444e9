"""Read the controls of new rows, to match those that a model was fitted with."""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.labels import Labels
from .controls import Controls, column_of, read_controls
from .panel import Panel
from .past import Past
from .placing import Part, Places
from .samples import as_rows


def as_fitted(controls: Controls, fitted: Controls) -> Controls:
    if controls.own != fitted.own:
        kind = "each player's own" if fitted.own else "shared by all players"
        raise ValueError(f"the model was fitted with controls that are {kind}")
    return Controls(controls.like(fitted.names), fitted.names)


def fitted_controls(past: Past, given: Any) -> Controls | None:
    """Return the model's controls, after checking that some are given exactly if it has any."""
    if past.controls is None and given is not None:
        raise ValueError("the model was fitted without controls")
    if past.controls is not None and given is None:
        raise ValueError("the model was fitted with controls, so pass controls= here too")
    return past.controls


def new_controls(
    given: Any, parts: list[Part], places: Places, order: Ints, past: Past, players: Labels
) -> Controls | None:
    """Return the controls of the parts' rows in this order. Those of a history may be blank."""
    if (fitted := fitted_controls(past, given)) is None:
        return None
    (X, new), total = parts[-1], len(places.time)
    given = _as_one_row(given, fitted, players) if len(new) == 1 else given

    def read(owner: Any, rows: Ints, partly: bool = False) -> Floats:
        return as_fitted(read_controls(given, owner, players, rows, partly), fitted).values

    by_label = _labelled(given) and _labelled(X)
    if len(given) == total and not by_label:
        return fitted._replace(values=read(range(total), order))
    old = order < total - len(new)
    values = np.empty((*fitted.values.shape[:-1], len(order)))
    values[..., ~old] = read(X if by_label else range(len(new)), order[~old] - total + len(new))
    if len(rows := order[old]):
        matched = read(parts[0].given, rows, partly=True)
        values[..., old] = past.recall(matched, places.fitted_group[rows], places.time[rows])
    return fitted._replace(values=values)


def _labelled(table: Any) -> bool:
    if isinstance(table, Panel):
        return not isinstance(table.observations, range)
    return hasattr(table, "iloc") and type(table.index).__name__ != "RangeIndex"


def _as_one_row(given: Any, fitted: Controls, players: Labels) -> Any:
    """Give the controls of a single row an axis of rows, unless they have one."""
    if hasattr(given, "columns") or isinstance(given, Panel):
        return given
    names = {*map(column_of, fitted.names), *map(str, players)}
    if hasattr(given, "iloc"):
        return as_rows(given) if names >= set(map(str, given.index)) else given
    return np.asarray(given)[None] if np.shape(given) in ((), fitted.values.T.shape[1:]) else given
