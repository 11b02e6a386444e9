"""Check scalar and array arguments, with errors that name them."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Seed = int | np.random.Generator | np.random.RandomState | None

# The most numbers that one requested result may hold: 32 GB of float64.
_MOST_NUMBERS = 4 * 10**9


def whole_number(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, got {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return int(value)


def real_number(name: str, value: Any, *, positive: bool = False) -> float:
    """Return a finite number that is at least 0, or above 0 if `positive`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    number = float(value)
    if not math.isfinite(number) or number < 0 or (positive and number == 0):
        bound = "positive" if positive else "at least 0"
        raise ValueError(f"{name} must be finite and {bound}, got {value}")
    return number


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    if not (isinstance(value, str | bool | np.bool_ | None) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def real_array(name: str, value: Any) -> NDArray[Any]:
    """Return an array of real numbers, without a copy where `value` already is one."""
    if hasattr(value, "nnz"):
        raise TypeError(f"{name} must be a dense array, not a sparse one; call .toarray()")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype == object and all(isinstance(item, Real) for item in array.flat):
        return array.astype(float)
    if array.dtype.kind not in "biuf":
        kind = {"c": "complex numbers", "U": "text", "S": "text", "O": "text or other objects"}
        raise TypeError(
            f"{name} must hold real numbers, got {kind.get(array.dtype.kind, array.dtype)}"
        )
    return array


def finite_array(name: str, value: Any) -> Floats:
    array = np.asarray(real_array(name, value), dtype=float)
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist())
        raise ValueError(f"{name} must be finite, but has NaN or infinity at index {place}")
    return array


def require_room(what: str, *shape: int, most: int = _MOST_NUMBERS) -> None:
    count = math.prod(map(int, shape))
    if count > most:
        raise ValueError(
            f"{what} would hold {' x '.join(f'{side:,}' for side in shape)} numbers "
            f"({count * 8 / 1e9:,.1f} GB); the limit is {most:,}"
        )


def generator(random_state: Seed) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31, size=4))
    return np.random.default_rng(random_state)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
