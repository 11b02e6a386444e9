"""Read lists, tables and graphs of edges into sparse rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from .._base.arguments import Ints, real_array
from .._base.labels import Labels, positions
from .._base.sparse_rows import SparseRows


def edge_list(graph: Any, players: Labels | None = None) -> Any:
    """Return the (source, target) pairs of a list, a table, a game, a networkx graph or a matrix.

    A matrix is laid out like `Game.block_norms`, over these players unless it has labels.
    """
    if _is_matrix(graph, players):
        return _entries(graph, players)
    if hasattr(graph, "blocks"):
        ends = zip(graph.blocks.columns.tolist(), graph.blocks.targets.tolist(), strict=True)
        return [(graph.players[source], graph.players[target]) for source, target in ends]
    if hasattr(graph, "is_directed"):
        return list((graph if graph.is_directed() else graph.to_directed(as_view=True)).edges())
    if hasattr(graph, "columns"):
        if not {"source", "target"} <= set(graph.columns):
            raise ValueError("a table of edges needs the columns 'source' and 'target'")
        return list(zip(graph["source"], graph["target"], strict=True))
    return graph if isinstance(graph, np.ndarray) else list(graph)


def _is_matrix(graph: Any, players: Labels | None) -> bool:
    if hasattr(graph, "iloc"):
        return set(graph.index) == set(graph.columns)
    if isinstance(graph, list) and all(
        isinstance(row, list) and len(row) == len(graph) for row in graph
    ):
        graph = np.array(graph)
    shape: Any = getattr(graph, "shape", ())
    if (
        len(shape) != 2
        or shape[0] != shape[1]
        or np.dtype(getattr(graph, "dtype", "O")).kind not in "biuf"
    ):
        return False
    # Two pairs of numbers are a matrix only if no two edges could look like that.
    if shape != (2, 2) or sparse.issparse(graph) or graph.dtype.kind == "b":
        return True
    if players is not None and len(players) > 2:
        return False
    return graph.dtype.kind == "f" or (graph.max() <= 1 and not graph.diagonal().any())


def _entries(matrix: Any, players: Labels | None) -> list[tuple[Any, Any]]:
    if hasattr(matrix, "iloc"):
        players, matrix = list(matrix.index), matrix[matrix.index].to_numpy(dtype=float)
    entries = sparse.coo_array(
        matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=float)
    )
    size = entries.shape[0]
    labels = range(size) if players is None else players
    if size % len(labels):
        raise ValueError(f"a matrix of edges must have {len(labels)} rows and columns, got {size}")
    targets, sources = (ends // (size // len(labels)) for ends in entries.nonzero())
    pairs = dict.fromkeys(zip(sources.tolist(), targets.tolist(), strict=True))
    return [(labels[source], labels[target]) for source, target in pairs if source != target]


def edge_positions(name: str, graph: Any, players: Labels) -> tuple[Ints, Ints]:
    """Return the positions of the sources and of the targets."""
    edges = edge_list(graph, players)
    if isinstance(edges, np.ndarray) and edges.ndim == 2 and edges.shape[1] == 2:
        ends = edges.ravel()
    elif all(isinstance(edge, tuple | list | np.ndarray) and len(edge) == 2 for edge in edges):
        ends = [end for edge in edges for end in edge]  # type: ignore[assignment]
    else:
        raise ValueError(f"{name} must be (source, target) pairs or a networkx graph")
    sources, targets = positions(name, ends, players).reshape(-1, 2).T
    if (sources == targets).any():
        player = players[int(sources[sources == targets][0])]
        raise ValueError(f"{name} has an edge from {player!r} to itself")
    return sources, targets


def distinct_edges(name: str, graph: Any, players: Labels) -> SparseRows:
    """Return a graph's edges once each, without values."""
    if isinstance(graph, SparseRows):
        return graph
    sources, targets = edge_positions(name, graph, players)
    codes = np.sort(targets * len(players) + sources)
    codes = codes[np.diff(codes, prepend=-1) != 0]
    starts = np.searchsorted(codes, np.arange(len(players) + 1) * len(players))
    return SparseRows(starts, codes % len(players), np.empty((len(codes), 0)))


def penalty_rows(name: str, factors: Any, players: Labels) -> SparseRows:
    """Read (source, target, factor) triples, a mapping from edges, or a graph with "factor"s."""
    if isinstance(factors, SparseRows):
        return factors
    if hasattr(factors, "is_directed"):
        factors = factors.to_directed(as_view=True).edges(data="factor")
    elif isinstance(factors, Mapping):
        factors = [(*edge, factor) for edge, factor in factors.items()]
    triples = list(factors)
    if not all(isinstance(t, tuple | list | np.ndarray) and len(t) == 3 for t in triples):
        raise ValueError(f"{name} must be (source, target, factor) triples")
    sources, targets = edge_positions(name, [triple[:2] for triple in triples], players)
    values = real_array(f"each factor in {name}", [triple[2] for triple in triples]).astype(float)
    if not (values >= 0).all():
        raise ValueError(f"{name} must be at least 0, got {triples[np.argmin(values >= 0)]}")
    _, first, edge = np.unique(
        targets * len(players) + sources, return_index=True, return_inverse=True
    )
    clashing = values != values[first][edge]
    if clashing.any():
        raise ValueError(f"the edge {tuple(triples[clashing.argmax()][:2])} is given two factors")
    return SparseRows.of_edges(sources[first], targets[first], values[first], len(players))


def known_and_forbidden(known: Any, forbidden: Any, players: Labels) -> SparseRows:
    """Return penalty factors of 0 on known edges and infinity on forbidden ones."""
    free = distinct_edges("known_edges", [] if known is None else known, players)
    barred = distinct_edges("forbidden_edges", [] if forbidden is None else forbidden, players)
    both = np.intersect1d(free.codes, barred.codes)
    if len(both):
        target, source = divmod(int(both[0]), len(players))
        raise ValueError(f"the edge {players[source], players[target]} is known and forbidden")
    targets, sources = np.divmod(np.concatenate([free.codes, barred.codes]), len(players))
    factors = np.repeat([0, np.inf], [len(free.columns), len(barred.columns)])
    return SparseRows.of_edges(sources, targets, factors, len(players))
