"""Bookkeeping identities: totals beside their parts, and shares of a whole."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._base.value import Value
from .._data.series import Series
from .._game.blocks import BlockMatrix

_SPARE_ROWS = (
    2 * settings.FEW
)  # Beyond one per player, so that no column is a combination of others by force.


@dataclass(frozen=True, eq=False)
class Totals(Value):
    """Sets aside each player that is the sum, or a weighted mean, of others."""

    totals: Ints  # One entry for each part of each total.
    parts: Ints
    weights: Floats
    n_actions: int

    @classmethod
    def fit(cls, cells: Floats, n_actions: int) -> Totals | None:
        """Find totals in `complete_cases`, unless some exact relation is no total."""
        live = np.flatnonzero(np.ptp(cells, axis=1) > 0) if cells.size else np.zeros(0, int)
        live = live[np.argsort(cells[live].var(axis=1), kind="stable")] if len(live) else live
        found = []
        while (relation := _first_relation(cells[live])) is not None:
            members = np.flatnonzero(relation)
            signs = np.sign(relation[members])
            odd = members[np.argmin(signs * signs.sum())] if len(members) > 2 else members[-1]
            parts = members[members != odd]
            weights = -relation[parts] / relation[odd]
            if len(parts) > 1:
                if np.allclose(weights, 1, atol=2 * settings.ROUNDING**0.5):
                    weights = np.ones(len(parts))
                elif weights.min() < 0 or abs(weights.sum() - 1) > settings.FEW * settings.ROUNDING:
                    return None
                found.append((np.full(len(parts), live[odd]), live[parts], weights))
            live = np.delete(live, odd)
        if not found:
            return None
        totals, parts, weights = map(np.concatenate, zip(*found, strict=True))
        return cls(totals, parts, weights, n_actions)

    def marks(self, n_players: int) -> Mask:
        """Mark the totals' series."""
        return np.repeat(np.isin(np.arange(n_players), self.totals), self.n_actions)

    def apply(self, series: Series) -> None:
        series.seen[self.marks(len(series.values) // self.n_actions)] = False
        series.clear_gaps()

    def add_up(self, parts: Floats, into: Floats) -> None:
        """Set the totals' series in `into` from those in `parts`: both (n k, T), in raw units."""
        shape = -1, self.n_actions * parts.shape[1]
        sums = sparse.csr_array(
            (self.weights, (self.totals, self.parts)), (len(parts) // self.n_actions,) * 2
        )
        own = self.marks(sums.shape[0])
        into[own] = (sums @ parts.reshape(shape)).reshape(parts.shape)[own]

    def blocks(self, stretch: Floats) -> BlockMatrix:
        """Return each total's response to its parts, after each series is stretched so much."""
        slopes = self.weights[:, None] * stretch[self.totals] / stretch[self.parts]
        values = slopes[:, :, None] * np.eye(self.n_actions)
        return BlockMatrix.of_edges(self.parts, self.totals, values, len(stretch))


def refuse_shares(cells: Floats) -> None:
    """Raise if the players' actions add up to a constant, which links each player to all others."""
    if len(cells) < 3 or cells.shape[1] < _SPARE_ROWS:
        return
    variances = cells.var(axis=1)
    if np.sum(variances > 0) > 2 and cells.sum(axis=0).var() < settings.NEARLY_EXACT**2 * (
        variances.sum() - variances.max()
    ):
        raise ValueError(
            "the rows sum to a constant, as shares and deviations from each row's mean do, which "
            "links every player to all the others. Pass the amounts behind them, or "
            "noise_model='measurement' to take the sum as a relation"
        )


def complete_cases(series: Series, n_actions: int) -> Floats:
    """Return (players, cases): a few cases per player, each a row's action without a gap."""
    count = len(series.weight)
    seen = series.seen.reshape(-1, n_actions, count)
    whole = (seen | ~seen.any(axis=2, keepdims=True)).all(axis=0) & seen.any(axis=0)
    actions, rows = np.nonzero(whole)
    chosen = np.linspace(0, len(rows) - 1, min(len(rows), len(seen) + 10 * _SPARE_ROWS)).astype(int)
    cells = series.values.reshape(len(seen), -1).take(
        actions[chosen] * count + rows[chosen], axis=1
    )
    cells /= np.abs(cells).max(initial=0) or 1
    for action in np.unique(actions[chosen]):
        own = slice(*np.searchsorted(actions[chosen], [action, action + 1]))
        cells[:, own] -= cells[:, own].mean(axis=1, keepdims=True)
    return cells


def _first_relation(cells: Floats) -> Floats | None:
    """Return coefficients that make the rows cancel, using as few of the later ones as possible."""
    from scipy.linalg import blas, lapack, solve_triangular

    count = len(cells)
    if count < 3:
        return None
    size = np.linalg.norm(cells, axis=1)
    if count + _SPARE_ROWS > cells.shape[1] or count > 2000:
        return _sparse_total(cells, size)
    unit = cells / size[:, None]
    # Single precision is enough to see that no row comes near to depending on others.
    rough, failed = lapack.spotrf(
        blas.ssyrk(1, unit.T.astype(np.float32), trans=1), overwrite_a=True
    )
    if not failed and np.diag(rough).min() ** 2 > 10 * settings.ROUNDING:
        return None
    factor, _ = lapack.dpotrf(unit @ unit.T + 1e-12 * np.eye(count), lower=True)
    dependent = np.flatnonzero(
        np.diag(factor) ** 2 < settings.ROUNDING * (1 - np.arange(count) / cells.shape[1])
    )
    if len(dependent) == 0:
        return None
    last = dependent[0]
    slopes = solve_triangular(factor[:last, :last].T, factor[last, :last])
    members = np.flatnonzero(
        np.abs(slopes) > 5 * factor[last, last] / np.sqrt(cells.shape[1] - last) + 1e-5
    )
    return _relation(cells, size, int(last), members)


def _sparse_total(cells: Floats, size: Floats) -> Floats | None:
    """With too few rows to invert, try the largest player as the sum of all the others."""
    relation = np.ones(len(cells))
    relation[-1] = -1
    return (
        relation
        if np.sum(np.einsum("c,ct->t", relation, cells) ** 2) < settings.ROUNDING * size[-1] ** 2
        else None
    )


def _relation(cells: Floats, size: Floats, last: int, members: Ints) -> Floats | None:
    if len(members) == 0:
        return None
    relation = np.zeros(len(cells))
    relation[last] = -1
    unit = cells[members] / size[members, None]
    relation[members] = np.linalg.lstsq(unit.T, cells[last], rcond=None)[0] / size[members]
    return relation
