"""Take (I − W) x = c apart along the strongly connected components of the graph.

On a component C, write I − W_CC = U diag(s) V'. Its actions are

    x_C = (I − W_CC)⁺ (c_C + inputs from upstream) + V₀ a,   provided U₀' (c_C + inputs) = 0,

where U₀ and V₀ belong to the singular values within the tolerance. Players on no cycle are
components whose matrix is I. Components of one size are decomposed together.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints, Mask
from .._base.interrupts import interruptible
from .._base.sparse_rows import SparseRows
from .blocks import BlockMatrix

LARGEST_COMPONENT = 4096  # Players times actions.


class Flow(NamedTuple):
    """The subspace x = L x + V a, with its rows ordered upstream first, as the core takes it."""

    links: SparseRows  # L = inverse @ inputs
    sources: SparseRows  # V₀, scaled so that its flow downstream is nearly orthonormal.
    n_sources: int
    order: Ints


class Components(NamedTuple):
    """The pieces of the formula above, as sparse matrices over all n k coordinates."""

    inverse: sparse.csr_array  # Block diagonal.
    inputs: sparse.csr_array  # W between components.
    conditions: sparse.csr_array  # U₀'
    flow: Flow


def decompose(matrix: BlockMatrix, tolerance: float) -> Components:
    component = np.repeat(strong_components(matrix), matrix.n_actions)
    size = len(component)
    weights = matrix.to_sparse().tocoo()
    inputs = _kept(weights, component[weights.row] != component[weights.col])

    alone = np.flatnonzero(np.bincount(component)[component] == matrix.n_actions)
    inverses: list[Any] = [(np.ones(len(alone)), alone, alone)]
    null_spaces = []
    for places, blocks in _diagonal_blocks(weights, component, matrix.n_actions):
        inverse, null, u, v = interruptible(_invert, blocks, tolerance=tolerance)
        inverses.append((inverse, places[:, :, None], places[:, None, :]))
        null_spaces.append((null, u, v))
    inverse = _assemble(inverses, (size, size))
    links = inverse @ inputs

    sources, conditions, count = [], [], 0
    outflows = _diagonal_blocks((links.T @ links).tocoo(), component, matrix.n_actions)
    for (places, outflow), (null, u, v) in zip(outflows, null_spaces, strict=True):
        # With V₀ put first, whitening by a Cholesky factor mixes no other direction into it.
        u, v, null = u[:, :, ::-1], v[:, :, ::-1], null[:, ::-1]
        width = int(null.sum(axis=1).max())
        v = v[:, :, :width]
        factor = np.linalg.cholesky(np.eye(width) + v.swapaxes(1, 2) @ outflow @ v)
        whitened = np.linalg.solve(factor, v.swapaxes(1, 2))
        which, direction = np.nonzero(null)
        numbers = count + np.arange(len(which))[:, None]
        sources.append((whitened[which, direction], places[which], numbers))
        conditions.append((u[which, :, direction], numbers, places[which]))
        count += len(which)
    order = np.argsort(component, kind="stable")
    ordered = links[order][:, order], _assemble(sources, (size, count))[order]
    flow = Flow(SparseRows.of_matrix(ordered[0]), SparseRows.of_matrix(ordered[1]), count, order)
    return Components(inverse, inputs, _assemble(conditions, (count, size)), flow)


def _invert(blocks: Floats, tolerance: float) -> tuple[Floats, Mask, Floats, Floats]:
    """Return each (I − W_CC)⁺, which of its singular values count as zero, U and V."""
    u, s, vt = np.linalg.svd(np.eye(blocks.shape[1]) - blocks)
    v = vt.swapaxes(1, 2)
    null = s <= np.maximum(tolerance, s[:, :1] * s.shape[1] * np.finfo(float).eps)
    return (v / np.where(null, np.inf, s)[:, None]) @ u.swapaxes(1, 2), null, u, v


def strong_components(rows: SparseRows) -> Ints:
    """Number each player's component, so that every source's number is at most its target's."""
    from scipy.sparse.csgraph import connected_components

    # SciPy numbers components as its search finishes them, which puts sources first. The core
    # checks the resulting order whenever it uses it.
    ends = rows.columns.astype(np.int32), rows.starts.astype(np.int32)
    graph = sparse.csr_array((np.ones(len(rows.columns)), *ends), (rows.n_rows,) * 2)
    return connected_components(graph, connection="strong")[1]


def _diagonal_blocks(
    matrix: sparse.coo_array, component: Ints, n_actions: int
) -> Iterator[tuple[Ints, Floats]]:
    """Yield the coordinates and the dense diagonal blocks of the cyclic components, by size."""
    sizes = np.bincount(component)
    if sizes.max() > max(LARGEST_COMPONENT, n_actions):
        raise ValueError(
            f"the graph has a strongly connected component of {sizes.max() // n_actions:,} players "
            f"({sizes.max():,} actions in all); equilibria need at most {LARGEST_COMPONENT:,}"
        )
    order = np.argsort(component, kind="stable")
    first = np.cumsum(sizes) - sizes
    local = np.argsort(order) - first[component]
    owner = component[matrix.row]
    size_of_entry = np.where(owner == component[matrix.col], sizes[owner], 0)
    for size in np.unique(sizes[sizes > n_actions]):
        members = np.flatnonzero(sizes == size)
        inside = size_of_entry == size
        blocks = np.zeros((len(members), size, size))
        which = np.searchsorted(members, owner[inside])
        blocks[which, local[matrix.row[inside]], local[matrix.col[inside]]] = matrix.data[inside]
        yield order[first[members, None] + np.arange(size)], blocks


def _kept(matrix: sparse.coo_array, keep: Any) -> sparse.csr_array:
    return _assemble([(matrix.data[keep], matrix.row[keep], matrix.col[keep])], matrix.shape)


def _assemble(pieces: list[Any], shape: tuple[int, int]) -> sparse.csr_array:
    """Build a matrix from (values, rows, columns) triples of arrays that broadcast together."""
    if not pieces:
        return sparse.csr_array(shape)
    flat = [[part.ravel() for part in np.broadcast_arrays(*piece)] for piece in pieces]
    values, rows, columns = map(np.concatenate, zip(*flat, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape)
