"""Compressed rows, as the core takes and returns them."""

from typing import Any, NamedTuple, Self

import numpy as np

from .arguments import Floats, Ints, Mask


class SparseRows(NamedTuple):
    """Target i's sources are ``columns[starts[i]:starts[i + 1]]``, in rising order."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of_edges(cls, sources: Ints, targets: Ints, values: Floats, n_players: int) -> Self:
        """Sort distinct edges into rows; `values` has one item per edge along its first axis."""
        order = np.lexsort((sources, targets))
        starts = np.concatenate([[0], np.cumsum(np.bincount(targets, minlength=n_players))])
        return cls(starts, sources[order], values[order])

    @classmethod
    def of_matrix(cls, matrix: Any) -> Self:
        """View a CSR or BSR matrix, which this puts in canonical form."""
        matrix.sum_duplicates()
        return cls(matrix.indptr, matrix.indices, matrix.data)

    def keep(self, edges: Mask) -> Self:
        """Return only the marked edges."""
        starts = np.concatenate([[0], np.cumsum(edges)])[self.starts]
        return type(self)(starts, self.columns[edges], self.values[edges])

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def targets(self) -> Ints:
        return np.repeat(np.arange(self.n_rows), np.diff(self.starts))

    @property
    def codes(self) -> Ints:
        """One number per edge, the same in all rows over as many players."""
        return self.targets * self.n_rows + self.columns
