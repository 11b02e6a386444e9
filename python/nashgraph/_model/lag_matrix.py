"""Sparse responses of series to other series, at once and with delays."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints
from .._base.lazy import lazy
from .._base.value import Value
from .._game.multiplier import Multiplier


class Entries(NamedTuple):
    """The target gains `weights` times the source of so many periods before."""

    targets: Ints
    sources: Ints
    delays: Ints
    weights: Floats


@dataclass(frozen=True, eq=False)
class LagMatrix(Value):
    """W(L) = Σ_l W_l L^l, where L is the lag operator."""

    entries: Entries
    shape: tuple[int, int]

    @classmethod
    def of(cls, by_delay: Mapping[int, Any], shape: tuple[int, int]) -> LagMatrix:
        """Take the nonzero entries of a dense or sparse matrix for each delay."""
        parts: list[tuple[Any, ...]] = [(*np.zeros((3, 0), int), np.zeros(0))]
        for delay in sorted(by_delay):
            own = sparse.coo_array(sparse.csr_array(by_delay[delay]))
            columns = own.row, own.col, np.full(own.nnz, delay), own.data
            parts.append(tuple(column[own.data != 0] for column in columns))
        return cls(Entries(*map(np.concatenate, zip(*parts, strict=True))), shape)

    @lazy
    def by_delay(self) -> dict[int, sparse.csr_array]:
        """Each W_l that has an entry. None of those is 0, so a NaN reaches only what needs it."""
        targets, sources, delays, weights = self.entries
        chosen = {delay: delays == delay for delay in np.unique(delays).tolist()}
        return {
            delay: sparse.csr_array((weights[own], (targets[own], sources[own])), self.shape)
            for delay, own in chosen.items()
        }

    @property
    def at_once(self) -> sparse.csr_array:
        return self.by_delay.get(0, sparse.csr_array(self.shape))

    @property
    def reach(self) -> int:
        return max(self.by_delay, default=0)

    def summed(self, kept: Any = slice(None)) -> sparse.csr_array:
        """Return W(1), the sum over delays, of all entries or of some."""
        targets, sources, _, weights = (column[kept] for column in self.entries)
        return sparse.csr_array((weights, (targets, sources)), self.shape)

    def plus(self, by_delay: Mapping[int, Any]) -> LagMatrix:
        own = dict(self.by_delay)
        for delay, matrix in by_delay.items():
            own[delay] = own[delay] + matrix if delay in own else matrix
        return LagMatrix.of(own, self.shape)

    def play(
        self, pushes: Iterable[Floats], before: Sequence[Floats] = (), transposed: bool = False
    ) -> Iterator[Floats]:
        """Solve x(t) = W(L) x(t) + pushes(t) period by period, from rest or from earlier actions.

        Each item is a vector of all series, or columns of them side by side.
        """
        delayed = [(lag, w.T if transposed else w) for lag, w in self.by_delay.items() if lag]
        recent = deque(before, self.reach)
        for push in pushes:
            total = push + sum(w @ recent[-lag] for lag, w in delayed if lag <= len(recent))
            recent.append(x := self.settled(total, transposed))
            yield x

    def settled(self, pushes: Floats, transposed: bool = False) -> Floats:
        """Return (I − W_0)⁻¹ pushes: the equilibrium within a period."""
        return self._multiplier.times(pushes, transposed) if 0 in self.by_delay else pushes

    @lazy
    def _multiplier(self) -> Multiplier:
        return Multiplier(self.at_once)
