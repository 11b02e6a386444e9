"""Describe a saved format once, and both write and read it by that description."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from . import label_codes
from .archive import Archive

_TYPES = {"float64": "f", "float32": "f", "int64": "i", "bool": "b", "text": "U", "moment": "Mif"}


class Array(NamedTuple):
    """An array of the archive. Each side of its `shape` is a number, or the name of a size that is
    the same wherever it is used: in the whole file or, if it starts with a dot, in one record."""

    kind: str
    shape: str
    below: str | None = None  # The size that its entries, which are indices, stay below.
    optional: bool = False


class Label(NamedTuple):
    """An entry of the header: a label, or lists of them. Positions are saved as null."""

    build: Callable[[Any], Any] = lambda value: value


class Record(NamedTuple):
    """An object of the header, and the arrays whose names start with its own."""

    build: Callable[..., Any]  # Takes the parts by their names.
    parts: dict[str, Array | Label | Record]
    optional: bool = False
    split: Callable[[Any], dict[str, Any]] | None = None  # Gives the parts that are no attributes.

    def write(self, value: Any, arrays: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        """Add to the arrays, and return the header. What is absent is null there."""
        header: dict[str, Any] = {}
        known = (
            value if isinstance(value, dict) else {} if self.split is None else self.split(value)
        )
        for name, part in self.parts.items():
            own = known[name] if name in known else getattr(value, name)
            if own is None or isinstance(own, range):
                header[name] = None
            elif isinstance(part, Record):
                header[name] = part.write(own, arrays, f"{prefix}{name}.")
            elif isinstance(part, Label):
                header[name] = label_codes.encode(plain(own))
            else:
                kind = {"text": str, "moment": own.dtype}.get(part.kind, part.kind)
                arrays[prefix + name] = own.astype(kind, copy=False)
        return header

    def entries(self, prefix: str = "") -> Iterator[tuple[str, Array | Label]]:
        for name, part in self.parts.items():
            yield from (
                part.entries(f"{prefix}{name}.")
                if isinstance(part, Record)
                else [(prefix + name, part)]
            )


@dataclass
class Reader:
    """Checks every size and index, since sparse products follow those blindly."""

    archive: Archive
    sizes: dict[str, int] = field(default_factory=dict)

    def record(self, record: Record, header: dict[str, Any], prefix: str = "") -> Any:
        parts: dict[str, Any] = {}
        for name, part in record.parts.items():
            if isinstance(part, Label):
                parts[name] = part.build(label_codes.decode(header[name]))
            elif part.optional and header.get(name, ()) is None:
                parts[name] = None
            elif isinstance(part, Record):
                parts[name] = self.record(part, header[name], f"{prefix}{name}.")
            else:
                parts[name] = self._array(part, prefix, name)
        return record.build(**parts)

    def _array(self, part: Array, prefix: str, name: str) -> Any:
        sides = [prefix + side if side[0] == "." else side for side in part.shape.split()]
        array = self.archive.array(prefix + name, _TYPES[part.kind], len(sides))
        for side, size in zip(sides, array.shape, strict=True):
            if size != (int(side) if side.isdigit() else self.sizes.setdefault(side, size)):
                raise ValueError(f"the sizes of its arrays do not agree, at {prefix}{name}")
        if part.below and ((array < 0) | (array >= self.sizes[part.below])).any():
            raise ValueError(f"{prefix}{name} must lie between 0 and {self.sizes[part.below] - 1}")
        return array.astype(object) if part.kind == "text" else array


def plain(value: Any) -> Any:
    """Return lists as tuples, and NumPy's numbers as Python's."""
    if isinstance(value, tuple | list):
        return tuple(map(plain, value))
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
