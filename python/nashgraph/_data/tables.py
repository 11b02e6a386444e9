"""Read long and wide tables into the arguments of a Panel."""

import unicodedata
from collections.abc import Hashable
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arguments import Floats, Ints, require_room
from .._base.labels import Labels, abridged, restore_integers
from .timeline import arrange

_MOST_CELLS = 10**9
_TOTALS = {"total", "totals", "grand total", "sum"}
TIME_NAMES = {"date", "time", "timestamp", "year", "month", "quarter", "week", "day", "period"}


class Table(NamedTuple):
    """The arguments of a Panel, and the row of a wide table behind each observation."""

    values: Floats
    observations: Labels
    players: Labels
    actions: Labels
    periods: Ints | None
    rows: Ints


def read_table(
    frame: Any, observation: Any = None, player: Any = None, actions: Any = None
) -> Table:
    frame = as_pandas(frame)
    if isinstance(observation, list) or isinstance(player, list):
        raise TypeError("observation= and player= each name one column; combine several first")
    _check_header(frame)
    names = _value_columns(frame, actions, (observation, player))
    times = _key(frame, observation)
    owners = None if player is None else _key(frame, player)
    values = _values(frame, names)

    # Spreadsheets leave rows with nothing in them; a row with numbers must say whose they are.
    kept = np.ones(len(frame), dtype=bool)
    for name, key in ((observation, times), (player, owners)):
        if key is not None and (blank := _blank(key)).any():
            if (orphans := blank & ~np.isnan(values).all(axis=1)).any():
                raise ValueError(f"row {orphans.argmax()} has values but no {name or 'index'!r}")
            kept &= ~blank
    if observation is None and isinstance(frame.index, pd.RangeIndex) and np.isnan(values).any():
        kept &= ~np.isnan(values).all(axis=1)
    if not kept.any():
        raise ValueError("the table has no rows with values")
    rows = np.flatnonzero(kept)
    if len(rows) < len(frame):
        times, values = times[rows], values[rows]
    when, observations, periods = arrange(times, observation or times.name or "the index")

    if owners is None:
        who, players, what, labels = _wide_columns(names, observation)
        if len(observations) < len(when):
            _refuse_repeats(when, lambda row: f"the observation {observations[int(when[row])]!r}")
        if not (when[1:] > when[:-1]).all():
            order = np.argsort(when)
            rows, values = rows[order], values[order]
        cells: tuple[Any, ...] = slice(None), who, what
    else:
        who, players = _distinct(owners[kept], player)
        _refuse_repeats(
            when * len(players) + who,
            lambda row: f"the pair ({observations[int(when[row])]!r}, {players[who[row]]!r})",
        )
        labels, cells = names, (when, who, slice(None))
    shape = len(observations), len(players), len(labels)
    require_room("the panel", *shape, most=_MOST_CELLS)
    if owners is None and np.array_equal(who * shape[2] + what, np.arange(shape[1] * shape[2])):
        return Table(values.reshape(shape), observations, players, labels, periods, rows)
    panel = np.full(shape, np.nan)
    panel[cells] = values
    return Table(panel, observations, players, labels, periods, rows)


def without_index(frame: Any) -> Any:
    """Return a wide table whose rows go by position."""
    _refuse_total(frame.index)
    _check_header(frame)
    return frame.reset_index(drop=True)


def _refuse_total(labels: Any) -> None:
    last = labels.dropna()[-1:].tolist() if labels.dtype.kind in "OUT" else []
    if last and str(last[0]).strip().casefold() in _TOTALS:
        raise ValueError(f"the last row, {last[0]!r}, is a total and no observation; drop it")


def _check_header(frame: Any) -> None:
    columns = frame.columns
    if columns.has_duplicates:
        raise ValueError(f"the column {columns[columns.duplicated()][0]!r} repeats")
    header = f"{frame.index.name or ''}{''.join(map(str, columns[:2]))}"
    for mark in ";\t|" if len(columns) <= 1 else "":
        if mark in header:
            raise ValueError(
                f"the table has the single column {header!r}; read the file with sep={mark!r}"
            )


def _values(frame: Any, names: list[Any]) -> Floats:
    chosen = frame if len(names) == frame.shape[1] and names == list(frame) else frame[names]
    if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in set(chosen.dtypes)):
        return chosen.to_numpy(dtype=float, copy=True)
    return np.column_stack([_numbers(frame[name], name) for name in names])


def as_pandas(frame: Any) -> Any:
    if isinstance(frame, pd.DataFrame):
        return frame
    if hasattr(frame, "get_columns"):  # polars, without the pyarrow that to_pandas() needs.
        return pd.DataFrame({column.name: _from_polars(column) for column in frame.get_columns()})
    raise TypeError(f"expected a pandas or polars DataFrame, got {type(frame).__name__}")


def _from_polars(column: Any) -> Any:
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(column.to_list(), list(column.dtype.categories), ordered=True)
    if zone := getattr(column.dtype, "time_zone", None):
        return pd.DatetimeIndex(column.to_numpy(), tz="UTC").tz_convert(zone)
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
    _distinct(pd.Index(list(frame.columns), tupleize_cols=False), "the header", False)
    return ValueError(f"the table has no column {name!r}; it has {abridged(list(frame.columns))}")


def _blank(key: Any) -> Any:
    if key.dtype.kind in "iufM":
        return np.asarray(key.isna())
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
            _refuse_total(pd.Index(cells))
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
    if padded := [text for text in labels if isinstance(text, str) and text != text.strip()]:
        raise ValueError(
            f"{name!r} has {padded[0]!r}, with a space around it; strip the names, or read the "
            "file with skipinitialspace=True"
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
        if observation is None and str(name).strip().casefold() in TIME_NAMES:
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
