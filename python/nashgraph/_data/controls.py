"""Read the outside variables that move players: shared by all, or each player's own."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, real_array
from .._base.labels import Labels, abridged
from .panel import Panel
from .samples import aligned

_MOST_CATEGORIES = 500


def column_of(name: Hashable) -> Hashable:
    """Return the column behind a control, which for a category's indicator is part of its name."""
    return name[0] if isinstance(name, tuple) else name


class Controls(NamedTuple):
    """Variables along the first axis and observations along the last, with NaN where blank."""

    values: Floats  # (m, T) if shared, and (m, n, T) if each player's own.
    names: tuple[Hashable, ...]  # A category's indicator is named (column, category).

    @property
    def own(self) -> bool:
        return self.values.ndim == 3

    def like(self, names: tuple[Hashable, ...]) -> Floats:
        """Return the variables with these names. A category that does not occur here is 0."""
        columns = set(map(column_of, self.names))
        missing = [name for name in names if column_of(name) not in columns]
        if missing:
            raise ValueError(f"the controls lack {abridged(missing)}")
        if unknown := [
            name for name in self.names if isinstance(name, tuple) and name not in names
        ]:
            raise ValueError(f"the controls have categories unseen in fitting: {abridged(unknown)}")
        found = dict(zip(self.names, self.values, strict=True))
        return np.array([found.get(name, 0 * self.values[0]) for name in names])


def read_controls(
    controls: Any, X: Any, players: Labels, rows: Ints, partly: bool = False
) -> Controls:
    """Return the controls of these rows of X. Labelled tables are matched by label.

    With `partly`, the rows that no label matches are blank.
    """
    if isinstance(controls, Panel):
        values = aligned(controls, players, controls.actions)
        labels, read = (
            controls.observations,
            Controls(values.astype(float).T, tuple(controls.actions)),
        )
    elif hasattr(controls, "columns") or hasattr(controls, "to_frame"):
        from .tables import as_pandas

        frame = as_pandas(controls if hasattr(controls, "columns") else controls.to_frame())
        labels, read = frame.index, _from_table(frame, players)
    else:
        labels, read = range(len(controls)), _from_array(controls)
    if read.own and read.values.shape[1] != len(players):
        raise ValueError(
            f"controls must have shape (T, m), or (T, {len(players)}, m) for each player's own; "
            f"got {read.values.T.shape}"
        )
    if np.isinf(read.values).any():
        name = read.names[int(np.argwhere(np.isinf(read.values))[0, 0])]
        raise ValueError(f"the control {name!r} holds infinity")
    order = _matched(labels, X, rows, partly)
    return read._replace(values=np.where(order < 0, np.nan, read.values.take(order, axis=-1)))


def _matched(own: Any, X: Any, rows: Ints, partly: bool) -> Ints:
    """Return the row of the controls that belongs to each of these rows of X, or −1."""
    theirs: Any = X.observations if isinstance(X, Panel) else getattr(X, "index", None)
    unlabelled = (type(labels).__name__ in ("range", "RangeIndex") for labels in (own, theirs))
    if not hasattr(theirs, "__len__") or any(unlabelled):
        if partly:
            return np.full(len(rows), -1)
        if len(own) != len(X):
            raise ValueError(f"controls must have one row per row of X ({len(X)}), got {len(own)}")
        return rows
    if (
        own.equals(theirs)
        if hasattr(own, "equals") and hasattr(theirs, "equals")
        else own == theirs
    ):
        return rows
    own, theirs = list(own), list(theirs)
    place = {label: row for row, label in enumerate(own)}
    order = np.array([place.get(theirs[row], -1) for row in rows.tolist()], dtype=int)
    if len(place) < len(own):
        if partly:
            return np.full(len(rows), -1)
        raise ValueError("the controls' index repeats, so it must be the same as the index of X")
    if not partly and (missing := [theirs[row] for row in rows[order < 0]]):
        raise ValueError(f"the controls have no row for the observations {abridged(missing, 3)}")
    return order


def _from_array(controls: Any) -> Controls:
    array = np.ma.filled(controls.astype(float), np.nan) if np.ma.is_masked(controls) else controls
    if np.asarray(array).dtype.kind in "US" and np.ndim(array) == 1:
        categories, codes = np.unique(array, return_inverse=True)
        return _indicators(0, codes, categories.tolist())
    values = real_array("controls", array).astype(float)
    if values.ndim not in (1, 2, 3):
        raise ValueError(f"controls must have shape (T, m) or (T, n, m), got {values.shape}")
    values = np.atleast_2d(values.T)
    return Controls(values, tuple(range(len(values))))


def _from_table(frame: Any, players: Labels) -> Controls:
    owners = frame.columns.get_level_values(0)
    if not isinstance(players, range) and set(owners) == set(players):
        panel = Panel.from_frame(frame.set_axis(np.arange(len(frame))))
        return Controls(aligned(panel, players, panel.actions).T, tuple(panel.actions))
    parts = [_from_column(name, column) for name, column in frame.items()]
    return Controls(np.vstack([part.values for part in parts]), sum((p.names for p in parts), ()))


def _from_column(name: Hashable, column: Any) -> Controls:
    import pandas as pd

    column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        return Controls(column.to_numpy(dtype=float, na_value=np.nan)[None], (str(name),))
    codes, categories = pd.factorize(column)
    numeric = pd.to_numeric(categories.astype(str), errors="coerce").notna().mean() > 0.5
    if numeric and not isinstance(column.dtype, pd.CategoricalDtype):
        raise ValueError(
            f"the control {name!r} holds numbers as text, such as {categories[0]!r}; "
            "convert it to numbers, or with .astype('category')"
        )
    return _indicators(str(name), codes, categories.tolist())


def _indicators(name: Hashable, codes: Ints, categories: list[Hashable]) -> Controls:
    if len(categories) > min(_MOST_CATEGORIES, max(len(codes) // 2, 1)) and len(codes) > 20:
        raise ValueError(
            f"the control {name!r} has {len(categories):,} categories in {len(codes):,} rows; "
            f"the limit is {_MOST_CATEGORIES}, and one per two rows. Stacked units go in groups="
        )
    values = np.where(codes < 0, np.nan, codes == np.arange(len(categories))[:, None])
    return Controls(values, tuple((name, category) for category in categories))
