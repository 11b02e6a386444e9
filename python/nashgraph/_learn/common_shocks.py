"""Remove the shocks that move many players at once, without making the data singular.

Under x = Λ f + y, the players' own game is in the covariance H − Λ Λ'. Subtracting the best
estimate of Λ f would also take away the part of y that lies along Λ, and leave exact relations that
are not there. So the estimate is shrunk, by just enough to give that covariance.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats
from .._data.series import Series, dot, ratio

ECHOES = 1, 2  # The delays at which a shock's echo is allowed for.
_LEAST_OWN = 0.005  # Of a series' variance, that is taken to be its own.
_FEW_PER_SHOCK = 8  # Players, among whom a single robust fit may end in a local optimum.
_WORK = 20_000  # Pairs of series, over all the fits that then run side by side.
_IGNORED = 0.15  # The share of pairs that each of those starts without.
_STEPS = 120
_OUTLIER = 6  # The most that a pair counts for: 1 + (3.4 standard errors / 1.5)².
_MOST_EXACT = 400  # Series, up to which the links among them visibly bias plain loadings.


class Echoes(NamedTuple):
    """What is still felt of earlier common shocks, if they persist or come late."""

    first: CommonShocks  # As they were fitted to the series with their echoes.
    slopes: Floats  # (series, shocks × delays)

    @staticmethod
    def earlier(first: CommonShocks, series: Series) -> Floats:
        shocks = first.shocks(series)
        guesses = replace(series, values=shocks, seen=np.ones(shocks.shape, bool))
        return np.vstack([guesses.earlier(np.ones(1, int), delay).values for delay in ECHOES])

    def remove(self, series: Series) -> None:
        _subtract(series, self.slopes, self.earlier(self.first, series))


@dataclass(frozen=True, eq=False)
class CommonShocks:
    """Subtracts any echoes, and then loadings @ shrink @ scores @ x."""

    loadings: Floats  # (series, shocks)
    scores: Floats  # (shocks, series)
    shrink: Floats  # (shocks, shocks)
    echoes: Echoes | None = None

    @classmethod
    def fit(cls, series: Series, n_actions: int, start: Floats) -> CommonShocks:
        """Fit as many shocks as `start` has orthonormal columns, which should be near theirs."""
        rows = scaled_rows(series)
        variances = dot(rows, rows)
        own, directions = np.ones(len(rows)), start
        for _ in range(6):  # Factor analysis, by principal components of series in their own noise.
            root = np.sqrt(own)[:, None]
            values, directions = _refined(rows, 1 / root, directions)
            loadings = root * directions * np.sqrt(np.maximum(values - 1, 1e-6))
            own = np.maximum(variances - np.sum(loadings**2, axis=1), _LEAST_OWN)
        scores = (directions / root).T * (np.sqrt(np.maximum(values - 1, 1e-6)) / values)[:, None]
        left = 1 / np.maximum(values, 1)  # Of each shock's variance, given all the series.
        if len(rows) > min(_MOST_EXACT, rows.shape[1] / 3):
            return cls._leaving(loadings, scores, left)
        covariance = rows @ rows.T
        return cls.with_loadings(
            covariance, _robust_loadings(covariance, n_actions, loadings, rows.shape[1])
        )

    @classmethod
    def with_loadings(cls, covariance: Floats, loadings: Floats) -> CommonShocks:
        """Take the scores that best give such shocks among series of this covariance."""
        scores = np.linalg.solve(covariance + 1e-6 * np.eye(len(covariance)), loadings).T
        explained, turn = np.linalg.eigh(scores @ loadings)
        explained, turn = explained[::-1], turn[:, ::-1]
        # Noise in the loadings must not take away all of the variance along a shock.
        own = np.maximum(np.diag(covariance) - np.sum(loadings**2, axis=1), _LEAST_OWN)
        left = 1 / (1 + (1 / own) @ (loadings @ turn) ** 2)
        excess = np.sqrt(np.minimum((1 - left / 4) / np.maximum(explained, 1e-12), 1))
        return cls._leaving(
            loadings @ turn * excess, (turn * excess).T @ scores, 1 - explained * excess**2
        )

    @classmethod
    def _leaving(cls, loadings: Floats, scores: Floats, left: Floats) -> CommonShocks:
        """`left` is the variance of each shock, given all the series."""
        return cls(loadings, scores, np.diag((1 - np.sqrt(left)) / np.maximum(1 - left, 1e-12)))

    def with_echoes(self, series: Series, n_actions: int) -> CommonShocks:
        """Allow for echoes if they pay for their slopes, and fit the shocks to what they leave."""
        earlier = Echoes.earlier(self, series)
        weighted = earlier * series.weight / series.weight.sum()
        shares = series.total(series.weight) / series.weight.sum()
        cross = ratio(series.values @ weighted.T, shares[:, None])
        slopes = cross @ np.linalg.pinv(earlier @ weighted.T, hermitian=True)
        counts = series.effective_rows()
        if counts @ dot(slopes, cross) < len(earlier) * np.log(counts.clip(1)).sum():
            return self
        echoes, rest = Echoes(self, slopes), series.take(np.arange(len(slopes)))
        echoes.remove(rest)
        start = principal_components(scaled_rows(rest), len(self.scores))[1]
        return replace(CommonShocks.fit(rest, n_actions, start), echoes=echoes)

    @property
    def shares(self) -> Floats:
        """The share of each standardised series' variance that the shocks explain."""
        return np.sum(self.loadings**2, axis=1)

    def shocks(self, series: Series) -> Floats:
        """Estimate the shocks in each row, from the cells that it has."""
        shocks = self.scores @ series.values
        if series.seen.all():
            return shocks
        # Each gap is filled with its part of the shocks, which is one small system per row.
        parts = np.einsum("rc,cs->crs", self.scores, self.loadings).reshape(len(self.loadings), -1)
        missing = ((~series.seen).T @ parts).reshape(-1, len(shocks), len(shocks))
        return np.linalg.solve(np.eye(len(shocks)) - missing, shocks.T[..., None])[..., 0].T

    def remove(self, series: Series) -> Floats:
        """Change the series in place, and return the `shocks`."""
        if self.echoes is not None:
            self.echoes.remove(series)
        shocks = self.shocks(series)
        _subtract(series, self.loadings, self.shrink @ shocks)
        return shocks


