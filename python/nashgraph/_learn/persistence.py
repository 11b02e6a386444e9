"""Tell the series that return to a level from those whose level wanders or drifts."""

from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.series import ratio, spread_over, strides
from .criterion import Criterion, bound, spreads
from .lag_products import Timeline, inverse, without_last

# The mean and the variance of T (1 − ρ) for a random walk: from each group's level, and from a
# trend (Dickey and Fuller, 1979).
_PER_LEVEL, _FROM_TREND = np.array([3, 10.2]), np.array([7.2, 26])


class Persistence(NamedTuple):
    """Each series' regression on its previous observation and on time."""

    rho: Floats  # Over one stride, without the bias of a short sample.
    strides: Ints  # The usual periods between its observations.
    slopes: Floats  # Of its least-squares line.
    counts: Floats  # Of the pairs of observations behind ρ.
    wanders: Mask
    criterion: Criterion  # For these series.

    @classmethod
    def of(cls, cells: Floats, timeline: Timeline, n_groups: int) -> Persistence:
        """A level stays put only if the data clearly say so, since forecasts would return to it.

        That takes no trend, and a T (1 − ρ) that is well above a random walk's. Short series are
        judged together, as far as they are alike.
        """
        stride = strides(~np.isnan(cells), np.arange(cells.shape[1]))
        products = np.empty((len(cells), 4, 4))
        for step in np.unique(stride).tolist():
            own = np.flatnonzero(stride == step)[:, None]
            filters = np.eye(step + 1)[[0, step]]
            products[stride == step] = timeline.products(cells, filters, None, (own, 0 * own))
        counts = products[:, -1, -1] / timeline.weight[timeline.weight > 0].mean()
        centred = without_last(products)
        precision = inverse(centred[:, 1:, 1:])
        rho, trend = np.einsum("sab,sb->as", precision, centred[:, 1:, 0])
        left = (centred[:, 0, 0] - rho * centred[:, 1, 0] - trend * centred[:, 2, 0]).clip(0)
        variance = left / np.maximum(counts - 3, 1) * precision[:, 1, 1]
        trending = trend**2 > bound(1, len(cells)) * variance

        live = (centred[:, 0, 0] > 0) & (counts > 3 + n_groups)
        sample = np.flatnonzero(live)[spread_over(rho[live], settings.SAMPLED_SERIES)]
        criterion = _criterion(cells[sample], rho[sample], stride[sample])
        wanders = np.zeros(len(cells), dtype=bool)
        if live.any():
            wanders[live] = trending[live] | _like_walks(
                rho[live], counts[live], n_groups, criterion
            )
        rho = (rho + ratio((n_groups + 1) * (1 + rho) + 2 * rho, counts)).clip(-1, 1) * live
        return cls(
            rho, stride, ratio(centred[:, 0, 2], centred[:, 2, 2]), counts, wanders, criterion
        )


def _like_walks(rho: Floats, counts: Floats, n_groups: int, criterion: Criterion) -> Mask:
    mean, variance = n_groups * _PER_LEVEL + _FROM_TREND
    pulls = counts * (1 - rho)
    [spread] = spreads(pulls[:, None], (variance + 2 * pulls.clip(0))[:, None], criterion)
    own = spread / (spread + variance)
    error = np.sqrt(variance * (own + (1 - own) * criterion.squares))
    return own * pulls + (1 - own) * np.median(pulls) < mean + 2 * error


def _criterion(cells: Floats, rho: Floats, stride: Ints) -> Criterion:
    rows = cells[:, -(2**12) :]
    earlier = np.take_along_axis(rows, (np.arange(rows.shape[1]) - stride[:, None]).clip(0), 1)
    changes = (rows - rho[:, None] * earlier)[:, 1:]
    seen = ~np.isnan(changes)
    return Criterion.of(changes - ratio(np.nansum(changes, axis=1), seen.sum(axis=1))[:, None])
