"""The saved form of a game: a NumPy archive, described in docs/file-format.md."""

from __future__ import annotations

import datetime
import json
import os
import zipfile
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Mask
from .._base.extras import require
from .._base.labels import Labels, as_labels, marked
from .blocks import BlockMatrix

_Game = TypeVar("_Game")

FORMAT = "nashgraph.Game"
VERSION = 1


def write(
    path: str | os.PathLike[str],
    *,
    blocks: BlockMatrix,
    offset: Floats,
    budget: float | None,
    players: Labels,
    actions: Labels,
    tolerance: float,
    solved: Mask,
) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "budget": budget,
        "tolerance": tolerance,
        "players": _encode_all(players),
        "actions": _encode_all(actions),
    }
    arrays: dict[str, Any] = {
        "header": np.array(json.dumps(header).encode("ascii")),
        "indptr": blocks.starts.astype("<i8"),
        "indices": blocks.columns.astype("<i8"),
        "blocks": blocks.values.astype("<f8", copy=False),
        "offset": offset.astype("<f8", copy=False),
        "solved": solved,
    }
    final = Path(os.path.realpath(path))
    if not final.parent.is_dir():
        raise FileNotFoundError(f"cannot save to {path}: the folder {final.parent} does not exist")
    draft = final.with_name(f".nashgraph-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if final.exists():
                draft.chmod(final.stat().st_mode)
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def read(path: str | os.PathLike[str], build: Callable[..., _Game]) -> _Game:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_game(archive, os.fstat(file.fileno()).st_size, build)
        except (MemoryError, ImportError):
            raise
        except Exception as error:  # Damage can surface as almost any error of the parsers.
            raise ValueError(f"{path} is not a readable nashgraph game: {error}") from error


def _read_game(archive: zipfile.ZipFile, file_size: int, build: Callable[..., _Game]) -> _Game:
    def array(name: str, kind: str, ndim: int) -> Any:
        with archive.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if dtype.kind != kind or len(shape) != ndim:
                raise ValueError(f"{name} has type {dtype} and shape {shape}")
            if np.prod(shape, dtype=float) * dtype.itemsize > file_size:
                raise ValueError(f"{name} claims shape {shape}, which is more than the file holds")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    header = json.loads(array("header", "S", 0).item())
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] != VERSION:
        raise ValueError(
            f"it has format version {header['version']!r}, and this release reads version "
            f"{VERSION}; upgrade nashgraph to open a newer file"
        )
    starts, columns = array("indptr", "i", 1), array("indices", "i", 1)
    blocks, offset, solved = (
        array("blocks", "f", 3),
        array("offset", "f", 2),
        array("solved", "b", 1),
    )
    n, k = offset.shape
    if (len(starts), len(solved), blocks.shape) != (n + 1, n, (len(columns), k, k)):
        raise ValueError("the sizes of its arrays do not agree")
    if starts[0] != 0 or starts[-1] != len(columns) or (starts[1:] < starts[:-1]).any():
        raise ValueError("indptr must rise from 0 to the number of blocks")
    if ((columns < 0) | (columns >= n)).any():
        raise ValueError(f"indices must lie between 0 and {n - 1}")
    players = as_labels("players", _decode_all(header["players"]), n)
    return build(
        sparse.bsr_array((blocks, columns, starts), (n * k, n * k)),
        k,
        offset,
        header["budget"],
        players,
        _decode_all(header["actions"]),
        tolerance=header["tolerance"],
        unsolved=marked(players, ~solved),
    )


def _encode_all(labels: Any) -> list[Any] | None:
    return None if isinstance(labels, range) else [_encode(label) for label in labels]


def _decode_all(items: list[Any] | None) -> list[Hashable] | None:
    return None if items is None else [_decode(item) for item in items]


def _encode(label: Any) -> Any:
    """Return JSON's own types as they are, and others as {type: text}."""
    kind = type(label)
    if label is None or kind in (str, int, float, bool):
        return label
    if kind is tuple:
        return [_encode(part) for part in label]
    if kind is bytes:
        return {"bytes": label.hex()}
    if kind in (datetime.date, datetime.datetime) or kind.__name__ == "Timestamp":
        return {kind.__name__: label.isoformat()}
    if kind.__name__ in ("datetime64", "Decimal", "UUID"):
        return {kind.__name__: str(label)}
    raise TypeError(
        f"cannot save the label {label!r} of type {kind.__name__}; "
        "use game.replace(players=..., actions=...) to give text or numbers"
    )


def _decode(item: Any) -> Hashable:
    if isinstance(item, list):
        return tuple(map(_decode, item))
    if not isinstance(item, dict):
        return item
    from decimal import Decimal
    from uuid import UUID

    parsers: dict[str, Any] = {
        "bytes": bytes.fromhex,
        "date": datetime.date.fromisoformat,
        "datetime": datetime.datetime.fromisoformat,
        "Timestamp": lambda text: require("pandas").Timestamp(text),
        "datetime64": np.datetime64,
        "Decimal": Decimal,
        "UUID": UUID,
    }
    [(kind, text)] = item.items()
    return parsers[kind](text)
