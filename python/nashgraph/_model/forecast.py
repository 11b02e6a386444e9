"""Carry the system on past the last row, with intervals and with some paths given."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints
from .._data.new_rows import Context, NewRows
from .._data.paths import read_paths
from .._data.results import shaped_like
from .._data.series import Series, ratio
from .._data.setting import Setting
from .alignment import aligned
from .model import Model
from .outlook import Outlook
from .reading import Reading, read
from .shocks import Shocks
from .system import System, add_responses

_SLOW_TERMS = 3  # A level, a drift and a persistence.


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The coming actions, shaped and labelled like the data.

    Attributes
    ----------
    mean : what is expected. Under `rescale` it is the mean in the game's units, transformed back.
    low, high : the ends of each action's interval
    level : the chance that an action falls within its interval
    """

    mean: Any
    low: Any
    high: Any
    level: float

    def __repr__(self) -> str:
        return f"Forecast({len(self.mean):,} rows, with {self.level:.3g} intervals)"


def forecast(model: Model, steps: int, level: float, context: Context, given: Any) -> Forecast:
    from scipy.special import stdtrit

    if context.history is None and model.system.reach and np.isnan(model.past.values).all():
        raise ValueError("this model holds none of its last rows, so pass them as history=")
    rows = model.reader.coming(steps, context)
    cells = model.preparation.cleaning.cells(rows.panel, rows.setting)
    setting = aligned(model, rows, cells)
    _require_controls(setting)
    system, shocks = _generator(model)
    reading = read(model.preparation.alone, system, cells, setting)
    coming = setting.grid.places[setting.rows >= 0].reshape(-1, steps)
    paths = _paths(model, rows, given).reshape(len(cells), *coming.shape)

    pushes, apart = _pushes(system, reading, setting), _apart(model)
    sizes, own_sizes = (
        np.sqrt(reading.volatility(own, kind, setting.grid)) if model.scatter.volatile else None
        for own, kind in ((reading.shocks, shocks), (reading.surprises, apart))
    )
    means, variances = np.empty((2, *paths.shape))
    weights = model.scatter.self_reliance[:, None]
    for group, periods in enumerate(coming):
        start, doubts = int(periods[0]), reading.doubts[:, periods[0]]
        outlook = Outlook(system, shocks, _at(sizes, start, system.size), steps)
        own = Outlook(model.preparation.alone, apart, _at(own_sizes, start, system.size), steps)
        mean = (1 - weights) * _played(system, reading, pushes, periods, setting)
        mean += weights * np.nan_to_num(reading.actions[:, periods])
        spread = (1 - weights) * _spreads(model, outlook, doubts) + weights * _spreads(
            model, own, doubts
        )
        means[:, group], variances[:, group] = outlook.given(paths[:, group], mean, spread**2)
    # A series with a memory, of which the history shows nothing, could be anywhere.
    means[~reading.begun[:, coming] & np.isnan(paths)] = np.nan

    quantile = stdtrit(model.scatter.freedom, (1 + level) / 2)[:, None]
    mean, reach = means.reshape(len(cells), -1), np.sqrt(variances).reshape(len(cells), -1)
    bounds = _on_the_data_scale(model, mean, quantile * reach)
    shape = -1, *model.game.offset.shape
    labels = model.game.players, model.game.actions
    mean, low, high = (shaped_like(rows.X, own.T.reshape(shape), *labels) for own in bounds)
    return Forecast(mean, low, high, level)


def _generator(model: Model) -> tuple[System, Shocks]:
    """Return the system that generates the model's data, and its shocks.

    Relations and best predictors generate nothing. There, each series follows its own past, and
    the surprises vary together as the kept rows of them do.
    """
    if model.structural:
        return model.system, model.scatter.shocks
    kept = model.surprises.rows[0]
    scale = ratio(model.preparation.scale.ravel(), np.sqrt(np.sum(~np.isnan(kept), axis=1)))
    common = np.hstack([np.nan_to_num(kept) * scale[:, None], model.surprises.loadings])
    return model.preparation.alone, Shocks(0 * model.scatter.shocks.private, common, 0 * common.T)


def _apart(model: Model) -> Shocks:
    """Return shocks that have the sizes of the surprises, and nothing in common."""
    sizes = model.scatter.surprise.reshape(model.game.offset.shape)
    none = np.zeros((sizes.size, 0))
    return Shocks(sizes[:, :, None] * np.eye(model.game.n_actions), none, none.T)


def _at(sizes: Floats | None, period: int, count: int) -> Floats:
    return np.ones(count) if sizes is None else sizes[:, period]


def _require_controls(setting: Setting) -> None:
    if setting.controls and np.isnan(setting.controls.values[..., setting.rows >= 0]).any():
        raise ValueError("a forecast needs the controls of every coming period, but some are blank")


def _paths(model: Model, rows: NewRows, given: Any) -> Floats:
    """Return the given actions in the game's units, (n k, coming rows), and NaN for the rest."""
    panel = read_paths(given, rows.X, model.game.players, model.game.actions)
    if np.isfinite(panel.values.reshape(len(panel), -1)[:, model.idle]).any():
        raise ValueError("given cannot hold a total or a constant, which have no shocks")
    series, rescale = Series.of(panel), model.preparation.cleaning.rescale
    if rescale is not None:
        rescale.check(panel, series)
        rescale.apply(series)
    return series.into_cells()


def _pushes(system: System, reading: Reading, setting: Setting) -> Floats:
    """Return the baseline and the remembered shocks. An equation that lacks its past gets those
    that would keep its members to their own forecasts."""
    expected = np.where(np.isnan(reading.expected), reading.actions, reading.expected)
    sources = np.where(np.isnan(reading.filled), reading.actions, reading.filled)
    return expected - np.nan_to_num(add_responses(system.links, sources, setting.grid, 0 * sources))


def _played(
    system: System, reading: Reading, pushes: Floats, periods: Ints, setting: Setting
) -> Floats:
    first = periods[0] - min(setting.grid.ages[periods[0]], system.links.reach)
    earlier = slice(first, periods[0])
    before = reading.filled[:, earlier]
    before = np.nan_to_num(np.where(np.isnan(before), reading.actions[:, earlier], before))
    return np.column_stack(
        list(system.links.play(np.nan_to_num(pushes[:, periods].T), list(before.T)))
    )


def _spreads(model: Model, outlook: Outlook, doubts: Floats) -> Floats:
    """Return standard deviations: of the shocks, the estimates, and a history that ends in a gap.

    Each estimate is off by one observation's share of the shocks' variance. The errors in a series'
    level, drift and persistence come again in every period, so they build up faster than shocks.
    """
    scatter = model.scatter
    from_shocks, from_mean = outlook.variances()
    count = (scatter.freedom + scatter.spent)[:, None]
    total = from_shocks * (1 + scatter.spent[:, None] / count) + _SLOW_TERMS * from_mean / count
    echoes = model.preparation.alone.memory.echoes(outlook.steps)
    return np.sqrt(total + (doubts * scatter.surprise**2)[:, None] * echoes**2)


def _on_the_data_scale(model: Model, mean: Floats, reach: Floats) -> list[Floats]:
    """Return the means and the ends of the intervals. Those of a total add up its parts' ends,
    which is exact if the parts err together and otherwise too wide."""
    return [model.preparation.cleaning.restored(mean + side * reach) for side in (0, -1, 1)]
