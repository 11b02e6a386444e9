"""How briefly a model describes a panel's surprises, by extended BIC.

Each length is minus twice a Gaussian log likelihood, plus the prices of the parameters.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._base.arguments import Floats
from .._data.series import Series, ratio
from .._model.shocks import block_diagonal
from .columns import Columns
from .common_shocks import scaled_rows
from .criterion import bound
from .shock_count import link_prices
from .sources import Terms

MOST_SERIES = 256  # The algebra here is dense.
_ROUNDS = 30  # Of factor analysis.
_LEAST = 1e-6  # Of a shock's variance, that is taken to be its own.


def length_of_shocks(columns: Columns, terms: Terms, n_common: int = 0) -> float:
    """Under private shocks. The common ones are fitted afresh, to what the links leave."""
    columns, n, k = columns.excerpt(), columns.n_players, columns.n_actions
    series, links = columns.series, terms.links(n)
    delays = sorted({0, *links.by_delay})
    earlier = [series.earlier(series.strides(), delay) for delay in delays[1:]]
    to_shocks = np.hstack(
        [np.eye(n * k) - links.at_once, *(-links.by_delay[d].toarray() for d in delays[1:])]
    )
    shocks = to_shocks @ _correlations([series, *earlier]) @ to_shocks.T

    own = np.einsum("iaib->iab", shocks.reshape(n, k, n, k))
    variances, axes = np.linalg.eigh(own)
    variances = variances.clip(_LEAST**2)
    whitener = block_diagonal((axes / np.sqrt(variances)[:, None]).swapaxes(1, 2))
    misfit = np.log(variances).sum() + _factor_misfit(whitener @ shocks @ whitener.T, n_common)
    misfit -= 2 * np.linalg.slogdet(to_shocks[:, : n * k])[1]

    count, shared = (
        float(np.median(columns.counts)),
        (terms.delays == 0) & (terms.directions != "one-way"),
    )
    n_links = len(shared) - shared.sum() / 2
    return count * misfit + n_links * link_prices(count, n, k) + n_common * n * k * np.log(count)


def length_of_relations(columns: Columns, terms: Terms, noise: Floats) -> tuple[float, bool]:
    """Under measurement noise of these variances. Also tell whether chance explains all the misfit.

    The relations say nothing of how the true actions vary otherwise. Each covariance that they leave
    free costs what it gains on average.
    """
    columns, n, k = columns.excerpt(), columns.n_players, columns.n_actions
    correlations, count = _correlations([columns.series]), float(np.median(columns.counts))
    rows = (np.eye(n * k) - terms.links(n).at_once)[np.isin(np.arange(n * k) // k, terms.targets)]
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    relations, noise = axes[sizes > _LEAST], np.nan_to_num(noise).clip(_LEAST)

    # The true actions are x less the noise that its relations reveal, and are independent of that.
    spread = relations * noise
    revealed = spread.T @ np.linalg.inv(spread @ relations.T)
    to_true = np.eye(n * k) - revealed @ relations
    covariance = to_true @ correlations @ to_true.T + revealed @ spread + _LEAST * np.eye(n * k)
    misfit = _misfit(covariance, correlations)
    n_free, n_links = n * k - len(relations), terms.n_linked
    free = n_free * (n_free - 1) / 2
    degrees = n * k * (n * k - 1) / 2 - free
    fits = count * (misfit - _misfit(correlations + _LEAST * np.eye(n * k), correlations)) < bound(
        degrees
    )
    return count * misfit + n_links * link_prices(count, n, k) + free, bool(fits)


def _correlations(parts: list[Series]) -> Floats:
    """Return each over the rows in which both series were seen. A constant is independent noise."""
    rows = np.vstack([scaled_rows(part) for part in parts])
    products = rows @ rows.T
    if not all(part.seen.all() for part in parts):
        seen = np.vstack([scaled_rows(replace(part, values=1.0 * part.seen)) for part in parts])
        values, vectors = np.linalg.eigh(ratio(products, seen @ seen.T))
        products = vectors * np.abs(values) @ vectors.T
    return products + np.diag(np.diag(products) < _LEAST)


def _misfit(covariance: Floats, observed: Floats) -> float:
    """Return log det Σ + tr(Σ⁻¹ S)."""
    return np.linalg.slogdet(covariance)[1] + np.trace(np.linalg.solve(covariance, observed))


def _factor_misfit(correlations: Floats, count: int) -> float:
    """Return the `_misfit` of the covariance with so many factors that fits the correlations."""
    own, loadings = np.ones(len(correlations)), np.zeros((len(correlations), 0))
    for _ in range(_ROUNDS if count else 0):
        root = np.sqrt(own)[:, None]
        values, vectors = np.linalg.eigh(correlations / root / root.T)
        loadings = root * vectors[:, -count:] * np.sqrt((values[-count:] - 1).clip(0))
        own = np.maximum(1 - np.sum(loadings**2, axis=1), _LEAST)
    return _misfit(loadings @ loadings.T + np.diag(own), correlations)
