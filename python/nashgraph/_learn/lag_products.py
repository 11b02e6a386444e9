"""Sums of products among filtered series, from which every regression in time is solved."""

from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.native import Limits, core
from .._data.setting import Setting
from .._model.memory import Memory

_RIDGE = 1e-11  # Of a term's sum of squares: it settles terms that repeat each other.


class Timeline(NamedTuple):
    """The periods that regressions run over."""

    starts: Ints
    weight: Floats  # (periods,), and 0 where there is no row.
    time: Floats  # About each group's mean.
    limits: Limits

    @classmethod
    def of(cls, setting: Setting, limits: Limits) -> Timeline:
        grid = setting.grid
        middles = np.bincount(setting.group, setting.time) / np.bincount(setting.group).clip(1)
        time = grid.carried(setting.time - middles[setting.group] - grid.places)
        weight = grid.spread(setting.weight, 0)
        return cls(grid.starts, weight, time + np.arange(grid.length), limits)

    def products(
        self,
        cells: Floats,
        filters: Floats,
        weights: Floats | None = None,
        variables: tuple[Ints, Ints] | None = None,
    ) -> Floats:
        """Return each regression's products of its variables under the dense `filters`, and then
        of time and of 1. By default each series is one regression, and its only variable."""
        own = np.arange(len(cells))[:, None]
        series, delays = (own, 0 * own) if variables is None else variables
        if weights is None and np.ptp(self.weight[self.weight > 0]) > 0:
            weights = np.broadcast_to(self.weight, (len(series), len(self.weight)))
        plain = np.vstack([self.time, np.ones_like(self.time)])
        return core.lag_products(
            cells, self.starts, Memory.of(filters), series, delays, weights, plain, self.limits
        )


def without_last(products: Floats) -> Floats:
    """Return the products of what is left of the other terms once the last is regressed out."""
    cross, own = products[..., :-1, -1:], products[..., -1:, -1:]
    return products[..., :-1, :-1] - cross * (cross / np.where(own > 0, own, 1)).swapaxes(-1, -2)


def inverse(products: Floats) -> Floats:
    """Invert a stack of products of terms in any units. A term that is all zeros gets zeros."""
    sizes = np.sqrt(np.einsum("...aa->...a", products).clip(0))
    scale = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    both = scale[..., :, None] * scale[..., None, :]
    return np.linalg.inv(products * both + _RIDGE * np.eye(products.shape[-1])) * both
