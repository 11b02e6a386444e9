"""Sources that answer to nobody: the players' earlier actions, and their own controls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .._base.arguments import Ints, Mask
from .._base.sparse_rows import SparseRows
from .._data.panel import Panel
from .._data.setting import Setting
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns
from .._prepare.series import Series
from .method import Edges, Scope

_MOST_INERTIA = 0.95  # Of a player's response to its own past, when the long run is worked out.


def controls_as_players(setting: Setting, n_actions: int) -> Panel:
    """Return each player's own controls as further players, with k of them to a block."""
    assert setting.controls is not None
    values = setting.controls.values.T
    padded = np.pad(values, ((0, 0), (0, 0), (0, -values.shape[2] % n_actions)))
    return Panel(padded.reshape(len(values), -1, n_actions))


def stacked(parts: list[Series]) -> Series:
    if len(parts) == 1:
        return parts[0]
    values, seen = np.vstack([p.values for p in parts]), np.vstack([p.seen for p in parts])
    return replace(parts[0], values=values, seen=seen, taken=None)


def with_past(series: Series, strides: Ints, lags: int) -> Iterator[Series]:
    """Yield the series, and then the same at each delay."""
    yield series
    for _ in range(lags):
        yield (series := series.earlier(strides))


@dataclass(frozen=True, eq=False)
class Sources:
    """The players followed by their outside sources, and where each of those comes from."""

    columns: Columns
    n_players: int
    owner: Ints
    delay: Ints
    is_control: Mask

    @classmethod
    def of(cls, columns: Columns, controls: Columns | None, lags: int) -> Sources:
        """`controls` holds a whole number of blocks of k series for each player."""
        n, k = columns.n_players, columns.n_actions
        now = [columns] if controls is None else [columns, controls]
        owner = np.concatenate([np.arange(part.n_players) * n // part.n_players for part in now])
        is_control = np.arange(len(owner)) >= n
        if lags or controls is not None:
            series = stacked([part.series for part in now])
            periods = list(with_past(series, series.strides(), lags))
            observed = [period.seen[: n * k].any(axis=0) for period in periods[1:]]
            weight = columns.weight * np.all(observed, axis=0)
            if not weight.any():
                raise ValueError(f"lags={lags} leaves no row whose earlier rows were all observed")
            columns = Columns(
                replace(stacked(periods), weight=weight),
                k,
                np.concatenate([part.efficiency for part in now] * (lags + 1)),
                np.concatenate([part.units for part in now] * (lags + 1)),
            )
        delay = np.repeat(np.arange(lags + 1), len(owner))
        return cls(columns, n, np.tile(owner, lags + 1), delay, np.tile(is_control, lags + 1))

    def widen(self, scope: Scope) -> Scope:
        """Make each rule on an edge hold at every delay. Known edges are known without one."""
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
        if factors is not None:
            known = factors.keep(factors.values == 0)
            barred = spread(factors.keep(factors.values > 0), False)
            values = np.repeat([0, np.inf], [len(known.columns), len(barred[0])])
            ends = np.append(known.columns, barred[0]), np.append(known.targets, barred[1])
            factors = SparseRows.of_edges(*ends, values, total)
        if candidates is not None:
            sources, targets = spread(candidates, True)
            candidates = SparseRows.of_edges(sources, targets, np.empty((len(sources), 0)), total)
        return scope._replace(factors=factors, candidates=candidates)

    def in_total(self, edges: Edges) -> Edges:
        """Return each player's long-run response to the others, with the delay that shows it best.

        With A its response to its own past, that is (I − A)⁻¹ times the sum over delays.
        """
        n, blocks = self.n_players, edges.blocks
        if len(self.owner) == n:
            return edges
        k, targets, owners = blocks.n_actions, blocks.targets, self.owner[blocks.columns]
        actions = ~self.is_control[blocks.columns]
        inertia = np.zeros((n, k, k))
        np.add.at(
            inertia,
            targets[actions & (owners == targets)],
            blocks.values[actions & (owners == targets)],
        )
        radius = np.abs(np.linalg.eigvals(inertia)).max(axis=1)
        inertia *= (_MOST_INERTIA / np.maximum(radius, _MOST_INERTIA))[:, None, None]
        gain = np.linalg.inv(np.eye(k) - inertia)

        codes = targets * n + owners
        kept = np.flatnonzero(actions & (owners != targets))
        kept = kept[np.lexsort((-edges.evidence[kept], codes[kept]))]
        pairs, first = np.unique(codes[kept], return_index=True)
        best, delay = kept[first], self.delay[blocks.columns]
        weights, covariances = (
            np.add.reduceat(each[kept], first) if len(kept) else each[kept]
            for each in (blocks.values, edges.covariances)
        )
        own = gain[pairs // n]
        covariances *= np.sum(own**2, axis=(1, 2), keepdims=True) / k
        undetermined = codes[kept][(delay[kept] == 0) & (edges.direction[kept] == "undetermined")]
        direction = np.where(
            np.isin(pairs % n * n + pairs // n, pairs), "mutual", "one-way"
        ).astype(object)
        direction[np.isin(pairs, undetermined)] = "undetermined"
        total = BlockMatrix.of_edges(pairs % n, pairs // n, own @ weights, n)
        return Edges(total, edges.evidence[best], covariances, delay[best], direction)
