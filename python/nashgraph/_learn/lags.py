"""Find out whether players answer each other with a delay, and how long it is."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arguments import Ints
from .._prepare.columns import Columns
from .._prepare.series import ratio, spread_over
from .method import Scope
from .selection import Selection
from .sources import Sources

_LONGEST = 4
_LEAST_ROWS = 30
_LEVEL = 0.01  # The chance that a panel without delays is looked at more closely.
_WORK = 10**9  # Multiplications that the first look may always take; beyond, it samples players.
_PROBES = 48  # Players whose predictors are examined.
_LARGEST = 4  # Standard deviations, at which cells are cut off so that a few cannot fake a delay.


def find_lags(columns: Columns, controls: Columns | None, scope: Scope) -> int:
    """Return the longest delay at which some player helps to predict another.

    Correlations say which delays are worth a look, and for whom. Those also arise along chains of
    shorter delays, so a delay counts only if it is among those players' best predictors.
    """
    columns, controls = columns.excerpt(), controls and controls.excerpt()
    longest = min(_LONGEST, int(np.median(columns.counts)) // _LEAST_ROWS)
    suspects, lags = (
        _correlated(columns, longest) if columns.n_players > 1 else (np.zeros(0, int), 0)
    )
    if lags == 0:
        return 0
    sources = Sources.of(columns, controls, lags)
    edges = Selection(scope, "none").among(sources, suspects).edges
    crossing = sources.owner[edges.blocks.columns] != edges.blocks.targets
    return int(edges.delay[crossing].max(initial=0))


def _correlated(columns: Columns, longest: int) -> tuple[Ints, int]:
    """Return the players most correlated with another's past, and the last delay that shows."""
    from scipy.special import chdtri

    n, k, series = columns.n_players, columns.n_actions, columns.series
    cells: Any = series.values.astype(np.float32)
    cells *= np.sqrt(series.weight / series.weight.max(), dtype=np.float32)
    cells.clip(-_LARGEST, _LARGEST, out=cells)
    sizes = np.sqrt(np.einsum("ct,ct->c", cells, cells, dtype=float))
    cells *= ratio(np.ones(1), sizes).astype(np.float32)[:, None]
    counts = columns.counts.reshape(n, k).mean(axis=1)
    series = replace(series, values=cells)
    affordable = max(_WORK // (series.values.size * k * max(longest, 1)), n // 32, 1)
    targets = spread_over(sizes.reshape(n, k).sum(axis=1), min(affordable, 512))
    now = series.values.reshape(n, k, -1)[targets].reshape(len(targets) * k, -1)
    bound = chdtri(k * k, _LEVEL / (len(targets) * n * max(longest, 1)))
    strides, strongest, last = series.strides(), np.zeros((longest, len(targets))), 0
    for lag in range(1, longest + 1):
        if series.setting.unbroken and (strides == 1).all():
            products = now[:, lag:] @ cells[:, :-lag].T
        else:
            products = now @ (series := series.earlier(strides)).values.T
        squares = np.square(products).reshape(len(targets), k, n, k).sum(axis=1).sum(axis=2)
        squares[np.arange(len(targets)), targets] = 0
        strongest[lag - 1] = (squares * np.minimum(counts[targets, None], counts)).max(axis=1)
        last = lag if strongest[lag - 1].max() > bound else last
    # Each delay puts forward its own best cases, so that a strong one cannot hide the rest.
    best = np.argsort(-strongest, axis=1, kind="stable")[:, : _PROBES // max(last, 1)]
    return np.unique(targets[best[np.take_along_axis(strongest, best, axis=1) > bound]]), last
