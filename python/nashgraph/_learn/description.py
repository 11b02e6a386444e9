"""How briefly some links and common shocks describe a panel's surprises, by extended BIC."""

from __future__ import annotations

import numpy as np

from .._base.arguments import Floats
from .._data.series import ratio
from .._model.shocks import block_diagonal
from .method import Estimate
from .shock_count import link_prices
from .whitening import Whitened

MOST_SERIES = 256  # The algebra here is dense.
_ROUNDS = 30  # Of factor analysis.
_LEAST = 1e-6  # Of a shock's variance, that is taken to be its own.


def description_length(whole: Whitened, used: Whitened, estimate: Estimate) -> float:
    """Return minus twice the log likelihood of the `whole` surprises, plus the parameters' prices.

    The links were found in the `used` ones. As many common shocks as those lack are fitted afresh,
    to what the links leave.
    """
    columns, (n, k), terms = whole.columns.excerpt(), whole.units.shape, estimate.terms
    series, strides = columns.series, columns.series.strides()
    links = terms._replace(weights=terms.weights * terms.ratios(used.units / whole.units)).links(n)
    shocks = series.values.copy()
    for delay, weights in links.by_delay.items():
        shocks -= weights @ (series.earlier(strides, delay) if delay else series).values
    shocks *= series.seen * np.sqrt(ratio(series.weight, series.total(series.weight)[:, None]))

    own = shocks.reshape(n, k, -1)
    variances, axes = np.linalg.eigh(own @ own.swapaxes(1, 2))
    variances = variances.clip(_LEAST**2)
    rows = block_diagonal((axes / np.sqrt(variances)[:, None]).swapaxes(1, 2)) @ shocks
    n_common, count = used.loadings.shape[1], float(np.median(whole.columns.counts))
    misfit = np.log(variances).sum() + _factor_misfit(rows @ rows.T, n_common)
    misfit -= 2 * np.linalg.slogdet(np.eye(n * k) - links.at_once.toarray())[1]

    tied = (terms.delays == 0) & (terms.directions == "undetermined")
    n_links = len(tied) - tied.sum() / 2
    return count * misfit + n_links * link_prices(count, n, k) + n_common * n * k * np.log(count)


def _factor_misfit(correlations: Floats, count: int) -> float:
    """Return log det Σ + tr(Σ⁻¹ S) for the Σ with so many factors that fits the correlations S."""
    own, loadings = np.ones(len(correlations)), np.zeros((len(correlations), 0))
    for _ in range(_ROUNDS if count else 0):
        root = np.sqrt(own)[:, None]
        values, vectors = np.linalg.eigh(correlations / root / root.T)
        loadings = root * vectors[:, -count:] * np.sqrt((values[-count:] - 1).clip(0))
        own = np.maximum(1 - np.sum(loadings**2, axis=1), _LEAST)
    covariance = loadings @ loadings.T + np.diag(own)
    return np.linalg.slogdet(covariance)[1] + np.trace(np.linalg.solve(covariance, correlations))
