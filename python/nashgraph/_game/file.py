"""The saved form of a game, described in docs/file-format.md."""

from collections.abc import Callable
from typing import Any

from .._base import archive, label_codes
from .._base.arguments import Floats, Mask
from .._base.labels import Labels, as_labels, marked
from .blocks import BlockMatrix

VERSION = 1


def write(
    path: archive.FilePath,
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
        "format": "nashgraph.Game",
        "version": VERSION,
        "budget": budget,
        "tolerance": tolerance,
    }
    for name, labels in (("players", players), ("actions", actions)):
        header[name] = None if isinstance(labels, range) else label_codes.encode(tuple(labels))
    arrays = {
        "indptr": blocks.starts.astype("<i8"),
        "indices": blocks.columns.astype("<i8"),
        "blocks": blocks.values.astype("<f8", copy=False),
        "offset": offset.astype("<f8", copy=False),
        "solved": solved,
    }
    archive.write(path, header, arrays)


def read[Built](path: archive.FilePath, build: Callable[..., Built]) -> Built:
    return archive.read(path, "Game", VERSION, lambda opened: _read_game(opened, build))


def _read_game[Built](opened: archive.Archive, build: Callable[..., Built]) -> Built:
    header, array = opened.header, opened.array
    blocks = BlockMatrix(array("indptr", "i", 1), array("indices", "i", 1), array("blocks", "f", 3))
    offset, solved = array("offset", "f", 2), array("solved", "b", 1)
    n, k = offset.shape
    if (blocks.n_rows, len(solved), blocks.n_actions) != (n, n, k):
        raise ValueError("the sizes of its arrays do not agree")
    blocks.validate()
    named: Any = [label_codes.decode(header[name]) for name in ("players", "actions")]
    players = as_labels("players", named[0], n)
    return build(
        blocks.to_sparse(),
        k,
        offset,
        header["budget"],
        players,
        named[1],
        tolerance=header["tolerance"],
        unsolved=marked(players, ~solved),
    )
