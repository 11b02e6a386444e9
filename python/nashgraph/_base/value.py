"""Equality, pickling and immutability for frozen dataclasses that hold arrays."""

from dataclasses import fields
from typing import Any

import numpy as np

from .arguments import read_only


class Value:
    """Base of ``@dataclass(frozen=True, eq=False)`` classes: equal when all fields are."""

    def _set(self, **state: Any) -> None:
        for value in state.values():
            for item in (
                value if isinstance(value, tuple) and hasattr(value, "_fields") else [value]
            ):
                if isinstance(item, np.ndarray):
                    read_only(item)
        self.__dict__.update(state)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return all(
            map(_same, self.__getstate__().values(), other.__getstate__().values(), strict=True)
        )


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        numbers = all(np.asarray(item).dtype.kind == "f" for item in (first, second))
        return np.array_equal(first, second, equal_nan=numbers)
    if isinstance(first, tuple | range) and isinstance(second, tuple | range):
        return len(first) == len(second) and all(map(_same, first, second, strict=True))
    if isinstance(first, dict) and isinstance(second, dict):
        return _same(tuple(first.items()), tuple(second.items()))
    return bool(first == second)
