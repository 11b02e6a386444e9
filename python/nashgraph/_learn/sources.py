"""Sources that answer to nobody: the players' earlier actions, and their own controls."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._base.arguments import Floats, Ints, Mask
from .._base.sparse_rows import SparseRows
from .._data.series import Series
from .._game.blocks import BlockMatrix
from .._model.lag_matrix import LagMatrix
from .columns import Columns
from .scope import Scope


class Terms(NamedTuple):
    """Responses of players to players, each at one delay, in the order of their targets."""

    targets: Ints
    sources: Ints
    delays: Ints
    weights: Floats  # (terms, k, k)
    evidence: Floats  # A Wald statistic, or NaN if the method has none.
    covariances: Floats  # (terms, k, k): of the estimates on each block's diagonal.
    directions: NDArray[Any]  # "one-way", "mutual" or "undetermined"
    probabilities: Floats  # That the two players are linked at all.
    sways: Floats  # (terms, k, k): the spread that doubt about direction and timing adds.
    with_inertia: Floats  # (terms, k, k): summed over a pair's delays, as in `Errors`.

    @classmethod
    def untested(cls, blocks: BlockMatrix) -> Terms:
        count, unknown = len(blocks.columns), np.full(blocks.values.shape, np.nan)
        directions, zeros = np.full(count, "undetermined", object), np.zeros(blocks.values.shape)
        ends = blocks.targets, blocks.columns, np.zeros(count, int)
        each = unknown[:, 0, 0]
        return cls(*ends, blocks.values, each, unknown, directions, each, zeros, zeros)

    def keep(self, kept: Any) -> Terms:
        return Terms(*(column[kept] for column in self))

    def among(self, players: Ints) -> Terms:
        """Return the responses that lie wholly among some rising players, numbered afresh."""
        broken = self.targets[~np.isin(self.sources, players)]
        own = self.keep(np.isin(self.targets, np.setdiff1d(players, broken)))
        targets, sources = np.searchsorted(players, [own.targets, own.sources])
        return own._replace(targets=targets, sources=sources)

    def joined(self, others: Terms) -> Terms:
        return Terms(*map(np.concatenate, zip(self, others, strict=True)))

    @property
    def couples(self) -> Ints:
        return couples_of(self.sources, self.targets)

    def pairs(self, n_players: int) -> Ints:
        """Return the `codes` of the edges among the players."""
        return self.targets * np.int64(n_players) + self.sources

    def ratios(self, units: Floats) -> Floats:
        """Return the factor on each weight if the series are multiplied by (n, k) units."""
        return units[self.targets, :, None] / units[self.sources, None, :]

    def links(self, n_players: int) -> LagMatrix:
        size = n_players * self.weights.shape[1]
        by_delay = {
            delay: BlockMatrix.of_edges(
                own.sources, own.targets, own.weights, n_players
            ).to_sparse()
            for delay in np.unique(self.delays).tolist()
            for own in [self.keep(self.delays == delay)]
        }
        return LagMatrix.of(by_delay, (size, size))


def couples_of(sources: Ints, targets: Ints) -> Ints:
    """Return a number for each pair of players, which is the same both ways."""
    first, second = np.sort([sources, targets], axis=0).astype(np.int64)
    return first << 32 | second


def stacked(parts: list[Series]) -> Series:
    if len(parts) == 1:
        return parts[0]
    values, seen = np.vstack([p.values for p in parts]), np.vstack([p.seen for p in parts])
    return replace(parts[0], values=values, seen=seen)


@dataclass(frozen=True, eq=False)
class Sources:
    """The players followed by their outside sources, and where each of those comes from."""

    columns: Columns
    n_players: int
    owner: Ints
    delay: Ints
    is_control: Mask

    @classmethod
    def of(
        cls, columns: Columns, controls: Columns | None = None, delays: tuple[int, ...] = ()
    ) -> Sources:
        """`controls` holds a whole number of blocks of k series for each player."""
        n, k = columns.n_players, columns.n_actions
        now = [columns] if controls is None else [columns, controls]
        owner = np.concatenate([np.arange(part.n_players) * n // part.n_players for part in now])
        is_control, copies = np.arange(len(owner)) >= n, len(delays) + 1
        if delays or controls is not None:
            series = stacked([part.series for part in now])
            strides = series.strides()
            periods = [series, *(series.earlier(strides, delay) for delay in delays)]
            observed = [period.seen[: n * k].any(axis=0) for period in periods[1:]]
            weight = columns.weight * np.all(observed, axis=0)
            if not weight.any():
                raise ValueError(
                    f"lags={max(delays)} leaves no row whose earlier rows were all observed"
                )
            columns = Columns(
                replace(stacked(periods), weight=weight),
                k,
                np.concatenate([part.efficiency for part in now] * copies),
                np.concatenate([part.units for part in now] * copies),
            )
        delay = np.repeat([0, *delays], len(owner))
        return cls(columns, n, np.tile(owner, copies), delay, np.tile(is_control, copies))

    @property
    def origins(self) -> Ints:
        """For each outside source: its owner, its place within one period, and its delay."""
        blocks = np.arange(len(self.owner)) % np.count_nonzero(self.delay == 0)
        return np.column_stack([self.owner, blocks, self.delay])[self.n_players :]

    def terms(self, found: Any) -> Terms:
        """Return the edges of the core's selection as responses to the players behind them."""
        k = self.columns.n_actions
        blocks = BlockMatrix.of_rows(found["weights"], k)
        covariances, sways, with_inertia = (
            found[name].reshape(-1, k, k) for name in ("covariances", "sways", "with_inertia")
        )
        ends = blocks.targets, self.owner[blocks.columns], self.delay[blocks.columns]
        directions = np.array(found["directions"], dtype=object)
        doubts = directions, found["probabilities"], sways, with_inertia
        terms = Terms(*ends, blocks.values, found["evidence"], covariances, *doubts)
        return terms.keep(~self.is_control[blocks.columns])

    def widen(self, scope: Scope) -> Scope:
        """Make each rule on an edge hold at every delay. Known edges are known without one, and so
        is each player's response to its own controls."""
        total = len(self.owner)
        if total == self.n_players:
            return scope
        copies = sparse.csr_array((np.ones(total), (self.owner, np.arange(total))))

        def spread(rows: SparseRows, own: bool) -> tuple[Ints, Ints]:
            shape = (self.n_players,) * 2
            marks = sparse.csr_array((np.ones(len(rows.columns)), rows.columns, rows.starts), shape)
            targets, sources = ((marks + own * sparse.eye_array(self.n_players)) @ copies).nonzero()
            kept = (sources != targets) & (own | ~self.is_control[sources])
            return sources[kept], targets[kept]

        factors, candidates = scope.factors, scope.candidates
        own = np.flatnonzero(self.is_control & (self.delay == 0))
        known, barred = np.array([own, self.owner[own]]), np.zeros((2, 0), int)
        if factors is not None:
            given = factors.keep(factors.values == 0)
            known = np.hstack([known, [given.columns, given.targets]])
            barred = np.array(spread(factors.keep(factors.values > 0), False))
        if factors is not None or len(own):
            values = np.repeat([0, np.inf], [known.shape[1], barred.shape[1]])
            sources, targets = np.hstack([known, barred])
            factors = SparseRows.of_edges(sources, targets, values, total)
        if candidates is not None:
            sources, targets = spread(candidates, True)
            candidates = SparseRows.of_edges(sources, targets, np.empty((len(sources), 0)), total)
        return scope._replace(factors=factors, candidates=candidates)
