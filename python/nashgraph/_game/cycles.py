"""The cycles of a game: its strongly connected components, with W on each in balanced units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints
from .._base.sparse_rows import SparseRows
from .blocks import BlockMatrix

_SWEEPS = 40
_IMBALANCE = 100  # Units that differ by less are left as they are.


class Cycles(NamedTuple):
    """Within its components, W is diag(units) `loops` diag(units)⁻¹.

    Singular values and round-off depend on the units of the actions, which may differ by many
    orders of magnitude. In `loops` they are alike, as far as the weights can tell.
    """

    component: Ints  # Of each of the n k coordinates.
    loops: sparse.csr_array
    units: Floats
    n_actions: int

    @classmethod
    def of(cls, blocks: BlockMatrix) -> Cycles:
        component = strong_components(blocks)
        inside = blocks.keep(component[blocks.targets] == component[blocks.columns])
        component = np.repeat(component, blocks.n_actions)
        loops = inside.to_sparse().tocsr()
        units = _balanced_units(loops, component)
        if (units != 1).any():
            loops = sparse.csr_array(sparse.diags_array(1 / units) @ loops * units)
        return cls(component, loops, units, blocks.n_actions)

    @property
    def sizes(self) -> Ints:
        """The coordinates in each component."""
        return np.bincount(self.component)

    def larger_than(self, size: int) -> Iterator[Ints]:
        """Yield the coordinates of each cyclic component past this size."""
        for number in np.flatnonzero(self.sizes > max(size, self.n_actions)):
            yield np.flatnonzero(self.component == number)

    def dense(self, most: int, matrix: sparse.sparray = None) -> Iterator[tuple[Ints, Floats]]:
        """Yield the cyclic components up to this size, a stack of equal ones at a time.

        Each comes as its coordinates and its dense block of `matrix`, by default of `loops`.
        """
        entries = (self.loops if matrix is None else matrix).tocoo()
        component, sizes = self.component, self.sizes
        order = np.argsort(component, kind="stable")
        first = np.cumsum(sizes) - sizes
        local = np.argsort(order) - first[component]
        owner = component[entries.row]
        for size in np.unique(sizes[(sizes > self.n_actions) & (sizes <= most)]):
            members = np.flatnonzero(sizes == size)
            inside = sizes[owner] == size
            stack = np.zeros((len(members), size, size))
            which = np.searchsorted(members, owner[inside])
            stack[which, local[entries.row[inside]], local[entries.col[inside]]] = entries.data[
                inside
            ]
            yield order[first[members, None] + np.arange(size)], stack

    def require_at_most(self, most: int, need: str) -> None:
        size = self.sizes.max()
        if size > max(most, self.n_actions):
            raise ValueError(
                f"the graph has a strongly connected component of {size // self.n_actions:,} "
                f"players ({size:,} actions in all); {need} at most {most:,} actions"
            )


def strong_components(rows: SparseRows) -> Ints:
    """Number each player's component, so that every source's number is at most its target's."""
    from scipy.sparse.csgraph import connected_components

    # SciPy numbers components as its search finishes them, which puts sources first. The core
    # checks the resulting order whenever it uses it.
    ends = rows.columns.astype(np.int32), rows.starts.astype(np.int32)
    graph = sparse.csr_array((np.ones(len(rows.columns)), *ends), (rows.n_rows,) * 2)
    return connected_components(graph, connection="strong")[1]


def _balanced_units(loops: sparse.csr_array, component: Ints) -> Floats:
    """Return powers of two in which each row is about as large as its column (Osborne, 1960)."""
    sizes, units = abs(loops), np.ones(len(component))
    for _ in range(_SWEEPS):
        into, out = sizes @ units / units, sizes.T @ (1 / units) * units
        # All units move at once, so each goes half of the way.
        change = np.divide(into, out, out=np.ones_like(into), where=(into > 0) & (out > 0)) ** 0.25
        units *= change
        if np.abs(np.log(change)).max() < 0.05:
            break
    least, most = np.full(component.max() + 1, np.inf), np.zeros(component.max() + 1)
    np.minimum.at(least, component, units)
    np.maximum.at(most, component, units)
    return np.where((most > _IMBALANCE * least)[component], np.exp2(np.round(np.log2(units))), 1)
