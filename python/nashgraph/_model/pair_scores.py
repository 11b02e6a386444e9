"""Evidence for every pair of players, whether or not they were linked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import settings
from .._base.arguments import Floats, require_room
from .model import Model

_MOST_PAIRS = 4 * 10**8
_PIECE = 2**22


def pair_scores(model: Model) -> Floats:
    """Return each pair's evidence in standard errors.

    A pair that was left out has the mean of two readings: its correlation, which chains of edges
    inflate, and what the chosen edges leave of it, which their errors disturb.
    """
    (n, k), kept, scale = model.game.offset.shape, model.surprises, model.preparation.scale
    require_room("the scores", n, n, most=_MOST_PAIRS)
    rows = np.nan_to_num(kept.rows) * np.sqrt(kept.weight).astype(np.float32)
    now, *pasts = (_whitened(period, k) for period in rows)
    units = scale.reshape(-1, 1)
    left = _whitened(rows[0] - model.system.links.at_once @ (units * rows[0]) / units, k)
    if model.preparation.in_time_order and not pasts and kept.share == 1:
        pasts = _telling_past(left, now)
    scores = np.empty((n, n))
    height = max(_PIECE // (n * k * k), 1)
    for first in range(0, n, height):
        part = slice(first * k, (first + height) * k)
        own = (_sizes(now[part], now, k) + _sizes(left[part], left, k)) / 2
        for past in pasts:
            own = np.maximum(own, _sizes(left[part], past, k))
        scores[first : first + height] = own * np.sqrt(np.median(kept.counts) * kept.share)
    scores[model.game.blocks.targets, model.game.blocks.columns] += np.minimum(model.evidence, 1e6)
    np.fill_diagonal(scores, 0)
    # A link's direction is less sure than the link, so its reverse is no ordinary pair.
    return np.maximum(scores, settings.REVERSED * scores.T)


def _telling_past(left: NDArray[Any], now: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the previous period, if it is more correlated with the residuals than chance allows.

    On a short panel, delayed links can show in all pairs together and in none alone. The sum of the
    squared correlations is ⟨L'L, P'P⟩, to which the products of different rows add 0 on average.
    """
    from scipy.special import ndtri

    past = np.roll(now, 1, axis=1)
    pairs = np.triu_indices(now.shape[1], 1)
    first, second = ((rows.T @ rows)[pairs] for rows in (left, past))
    terms = (first - first.sum() / max(len(first), 1)) * second  # Centring made both negative.
    return [past] if terms.sum() > -ndtri(settings.LEVEL) * np.linalg.norm(terms) else []


def _whitened(rows: NDArray[Any], k: int) -> NDArray[Any]:
    """Give each player's series unit length and no correlation with each other."""
    own = rows.reshape(-1, k, rows.shape[1]).astype(float, copy=False)
    values, vectors = np.linalg.eigh(own @ own.swapaxes(1, 2))
    usable = values > np.maximum(1e-5 * values[:, -1:], 1e-30)
    whitener = vectors / np.sqrt(np.where(usable, values, np.inf))[:, None]
    return (whitener.swapaxes(1, 2) @ own).reshape(rows.shape).astype(np.float32)


def _sizes(targets: NDArray[Any], sources: NDArray[Any], k: int) -> Floats:
    """Return the root mean square of each block of correlations."""
    squares = np.square(targets @ sources.T).reshape(len(targets) // k, k, -1, k)
    return np.sqrt(squares.sum(axis=1).sum(axis=2)) / k
