"""Read long and wide tables into the arguments of a Panel."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._base.arguments import Floats, Ints, require_room
from .._base.labels import abridged, restore_integers
from .timeline import arrange

_MOST_CELLS = 10**9
_TIME_NAMES = {"date", "time", "timestamp", "year", "month", "quarter", "week", "day", "period"}


def read_table(frame: Any, observation: Any, player: Any, actions: Any) -> tuple[Any, ...]:
    frame = as_pandas(frame)
    if isinstance(observation, list) or isinstance(player, list):
        raise TypeError("observation= and player= each name one column; combine several first")
    if frame.columns.has_duplicates:
        raise ValueError(f"the column {frame.columns[frame.columns.duplicated()][0]!r} repeats")
    names = _value_columns(frame, actions, (observation, player))
    times = _key(frame, observation)
    owners = None if player is None else _key(frame, player)
    values = np.column_stack([_numbers(frame[name], name) for name in names])

    # Spreadsheets leave rows with nothing in them; a row with numbers must say whose they are.
    kept = np.ones(len(frame), dtype=bool)
    for name, key in ((observation, times), (player, owners)):
        blank = np.zeros_like(kept) if key is None else _blank(key)
        orphans = blank & ~np.isnan(values).all(axis=1)
        if orphans.any():
            raise ValueError(f"row {orphans.argmax()} has values but no {name or 'index'!r}")
        kept &= ~blank
    if observation is None and isinstance(frame.index, pd.RangeIndex):
        kept &= ~np.isnan(values).all(axis=1)
    if not kept.any():
        raise ValueError("the table has no rows with values")
    when, observations, periods = arrange(times[kept], observation or times.name or "the index")

    if owners is None:
        who, players, what, labels = _wide_columns(names, observation)
        _refuse_repeats(when, lambda row: f"the observation {observations[when[row]]!r}")
        cells: tuple[Any, ...] = when[:, None], who, what
    else:
        who, players = _distinct(owners[kept], player)
        _refuse_repeats(
            when * len(players) + who,
            lambda row: f"the pair ({observations[when[row]]!r}, {players[who[row]]!r})",
        )
        labels, cells = names, (when, who, slice(None))
    shape = len(observations), len(players), len(labels)
    require_room("the panel", *shape, most=_MOST_CELLS)
    panel = np.full(shape, np.nan)
    panel[cells] = values[kept]
    return panel, observations, players, labels, periods


def as_pandas(frame: Any) -> Any:
    if isinstance(frame, pd.DataFrame):
        return frame
    if hasattr(frame, "get_columns"):  # polars, without the pyarrow that to_pandas() needs.
        return pd.DataFrame({column.name: _from_polars(column) for column in frame.get_columns()})
    raise TypeError(f"expected a pandas or polars DataFrame, got {type(frame).__name__}")


def _from_polars(column: Any) -> Any:
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(column.to_list(), list(column.dtype.categories), ordered=True)
    return column.to_numpy()


def _value_columns(frame: Any, actions: Any, keys: tuple[Any, Any]) -> list[Any]:
    if actions is None:
        taken = [key for key in keys if key is not None]
        names = [
            name
            for name in frame.columns
            if name not in taken and not (isinstance(name, tuple) and name[0] in taken)
        ]
        # pandas calls a column without a header "Unnamed: 3": a saved index, or a stray separator.
        names = [name for name in names if not str(name).startswith("Unnamed: ")]
    else:
        names = [actions] if isinstance(actions, str | int) else list(actions)
    for name in names:
        if name not in frame.columns:
            raise _no_such_column(frame, name)
    if not names:
        raise ValueError("the table has no column of actions")
    return names


def _key(frame: Any, name: Hashable | None) -> Any:
    if name is None and frame.index.nlevels > 1:
        raise ValueError(f"name the index levels {frame.index.names} as observation= and player=")
    if name is None:
        return frame.index
    if name in frame.columns:
        return pd.Index(frame[name].squeeze(axis=1) if frame[name].ndim == 2 else frame[name])
    if name in frame.index.names:
        return frame.index.get_level_values(name)
    raise _no_such_column(frame, name)


def _no_such_column(frame: Any, name: Any) -> ValueError:
    return ValueError(f"the table has no column {name!r}; it has {abridged(list(frame.columns))}")


def _blank(key: Any) -> Any:
    codes, labels = pd.factorize(key)
    empty = [isinstance(label, str) and not label.strip() for label in labels.tolist()]
    return np.array([*empty, True])[codes]


def _numbers(column: Any, name: Any) -> Floats:
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_complex_dtype(column):
        cells = column.astype(object).where(~_blank(column))
        wrong = [
            (row, cell)
            for row, cell in cells.dropna().items()
            if not isinstance(cell, Real | Decimal)
        ]
        if wrong:
            # One stray cell turns a whole column to text, so point at that cell if there is one.
            unreadable = pd.to_numeric(
                pd.Series([str(c) for _, c in wrong]), errors="coerce"
            ).isna()
            row, cell = wrong[int(unreadable.argmax())]
            raise ValueError(
                f"the column {name!r} must hold numbers, but row {row!r} holds {cell!r}. Convert "
                "it (see thousands=, decimal= and na_values= in pandas.read_csv), or leave it "
                "out of actions="
            )
        column = cells
    return column.to_numpy(dtype=float, na_value=np.nan)


def _distinct(key: Any, name: Any, sort: bool = True) -> tuple[Ints, list[Any]]:
    """Number the labels, refusing those that differ only in case, spacing or encoding."""
    codes, found = pd.factorize(key)
    labels = restore_integers(found.tolist())
    spellings: dict[str, Any] = {}
    for label in labels:
        folded = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split()).rstrip(
            ".\0"
        )
        if spellings.setdefault(folded, label) is not label:
            raise ValueError(
                f"{name!r} has both {spellings[folded]!r} and {label!r}; "
                "give them one spelling, or names that differ by more than case and spaces"
            )
    if not sort:
        return codes, labels
    order = sorted(range(len(labels)), key=lambda i: (isinstance(labels[i], str), labels[i]))
    return np.argsort(order)[codes], [labels[i] for i in order]


def _wide_columns(names: list[Any], observation: Any) -> tuple[Ints, list[Any], Ints, Any]:
    if all(isinstance(name, tuple) and len(name) == 2 for name in names):
        owners, actions = (pd.Index(level) for level in zip(*names, strict=True))
        return (*_distinct(owners, "the header", False), *_distinct(actions, "the header", False))
    for name in names:
        if observation is None and str(name).strip().casefold() in _TIME_NAMES:
            raise ValueError(
                f"the column {name!r} looks like time, not like a player: use "
                f"Panel.from_frame(frame, observation={name!r}), with player= for a long table"
            )
    who, players = _distinct(pd.Index(names, tupleize_cols=False), "the header", False)
    return who, players, np.zeros_like(who), range(1)


def _refuse_repeats(codes: Ints, describe: Any) -> None:
    repeated = pd.Index(codes).duplicated()
    if repeated.any():
        raise ValueError(f"{describe(int(repeated.argmax()))} appears in more than one row")
