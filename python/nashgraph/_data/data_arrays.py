"""Read an xarray DataArray as a wide table, and write results back in its shape."""

from typing import Any

import pandas as pd

from .tables import TIME_NAMES

_OBSERVATIONS = TIME_NAMES | {"t", "obs", "observation", "sample", "step"}
_PLAYERS = {"player", "agent", "node"}
_ACTIONS = {"action", "variable", "feature"}


def as_wide_table(array: Any) -> Any:
    ordered = array.transpose(*axes(array))
    time, *others = (ordered.get_index(dim) for dim in ordered.dims)
    columns = others[0] if len(others) == 1 else pd.MultiIndex.from_product(others)
    return pd.DataFrame(ordered.to_numpy().reshape(len(time), -1), time, columns)


def like_array(array: Any, values: Any, columns: Any) -> Any:
    """Return the values of some of the wide table's columns, laid out as the array is."""
    dims = axes(array)
    kept = {dim: columns.unique(level) for level, dim in enumerate(dims[1:]) if dim in array.coords}
    ordered = array.transpose(*dims).sel(kept)
    return ordered.copy(data=values.reshape(ordered.shape)).transpose(*array.dims)


def axes(array: Any) -> list[Any]:
    """Return the dimensions of observations, players and actions, in that order."""
    dims = list(array.dims)

    def named(names: set[str]) -> list[Any]:
        return [
            dim for dim in dims if str(dim).casefold().removesuffix("s") in names or dim in names
        ]

    times = named(_OBSERVATIONS) or [dim for dim in dims if array[dim].dtype.kind == "M"]
    if dims == [f"dim_{axis}" for axis in range(len(dims))]:
        times = dims[:1]
    rest = [dim for dim in dims if dim not in times]
    by_name = named(_PLAYERS) or named(_ACTIONS)
    if (
        len(times) != 1
        or len(rest) not in (1, 2)
        or not (len(rest) == 1 or by_name or times == dims[:1])
    ):
        raise ValueError(
            f"cannot tell which of the dimensions {array.dims} hold observations, players and "
            "actions; rename them 'time', 'player' and 'action'"
        )
    return times + sorted(rest, key=lambda dim: (dim in named(_ACTIONS)) - (dim in named(_PLAYERS)))