def _subtract(series: Series, slopes: Floats, rows: Floats) -> None:
    for part, piece in series.pieces():
        piece.values -= slopes[part] @ rows
        piece.clear_gaps()


def principal_components(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues of the rows' products, falling, and their vectors."""
    if len(rows) <= 4 * count + 100:
        values, vectors = np.linalg.eigh(rows @ rows.T)
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    # The start is made of the data, so it does not depend on the order or the signs of the series.
    directions = rows @ np.random.default_rng(0).standard_normal((rows.shape[1], count + 4))
    for _ in range(2):
        values, directions = _refined(rows, np.ones((len(rows), 1)), directions)
    return values[:count], directions[:, :count]


def scaled_rows(series: Series) -> Floats:
    """Return series whose plain products are their correlations, with gaps as zeros."""
    scale = ratio(np.ones(1), np.sqrt(series.total(series.weight)))
    rows = series.values * np.sqrt(series.weight)
    rows *= scale[:, None]
    return rows


def _refined(rows: Floats, scale: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Take one step of subspace iteration on the covariance of the scaled rows."""
    basis = np.linalg.qr(rows.T @ (scale * directions))[0]
    vectors, singular, _ = np.linalg.svd(scale * (rows @ basis), full_matrices=False)
    return singular**2, vectors


def _robust_loadings(covariance: Floats, n_actions: int, start: Floats, count: int) -> Floats:
    """Fit loadings to the covariances of different players, with linked pairs as outliers.

    The loss is Cauchy's, tightened step by step down to the size of sampling error. Among few
    players a shock can pass for a link, so many fits run side by side, each of which starts by
    ignoring other pairs, and the best is kept.
    """
    size, rank = start.shape
    player, first = np.arange(size) // n_actions, np.arange(0, size, n_actions)
    apart, variances = player[:, None] != player, np.diag(covariance)
    tries = (
        1 if size > _FEW_PER_SHOCK * rank * n_actions else int(np.clip(_WORK // size**2, 1, 200))
    )
    rank_of = np.argsort(np.argsort(np.add.reduceat(np.sum(start**2, axis=1), first)))[player]
    chance = np.random.default_rng(0).random((tries, len(first), len(first)))
    kept = ((chance + chance.swapaxes(1, 2)) % 1 > _IGNORED)[:, rank_of[:, None], rank_of]
    kept[0] = True
    loadings = np.repeat(start[None], tries, axis=0)
    for step, reach in enumerate(np.geomspace(0.3, min(1.5 / np.sqrt(count), 0.3), _STEPS)):
        own = np.maximum(variances - np.sum(loadings**2, axis=2), 10 * _LEAST_OWN)[:, None]
        misses = (covariance - loadings @ loadings.swapaxes(1, 2)) ** 2 / own / own.swapaxes(1, 2)
        if n_actions > 1:
            pairs = np.add.reduceat(np.add.reduceat(misses, first, axis=1), first, axis=2)
            misses = pairs[:, player[:, None], player] / n_actions**2
        ratios = 1 + misses / reach**2
        weights = (apart & kept if step < _STEPS // 2 else apart) / ratios / own
        products = (loadings[..., None] * loadings[..., None, :]).reshape(tries, size, -1)
        normal = (weights @ products).reshape(tries, size, rank, rank) + 1e-9 * np.eye(rank)
        best = np.linalg.solve(normal, ((weights * covariance) @ loadings)[..., None])[..., 0]
        loadings = 0.3 * loadings + 0.7 * best
        loadings /= np.maximum(np.linalg.norm(loadings, axis=2, keepdims=True), 1)
    return loadings[np.argmin(np.sum(np.minimum(ratios, _OUTLIER) * apart, axis=(1, 2)))]
