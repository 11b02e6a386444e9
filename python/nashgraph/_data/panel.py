"""Joint actions with their labels."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arguments import Ints, real_array
from .._base.extras import require
from .._base.labels import Labels, abridged, as_labels, counted, taken
from .._base.value import Value

if TYPE_CHECKING:
    import pandas

_MOST_SERIES = 2**31 - 1


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Panel(Value):
    """An array of joint actions, with names for its observations, players and actions.

    Parameters
    ----------
    values : array of shape (T, n, k), or (T, n) for k = 1
        NaN and masked cells are missing. The array is viewed, not copied.
    observations, players, actions : lists of distinct labels, optional
    periods : rising integers of shape (T,), optional
        Each row's place in time. Only rows whose periods differ by 1 count as adjacent.
        By default each row follows the one before.

    Examples
    --------
    >>> Panel([[1.0, 2.0], [3.0, 5.0]], players=["Ohio", "Iowa"])
    Panel(2 observations, 2 players, 1 action; players 'Ohio', 'Iowa')
    """

    values: NDArray[Any]
    observations: Labels
    players: Labels
    actions: Labels
    periods: Ints | None

    def __init__(
        self,
        values: ArrayLike,
        observations: Iterable[Hashable] | None = None,
        players: Iterable[Hashable] | None = None,
        actions: Iterable[Hashable] | None = None,
        periods: ArrayLike | None = None,
    ) -> None:
        array = real_array("X", values)
        if np.ma.is_masked(values):
            array = np.where(np.ma.asarray(values).mask, np.nan, array)
        if array.ndim not in (2, 3) or array.size == 0:
            raise ValueError(
                "X must have shape (samples, players, actions) or (samples, players), "
                f"with at least one of each; got {array.shape}"
            )
        if array[0].size > _MOST_SERIES:
            raise ValueError(
                f"X has {array[0].size:,} actions per sample; the limit is {_MOST_SERIES:,}"
            )
        array = array[:, :, None] if array.ndim == 2 else array.view()
        if periods is not None:
            periods = np.array(periods)
            rising = periods.dtype.kind in "iu" and periods.shape == array.shape[:1]
            if not rising or (periods[1:] <= periods[:-1]).any():
                raise ValueError(f"periods must be {len(array)} rising whole numbers")
        self._set(
            values=array,
            observations=as_labels("observations", observations, array.shape[0]),
            players=as_labels("players", players, array.shape[1]),
            actions=as_labels("actions", actions, array.shape[2]),
            periods=periods,
        )

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        observation: Hashable | None = None,
        player: Hashable | None = None,
        actions: Hashable | Iterable[Hashable] | None = None,
    ) -> Panel:
        """Read a long or a wide pandas or polars table.

        Parameters
        ----------
        observation : name of a column or an index level, optional
            Numbers, dates, periods and ordered categories are put in time order, and gaps in
            them are noticed. By default, the index.
        player : name of a column or an index level, optional
            Given, the table is long: one row per observation and player. Left out, it is wide:
            one column per player, or per (player, action) pair under two levels of columns.
        actions : column names, optional
            The columns to read. By default, all the others.
        """
        require("pandas")
        from .tables import read_table

        return cls(*read_table(frame, observation, player, actions)[:-1])

    def to_frame(self) -> pandas.DataFrame:
        """Return a wide table: a column per player, or per (player, action) pair if k > 1."""
        pandas = require("pandas")
        players, actions, rows = (
            pandas.Index(getattr(labels, "labels", labels), tupleize_cols=False)
            for labels in (self.players, self.actions, self.observations)
        )
        if len(actions) > 1:
            players = pandas.MultiIndex.from_product([players, actions])
        return pandas.DataFrame(self.values.reshape(len(self), -1), rows, players, copy=True)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Any:
        """Return a Panel of the observations asked for; with more axes, index the values."""
        if isinstance(rows, tuple):
            if len(rows) != 2 or rows[1] is not Ellipsis:
                return self.values[rows]
            rows = rows[0]
        kept = np.atleast_1d(np.arange(len(self))[rows])
        # Shuffled rows remember their periods, and a fit puts them in order again.
        periods = kept if self.periods is None else self.periods[kept]
        return changed(
            self,
            values=Panel(self.values[kept]).values,
            observations=taken(self.observations, kept),
            periods=periods if len(np.unique(kept)) == len(kept) else None,
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        sizes = ", ".join(
            map(counted, self.shape, ("observation", "player", "action"), strict=True)
        )
        return f"Panel({sizes}; players {abridged(self.players, 3)})"


def changed(panel: Panel, **fields: Any) -> Panel:
    """Return a panel with other fields, which are known to be valid."""
    result = Panel.__new__(Panel)
    result.__setstate__(panel.__getstate__() | fields)
    return result


def refuse_cells(panel: Panel, fault: str, cells: Any, advice: str = "") -> None:
    """Raise an error that names the first marked cell, if there is one."""
    if cells.any():
        t, i, a = map(int, np.unravel_index(cells.argmax(), panel.shape))
        raise ValueError(
            f"found {fault} at sample {panel.observations[t]!r}, player {panel.players[i]!r}, "
            f"action {panel.actions[a]!r}{advice}"
        )
