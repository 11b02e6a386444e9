"""Give results back in the form in which the rows came."""

from typing import Any

import numpy as np

from .._base.arguments import Floats
from .._base.labels import Labels
from .panel import Panel, changed
from .samples import aligned, as_panel, as_rows, is_table


def form_of(X: Any) -> str:
    """Name the form of some rows: "panel", "table", "matrix" for (T, n), or "array"."""
    if isinstance(X, Panel):
        return "panel"
    return "table" if is_table(X) else "matrix" if np.asarray(X).ndim == 2 else "array"


def blank_rows(
    like: Any, form: str, labels: Any, groups: Labels | None, players: Labels, actions: Labels
) -> Any:
    """Return blank rows with these labels: like some given rows, or else in a named form.

    If each row has one of several groups, its label is the pair (group, label).
    """
    values = np.full((len(labels), len(players), len(actions)), np.nan)
    if hasattr(like, "get_columns"):
        return like.clear(len(labels))
    if like is not None:
        form = form_of(as_rows(like)) if np.ndim(like) > 1 or hasattr(like, "iloc") else "matrix"
    if form in ("matrix", "array"):
        return values[:, :, 0] if form == "matrix" and len(actions) == 1 else values
    if form == "panel":
        rows = list(labels) if groups is None else zip(groups, labels, strict=True)
        return Panel(values, rows, players, actions)
    import pandas as pd

    index = pd.Index(labels) if groups is None else pd.MultiIndex.from_arrays([groups, labels])
    if hasattr(like, "dims") and groups is None:
        from .data_arrays import axes

        time = axes(like)[0]
        return np.nan * like.isel({time: [0] * len(index)}).assign_coords({time: index})
    table = Panel(values, None, players, actions).to_frame() if like is None else as_rows(like)
    return pd.DataFrame(np.nan, index, table.columns)


def shaped_like(X: Any, values: Floats, players: Labels, actions: Labels) -> Any:
    """Return (T, n, k) values with X's type, labels and order, less the columns of others."""
    table = as_rows(X)
    if isinstance(X, Panel):
        kept = _kept(X, players, actions)
        ordered = aligned(Panel(values, None, players, actions), *kept)
        return changed(X, values=ordered, players=kept[0], actions=kept[1])
    if not is_table(table):
        return values.reshape(np.shape(X))
    import pandas as pd

    from .tables import as_pandas

    # Reading a row of column numbers as X was read tells where each series came from.
    columns = as_pandas(table).columns
    numbers = as_panel(pd.DataFrame([np.arange(len(columns))], columns=columns))
    origins = aligned(numbers, players, actions).ravel().astype(int)
    order = np.argsort(origins)
    flat, columns = values.reshape(len(values), -1)[:, order], columns[origins[order]]
    if hasattr(X, "dims"):
        from .data_arrays import like_array

        return like_array(X, flat, columns)
    if not hasattr(X, "iloc"):
        return type(X)(dict(zip(columns, flat.T, strict=True)))
    if X.ndim == 1:
        return pd.Series(flat[0], columns, name=X.name)
    return pd.DataFrame(flat, X.index, columns)


def _kept(panel: Panel, players: Labels, actions: Labels) -> tuple[Labels, Labels]:
    """Return the panel's labels, less those that the model lacks."""
    kept = []
    for own, fitted in ((panel.players, players), (panel.actions, actions)):
        known = set(fitted)
        kept.append(
            own if len(own) == len(fitted) else tuple(label for label in own if label in known)
        )
    return kept[0], kept[1]
