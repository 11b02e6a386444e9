"""Remove the shocks that move many players at once, without making the data singular.

Under x = Λ f + y, the players' own game is in the covariance H − Λ Λ'. Subtracting the best estimate
of Λ f would also take away the part of y that lies along Λ, and leave exact relations that are not
there. So the estimate is shrunk, by just enough to give that covariance.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .._base.labels import counted
from .._data.panel import Panel
from .series import Removal, Remover, Series, owners, ratio

_LEAST_OWN = 0.005  # Of a series' variance, that is taken to be its own.
_MOST_EXACT = 400  # Series, up to which the links among them visibly bias plain loadings.


@dataclass(frozen=True, eq=False)
class CommonShocks(Removal):
    """Subtracts loadings @ shrink @ scores @ x."""

    loadings: Floats  # (series, shocks)
    scores: Floats  # (shocks, series)
    shrink: Floats  # (shocks, shocks)

    @classmethod
    def fit(cls, series: Series, n_actions: int, start: Floats) -> CommonShocks:
        """Fit as many shocks as `start` has orthonormal columns, which should be near theirs."""
        rows = _scaled_rows(series)
        variances = np.einsum("ct,ct->c", rows, rows)
        own, directions = np.ones(len(rows)), start
        for _ in range(6):  # Factor analysis, by principal components of series in their own noise.
            root = np.sqrt(own)[:, None]
            values, directions = _refined(rows, 1 / root, directions)
            loadings = root * directions * np.sqrt(np.maximum(values - 1, 1e-6))
            own = np.maximum(variances - np.sum(loadings**2, axis=1), _LEAST_OWN)
        scores = (directions / root).T * (np.sqrt(np.maximum(values - 1, 1e-6)) / values)[:, None]
        left = 1 / np.maximum(values, 1)  # Of each shock's variance, given all the series.
        if len(rows) <= min(_MOST_EXACT, rows.shape[1] / 3):
            loadings, scores, left = _apart_from_links(rows, n_actions, loadings, left)
        return cls(loadings, scores, np.diag((1 - np.sqrt(left)) / np.maximum(1 - left, 1e-12)))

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

    def remover(self, series: Series) -> Remover:
        shocks = self.shrink @ self.shocks(series)
        return lambda part, piece: self.loadings[part] @ shocks

    def describe(self, panel: Panel) -> list[str]:
        most = np.argsort(-self.shares, kind="stable")[:3]
        return [
            f"removed {counted(len(self.scores), 'common shock')}, with {np.median(self.shares):.0%} "
            f"of the median series' variance and the most in the players {owners(panel, most)}"
        ]


def principal_components(series: Series, count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues of the series' covariance, in falling order, and their vectors."""
    rows = _scaled_rows(series)
    if len(rows) <= 4 * count + 100:
        values, vectors = np.linalg.eigh(rows @ rows.T)
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    # The start is made of the data, so it does not depend on the order or the signs of the series.
    directions = rows @ np.random.default_rng(0).standard_normal((rows.shape[1], count + 4))
    for _ in range(2):
        values, directions = _refined(rows, np.ones((len(rows), 1)), directions)
    return values[:count], directions[:, :count]


def _scaled_rows(series: Series) -> Floats:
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


def _apart_from_links(
    rows: Floats, n_actions: int, loadings: Floats, left: Floats
) -> tuple[Floats, Floats, Floats]:
    """Refit the loadings to the covariances of different players, with linked pairs as outliers.

    The loss is Cauchy's, tightened step by step down to the size of sampling error.
    """
    covariance = rows @ rows.T
    player = np.arange(len(rows)) // n_actions
    first = np.arange(0, len(rows), n_actions)
    apart = player[:, None] != player
    variances = np.diag(covariance)
    ridge = 1e-9 * np.eye(loadings.shape[1])
    for reach in np.repeat(np.geomspace(0.5, min(1.5 / np.sqrt(rows.shape[1]), 0.5), 10), 12):
        own = np.maximum(variances - np.sum(loadings**2, axis=1), 10 * _LEAST_OWN)
        squares = (covariance - loadings @ loadings.T) ** 2 / np.outer(own, own)
        pairs = np.add.reduceat(np.add.reduceat(squares, first), first, axis=1) / n_actions
        weights = apart / (1 + pairs / reach**2 / n_actions)[np.ix_(player, player)] / own
        products = np.einsum("cr,cs->crs", loadings, loadings).reshape(len(rows), -1)
        normal = (weights @ products).reshape(-1, *ridge.shape) + ridge
        best = np.linalg.solve(normal, ((weights * covariance) @ loadings)[..., None])[..., 0]
        loadings = (loadings + best) / 2
        loadings /= np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1)
    scores = np.linalg.solve(covariance + 1e-6 * np.eye(len(rows)), loadings).T
    explained, turn = np.linalg.eigh(scores @ loadings)
    explained, turn = explained[::-1], turn[:, ::-1]
    # Noise in the loadings must not take away all of the variance along a shock.
    excess = np.sqrt(np.minimum((1 - left / 4) / np.maximum(explained, 1e-12), 1))
    return loadings @ turn * excess, (turn * excess).T @ scores, 1 - explained * excess**2
