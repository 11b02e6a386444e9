"""Find out whether players answer each other with a delay, and how long it is."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import settings
from .._base.arguments import Ints
from .._data.series import ratio, spread_over
from . import criterion
from .columns import Columns
from .scope import Scope
from .selection import Selection

_WORK = 10**9  # Multiplications that the first look may always take; beyond, it samples players.
_PROBES = 48  # Players whose predictors are examined.


def find_delays(columns: Columns, controls: Columns | None, scope: Scope) -> tuple[int, ...]:
    """Return the delays at which some player helps to predict another: the short ones up to the
    longest that does, and any of the calendar's lengths.

    Correlations say which delays are worth a look, and for whom. Those also arise along chains of
    shorter delays, so a delay counts only if it is among those players' best predictors.
    """
    columns, controls = columns.excerpt(), controls and controls.excerpt()
    count = int(np.median(columns.counts))
    short = range(1, min(settings.LONGEST_DELAY, count // (3 * settings.FEW)) + 1)
    lengths = {round(length) for length in columns.series.setting.calendar.values()}
    tried = sorted({*short, *(length for length in lengths if 4 * length <= count and short)})
    if columns.n_players < 2 or not tried:
        return ()
    suspects, shown = _correlated(columns, tried)
    if not shown:
        return ()
    method = Selection(scope, "none", _filled(shown), controls)
    return _filled(method.among(columns, suspects).terms.delays.tolist())


def _filled(delays: list[int]) -> tuple[int, ...]:
    """A short delay brings the shorter ones with it."""
    longest = max((delay for delay in delays if delay <= settings.LONGEST_DELAY), default=0)
    return tuple(sorted({*range(1, longest + 1), *delays} - {0}))


def _correlated(columns: Columns, delays: list[int]) -> tuple[Ints, list[int]]:
    """Return the players most correlated with another's past, and the delays that show."""
    n, k, series = columns.n_players, columns.n_actions, columns.series
    cells: Any = series.values.astype(np.float32)
    cells *= np.sqrt(series.weight / series.weight.max(), dtype=np.float32)
    cells.clip(-settings.WILD, settings.WILD, out=cells)
    sizes = np.sqrt(np.einsum("ct,ct->c", cells, cells, dtype=float))
    cells *= ratio(np.ones(1), sizes).astype(np.float32)[:, None]
    counts = columns.counts.reshape(n, k).mean(axis=1)
    series = replace(series, values=cells)
    affordable = max(_WORK // (series.values.size * k * len(delays)), n // 32, 1)
    targets = spread_over(sizes.reshape(n, k).sum(axis=1), min(affordable, 512))
    now = series.values.reshape(n, k, -1)[targets].reshape(len(targets) * k, -1)
    bound = criterion.bound(k * k, len(targets) * n * len(delays))
    strides, strongest = series.strides(), np.zeros((len(delays), len(targets)))
    for place, delay in enumerate(delays):
        if series.setting.unbroken and (strides == 1).all():
            products = now[:, delay:] @ cells[:, :-delay].T
        else:
            products = now @ series.earlier(strides, delay).values.T
        squares = np.square(products).reshape(len(targets), k, n, k).sum(axis=1).sum(axis=2)
        squares[np.arange(len(targets)), targets] = 0
        strongest[place] = (squares * np.minimum(counts[targets, None], counts)).max(axis=1)
    shown = np.array(delays)[strongest.max(axis=1) > bound].tolist()
    # Each delay puts forward its own best cases, so that a strong one cannot hide the rest.
    best = np.argsort(-strongest, axis=1, kind="stable")[:, : _PROBES // max(len(shown), 1)]
    return np.unique(targets[best[np.take_along_axis(strongest, best, axis=1) > bound]]), shown
