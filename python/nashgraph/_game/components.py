"""Take (I − W) x = c apart along the strongly connected components of the graph.

On a component C, write I − W_CC = U diag(s) V'. Its actions are

    x_C = (I − W_CC)⁺ (c_C + inputs from upstream) + V₀ a,   provided U₀' (c_C + inputs) = 0,

where U₀ and V₀ belong to the singular values within the tolerance. Players on no cycle are
components whose matrix is I. Components of one size are decomposed together.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints, Mask
from .._base.interrupts import interruptible
from .._base.sparse_rows import SparseRows
from .blocks import BlockMatrix
from .cycles import Cycles
from .multiplier import Multiplier, Unsolvable

LARGEST_COMPONENT = 4096  # Players times actions, for dense algebra.
QUICK_COMPONENT = 200  # A larger one is decomposed only if it has to be.


class Flow(NamedTuple):
    """The subspace x = L x + V a, with its rows ordered upstream first, as the core takes it."""

    links: SparseRows  # L = inverse @ inputs
    sources: SparseRows  # V₀, scaled so that its flow downstream is nearly orthonormal.
    n_sources: int
    order: Ints

    @classmethod
    def of_a_point(cls, size: int) -> Flow:
        nothing = SparseRows(np.zeros(size + 1, int), np.zeros(0, int), np.zeros(0))
        return cls(nothing, nothing, 0, np.arange(size))


class Components(NamedTuple):
    """The pieces of the formula above, as sparse matrices over all n k coordinates."""

    inverse: sparse.csr_array  # Block diagonal.
    inputs: sparse.csr_array  # W between components.
    conditions: sparse.csr_array  # U₀'
    flow: Flow


def nonsingular(cycles: Cycles, tolerance: float) -> bool:
    """Tell, without decomposing the large components, whether none has a null space."""
    small = cycles.dense(QUICK_COMPONENT)
    if any(_invert(stack, tolerance)[1].any() for _, stack in small):
        return False
    large = np.concatenate(list(cycles.larger_than(QUICK_COMPONENT)))
    try:
        return Multiplier(cycles.loops[large][:, large]).exceeds(max(tolerance, 1e-12))
    except Unsolvable:
        return False


def decompose(matrix: BlockMatrix, cycles: Cycles, tolerance: float) -> Components:
    cycles.require_at_most(LARGEST_COMPONENT, "if I − W is singular, or nearly so, equilibria need")
    component, size = cycles.component, len(cycles.component)
    weights = matrix.to_sparse().tocoo()
    between = component[weights.row] != component[weights.col]
    entries = weights.data[between], weights.row[between], weights.col[between]
    inputs = _assemble([entries], (size, size))

    alone = np.flatnonzero(cycles.sizes[component] == matrix.n_actions)
    inverses: list[Any] = [(np.ones(len(alone)), alone, alone)]
    null_spaces = []
    for places, stack in cycles.dense(LARGEST_COMPONENT):
        inverse, null, u, v = interruptible(_invert, stack, tolerance=tolerance)
        units = cycles.units[places][:, :, None]
        inverse *= units / units.swapaxes(1, 2)
        inverses.append((inverse, places[:, :, None], places[:, None, :]))
        # With V₀ put first, QR and whitening by a Cholesky factor mix no other direction into it.
        width = int(null.sum(axis=1).max())
        u, v = (side[:, :, ::-1][:, :, :width] for side in (u / units, v * units))
        u /= np.linalg.norm(u, axis=1, keepdims=True)
        null_spaces.append((null[:, ::-1], u, np.linalg.qr(v)[0] if width else v))
    inverse = _assemble(inverses, (size, size))
    links = inverse @ inputs

    sources, conditions, count = [], [], 0
    outflows = cycles.dense(LARGEST_COMPONENT, _outflow(links, component))
    for (places, outflow), (null, u, v) in zip(outflows, null_spaces, strict=True):
        factor = np.linalg.cholesky(np.eye(v.shape[2]) + v.swapaxes(1, 2) @ outflow @ v)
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


def _outflow(links: sparse.csr_array, component: Ints) -> sparse.csr_array:
    """Return the diagonal blocks of L'L. The rest is dense if one player follows many."""
    entries = links.tocoo()
    codes = entries.row.astype(np.int64) * len(component) + component[entries.col]
    rows = np.unique(codes, return_inverse=True)[1]
    apart = sparse.csr_array((entries.data, (rows, entries.col)), (len(rows) + 1, len(component)))
    return apart.T @ apart


def _assemble(pieces: list[Any], shape: tuple[int, int]) -> sparse.csr_array:
    """Build a matrix from (values, rows, columns) triples of arrays that broadcast together."""
    if not pieces:
        return sparse.csr_array(shape)
    flat = [[part.ravel() for part in np.broadcast_arrays(*piece)] for piece in pieces]
    values, rows, columns = map(np.concatenate, zip(*flat, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape)
