"""Turn whatever holds joint actions into an array that the core can read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints, Mask, finite_array, real_array
from .._base.extras import require
from .._base.labels import Labels, abridged, positions
from .panel import Panel, changed, refuse_cells

_READ_IN_PLACE = tuple(map(np.dtype, ["f8", "f4", "i8", "i4", "i2", "u1"]))


def is_table(X: Any) -> bool:
    return hasattr(X, "columns") or hasattr(X, "dims")


def as_frame(X: Any) -> Any:
    """Turn an xarray DataArray into a wide table, and leave anything else as it is."""
    if not hasattr(X, "dims"):
        return X
    from .data_arrays import as_wide_table

    return as_wide_table(X)


def as_rows(X: Any) -> Any:
    """Turn one row of a table, or a DataArray, into a wide table."""
    if hasattr(X, "iloc") and X.ndim == 1:
        return X.to_frame().T.infer_objects()
    return as_frame(X)


def as_panel(X: Any) -> Panel:
    """Accept a Panel, an array, or a wide table, whose rows keep their order."""
    return with_rows(X, False)[0]


def with_rows(X: Any, in_time_order: bool) -> tuple[Panel, Ints]:
    """Return the panel, in time order if asked, and the row of X behind each of its rows."""
    if is_table(X):
        require("pandas")
        from .tables import read_table, without_index

        X = as_frame(X)
        table = read_table(without_index(X) if hasattr(X, "iloc") and not in_time_order else X)
        return Panel(*table[:-1]), table.rows
    panel = X if isinstance(X, Panel) else Panel(X)
    if panel.periods is None or (np.diff(panel.periods) > 0).all():
        return panel, np.arange(len(panel))
    if not in_time_order:
        return changed(panel, periods=None), np.arange(len(panel))
    order = np.argsort(panel.periods)
    return panel[order], order


def by_player(name: str, values: Any, players: Labels) -> Any:
    """Put a pandas Series in the order of labelled players; leave anything else as it is."""
    if not hasattr(values, "to_frame") or not hasattr(values, "iloc") or isinstance(players, range):
        return values
    missing = [player for player in players if player not in values.index]
    if missing:
        raise ValueError(f"{name} has no value for the players {abridged(missing)}")
    return values.loc[list(players)]


def readable(values: NDArray[Any]) -> NDArray[Any]:
    """Return the array itself if the core reads its type, and a float64 copy otherwise."""
    if values.dtype in _READ_IN_PLACE and values.flags.aligned:
        return values
    return values.astype(float)


def joint_actions(x: Any, players: Labels, actions: Labels) -> tuple[NDArray[Any], bool]:
    """Return x as (T, n, k) in the order of these labels, and whether it was a single (n, k)."""
    n, k = len(players), len(actions)
    if isinstance(x, Panel) or is_table(x):
        panel, rows = with_rows(x := as_frame(x), False)
        array = aligned(panel, players, actions)
        if len(array) < len(x):  # Results line up with the table, so its empty rows come back.
            present, array = array, np.full((len(x), *array.shape[1:]), np.nan)
            array[rows] = present
    elif np.ma.is_masked(x):
        array = Panel(x[None] if x.shape == (n, k) else np.ma.atleast_2d(x)).values
    else:
        array = real_array("x", by_player("x", x, players))
    single = array.shape == (n, k) or (k == 1 and array.shape == (n,))
    if not (single or array.shape[1:] == (n, k) or (k == 1 and array.shape[1:] == (n,))):
        raise ValueError(f"x must have shape ({n}, {k}) or (T, {n}, {k}), got {array.shape}")
    if array.size == 0:
        raise ValueError(f"x must hold at least one sample, got shape {array.shape}")
    return readable(array.reshape(-1, n, k)), single


def some_actions(
    name: str, given: Any, players: Labels, actions: Labels, whole: bool = False
) -> tuple[Floats, Mask]:
    """Read some players' actions: return (n, k), with 0 for the rest, and who was listed.

    A mapping, a Series or a table with a row per player may leave players out. One number stands
    for each of a player's actions. Unless they must be `whole`, actions left out by name are 0.
    """
    n, k = len(players), len(actions)
    values, listed = np.zeros((n, k)), np.zeros(n, dtype=bool)
    if hasattr(given, "iterrows"):
        given = dict(given.iterrows())
    if not hasattr(given, "items"):
        array = finite_array(name, given)
        if array.shape not in ((), (n,), (n, k)):
            raise ValueError(
                f"{name} must map players to actions, or have shape ({n}, {k}); got {array.shape}"
            )
        return values + (array[:, None] if array.ndim == 1 else array), ~listed
    entries = dict(given.items())
    for place, (player, own) in zip(
        positions(name, entries, players), entries.items(), strict=True
    ):
        if hasattr(own, "items") and not isinstance(actions, range):
            named = dict(own.items())
            if not set(named) <= set(actions) or (whole and len(named) < k):
                raise ValueError(f"{name} must give {player!r} the actions {abridged(actions)}")
            own = [named.get(action, 0) for action in actions]
        action = finite_array(f"{name} for {player!r}", own)
        if action.shape not in ((), (k,)):
            raise ValueError(f"{name} must give {player!r} one number or {k}, got {action.shape}")
        values[place], listed[place] = action, True
    return values, listed


def aligned(panel: Panel, players: Labels, actions: Labels) -> NDArray[Any]:
    """Return the values in the order of these labels; unlabelled axes go by position."""
    values = panel.values
    for axis, kind, own, wanted in (
        (1, "player", panel.players, players),
        (2, "action", panel.actions, actions),
    ):
        labelled = not isinstance(own, range) and not isinstance(wanted, range)
        if labelled and own != wanted and (axis == 1 or len(own) > 1 or len(wanted) > 1):
            present = set(own)
            if missing := [label for label in wanted if label not in present]:
                raise ValueError(f"the data lack the game's {kind}s {abridged(missing)}")
            values = values.take(positions("the game", wanted, own), axis=axis)
    return values


def finite_samples(samples: NDArray[Any]) -> Floats:
    """Return (T, n, k) samples as float64, for work that does not pass through the core's check."""
    panel = Panel(samples)
    refuse_cells(panel, "infinity", np.isinf(samples))
    refuse_cells(panel, "NaN (a blank or masked cell)", np.isnan(samples))
    return np.asarray(samples, dtype=float)


def sample_weights(weights: Any, n_samples: int) -> Floats | None:
    if weights is None:
        return None
    array = finite_array("sample_weight", weights)
    if array.shape != (n_samples,):
        raise ValueError(f"sample_weight must have shape ({n_samples},), got {array.shape}")
    if array.min() < 0 or array.max() == 0:
        raise ValueError("sample_weight must be at least zero everywhere, and not all 0")
    return array
