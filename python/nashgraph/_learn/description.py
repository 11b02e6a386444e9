"""How briefly a model describes a panel's surprises, by extended BIC.

Each length is minus twice a Gaussian log likelihood, plus the prices of the parameters.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._data.series import Series, ratio
from .._model.shocks import block_diagonal
from .columns import Columns
from .common_shocks import CommonShocks, scaled_rows
from .criterion import bound
from .shock_count import link_prices
from .sources import Terms

MOST_SERIES = 256  # The algebra here is dense.
_ROUNDS = 30  # Of factor analysis.
_LEAST = 1e-6  # Of a shock's variance, that is taken to be its own.


class Description(NamedTuple):
    length: float
    shocks: CommonShocks | None  # The common ones that it has.


def described_by_shocks(
    columns: Columns, past: Columns, terms: Terms, most_common: int
) -> Description:
    """Fit common shocks to what the links leave: as many as describe it best, up to so many.

    Delayed terms answer to the `past` series, from which the draft may have taken common shocks.
    """
    columns, n, k = columns.excerpt(), columns.n_players, columns.n_actions
    series, before, links = columns.series, past.excerpt().series, terms.links(n)
    delays = [delay for delay in links.by_delay if delay]
    correlations = _correlations(
        [series, *(before.earlier(series.strides(), own) for own in delays)]
    )
    at_once = np.eye(n * k) - links.at_once
    to_shocks = np.hstack([at_once, *(-links.by_delay[delay].toarray() for delay in delays)])
    shocks = to_shocks @ correlations @ to_shocks.T

    variances, axes = np.linalg.eigh(np.einsum("iaib->iab", shocks.reshape(n, k, n, k)))
    variances = variances.clip(_LEAST**2)
    whitener = block_diagonal((axes / np.sqrt(variances)[:, None]).swapaxes(1, 2))
    count, shared = (
        float(np.median(columns.counts)),
        (terms.delays == 0) & (terms.directions == "undetermined"),
    )
    price = link_prices(count, n, k)
    length = count * (np.log(variances).sum() - 2 * np.linalg.slogdet(at_once)[1])
    length += (len(shared) - shared.sum() / 2) * price

    shocks = whitener @ shocks @ whitener.T
    fits = [_factors(shocks, own) for own in range(most_common + 1)]
    lengths = [count * misfit + _price(loadings, count, price) for misfit, loadings in fits]
    best = int(np.argmin(lengths))
    loadings = np.linalg.solve(whitener @ at_once, fits[best][1])
    common = CommonShocks.with_loadings(correlations[: n * k, : n * k], loadings) if best else None
    return Description(length + lengths[best], common)


def length_of_relations(columns: Columns, terms: Terms, noise: Floats) -> tuple[float, bool]:
    """Under measurement noise of about these variances. Also tell if chance explains the misfit.

    The relations say nothing of how the true actions vary otherwise. Each covariance that they
    leave free costs what it gains, up to the price of a parameter.
    """
    from scipy.linalg import qr

    columns, n, k = columns.excerpt(), columns.n_players, columns.n_actions
    correlations, count = _correlations([columns.series]), float(np.median(columns.counts))
    related = np.isin(np.arange(n * k) // k, terms.targets) & columns.series.seen.any(axis=1)
    rows = (np.eye(n * k) - terms.links(n).at_once)[related]
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    relations, noise = axes[sizes > _LEAST], np.nan_to_num(noise).clip(_LEAST)

    # Errors in the noise are no fault of the relations, so it is fitted again, by a fixed point.
    observed = relations @ correlations @ relations.T
    for _ in range(_ROUNDS):
        duals = np.linalg.solve(relations * noise @ relations.T, relations)
        seen, due = (np.sum(own * duals, axis=0) + _LEAST for own in (observed @ duals, relations))
        noise = (noise * seen / due).clip(_LEAST, 1)

    # The true actions are x less the noise that its relations reveal, and are independent of that.
    spread = relations * noise
    revealed = spread.T @ np.linalg.inv(spread @ relations.T)
    to_true = np.eye(n * k) - revealed @ relations
    covariance = to_true @ correlations @ to_true.T + revealed @ spread + _LEAST * np.eye(n * k)
    misfit = _misfit(covariance, correlations)
    n_free, n_links = n * k - len(relations), len(np.unique(terms.couples))
    degrees = (n * k * (n * k - 1) - n_free * (n_free - 1)) / 2
    free = np.sort(qr(relations, pivoting=True, mode="r")[1][len(relations) :])
    gains = count * np.triu(correlations[np.ix_(free, free)], 1) ** 2
    # Each series uses up half an observation (Bartlett's correction).
    least = _misfit(correlations + _LEAST * np.eye(n * k), correlations)
    fits = (count - n * k / 2) * (misfit - least) < (1 + settings.MANY) * bound(degrees)
    prices = n_links * link_prices(count, n, k) + gains.clip(max=np.log(count)).sum()
    return count * misfit + prices, bool(fits)


def _price(loadings: Floats, count: float, link_price: float) -> float:
    """Hidden causes are chosen among all directions, which costs about two links. Each costs up to
    a few more if they leave most pairs unrelated, as links within small groups would."""
    if (n_common := loadings.shape[1]) == 0:
        return 0
    unrelated = np.mean(np.abs(loadings @ loadings.T) < settings.SLIGHT)
    n_free = loadings.size - n_common * (n_common - 1) / 2  # Any rotation of them fits as well.
    return n_free * np.log(count) + (2 + settings.FEW * n_common * unrelated**2) * link_price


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


def _factors(correlations: Floats, count: int) -> tuple[float, Floats]:
    """Return the `_misfit` and the loadings of so many factors."""
    own, loadings = np.ones(len(correlations)), np.zeros((len(correlations), 0))
    for _ in range(_ROUNDS if count else 0):
        root = np.sqrt(own)[:, None]
        values, vectors = np.linalg.eigh(correlations / root / root.T)
        loadings = root * vectors[:, -count:] * np.sqrt((values[-count:] - 1).clip(0))
        own = np.maximum(1 - np.sum(loadings**2, axis=1), _LEAST)
    return _misfit(loadings @ loadings.T + np.diag(own), correlations), loadings
