"""Turn series into the standardised surprises among which links are sought."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._clean.cleaning import Cleaned
from .._data.series import Series, dot, ratio
from .._data.setting import Setting
from .._model.baseline import control_rows
from .._model.memory import Memory
from .._model.system import System
from .baseline import group_means
from .columns import Columns
from .common_shocks import CommonShocks
from .criterion import bound
from .dynamics import Dynamics, TimeTerms, surprises_of
from .leftovers import remove_breaks, without_changing_seasons
from .options import Options
from .probe import Probe
from .row_weights import RowWeights, weigh_rows

_ROUND_OFF = 1e-14  # A spread this small, beside a series' largest value, is no variation.
_ALL_COMMON = 1e-7  # Of a series' spread: if common shocks leave less, it has none of its own.


class Source(NamedTuple):
    """What was whitened: the cells that the search may use, under its own fit of their dynamics."""

    cells: Floats
    dynamics: Dynamics
    breaks: Floats  # (terms, observations), on which the surprises were regressed.


class Factors(NamedTuple):
    """The best guess at each common shock, of variance 1."""

    values: Floats  # (shocks, observations)
    doubts: Floats  # The variance of its error.
    scores: Floats  # Those by which the shocks' echoes are read from series in the game's units.


@dataclass(frozen=True, eq=False)
class Whitened:
    """Surprises of variance 1, and how they came from the series."""

    dynamics: Dynamics
    series: Series
    scale: Floats  # Of each series' surprises, in the game's units; 0 if it has none.
    efficiency: Floats  # As in `Columns`.
    n_actions: int
    row_weights: RowWeights | None
    loadings: Floats  # Of the common shocks that have been taken out, in the game's units.
    source: Source
    factors: Factors
    common: CommonShocks | None = None

    @classmethod
    def of(
        cls, cleaned: Cleaned, setting: Setting, terms: TimeTerms, options: Options, shared: bool
    ) -> Whitened:
        """With `shared`, all series get the same filter, which keeps their linear relations."""
        cells, magnitude, limits = cleaned.cells, cleaned.magnitude, options.scope.limits
        dynamics = used = terms.fit(cells, setting, shared)
        surprises, changing = surprises_of(dynamics.system, cells, setting, limits), 0
        if steady := without_changing_seasons(cells, surprises, dynamics.system, setting):
            cells, changing = steady
            used = terms.fit(cells, setting, shared)
            surprises = surprises_of(used.system, cells, setting, limits)
        breaks = remove_breaks(surprises, used.system, setting)
        spent = changing + used.spent + len(breaks)
        series = Series.of_cells(surprises, setting)
        seen = series.seen.copy()
        row_weights = (
            None if "weights" in options.skip else weigh_rows(series, used.system.memory.wanders)
        )
        if row_weights and row_weights.blanked:
            cells = np.where(seen & ~series.seen, np.nan, cells)
        scale = _standardise(series, _ROUND_OFF * magnitude)
        # Rows with nothing in them must not dilute the covariance, or the noise would read low.
        if (filled := series.seen.any(axis=0)).any():
            series.weight = series.weight * filled
        counts = series.total(np.ones(len(series.weight)))
        efficiency = (1 - ratio(spent, counts)).clip(0)
        if options.in_time_order:
            excerpt = series.excerpt()
            if used.system.timed:
                efficiency = np.minimum(efficiency, 1 / _long_inflation(excerpt, used.system))
            efficiency /= _inflation(excerpt)
        return cls(
            dynamics,
            series,
            scale,
            efficiency,
            cleaned.n_actions,
            row_weights,
            np.zeros((len(scale), 0)),
            Source(cells, used, breaks),
            Factors(breaks[:0], np.zeros(0), np.zeros((0, len(scale)))),
        )

    @property
    def columns(self) -> Columns:
        memory = self.dynamics.system.memory
        gain = np.sqrt(1 + np.bincount(memory.targets, memory.values**2, len(self.scale)))
        return Columns(self.series, self.n_actions, self.efficiency, self.units.ravel() / gain)

    @property
    def units(self) -> Floats:
        """The (n, k) scales, with 1 for a series that has none."""
        return np.where(self.scale > 0, self.scale, 1).reshape(-1, self.n_actions)

    @property
    def has_own_controls(self) -> bool:
        controls = self.series.setting.controls
        return controls is not None and controls.own

    def copy(self) -> Whitened:
        return replace(self, series=self.series.take(np.arange(len(self.scale))))

    def without(self, common: CommonShocks | None) -> Whitened:
        """Take common shocks out of the series, in place, and standardise what is left."""
        if common is None:
            return self
        values, doubts = (
            common.remove(self.series),
            1 - np.sum(common.scores * common.loadings.T, axis=1),
        )
        rest = _standardise(self.series, np.full_like(self.scale, _ALL_COMMON))
        first = common if common.echoes is None else common.echoes.first
        # Each covariance now carries the errors of two rows of loadings as well as its own.
        leverage = 2 * len(common.scores) / max(int(np.sum(common.shares > 0)), 1)
        return replace(
            self,
            scale=self.scale * rest,
            efficiency=self.efficiency * max(1 - leverage, 1 / 4),
            loadings=common.loadings * self.scale[:, None],
            factors=Factors(values, doubts.clip(0), ratio(first.scores, self.scale)),
            common=common,
        )

    def with_own_controls(self) -> tuple[Whitened, Columns]:
        """Put back what each player's own controls did to it, in place, and return those apart.

        They move only their owner, and its followers through it, so they show who follows whom.
        Each is filtered as its owner is, and they stand k to a block, as further players.
        """
        series, system, k = self.series, self.dynamics.system, self.n_actions
        setting = series.setting
        assert setting.controls is not None
        moved = _surprises(
            system.memory,
            system.baseline.controls.at_once @ control_rows(setting, setting.controls.names),
            setting,
        )
        series.values += ratio(np.nan_to_num(moved + system.push.at(setting)), self.scale[:, None])
        series.clear_gaps()
        scale = self.scale * _standardise(series, np.zeros(len(self.scale)))

        n = len(scale) // k
        rows = blocks_of_controls(control_rows(setting, setting.controls.names), n, k)
        weights = np.repeat(system.memory.dense()[::k], len(rows) // n, axis=0)
        own = Series.of_cells(_surprises(Memory.of(weights), rows, setting), setting)
        sizes = _standardise(own, _ROUND_OFF * np.nan_to_num(np.abs(rows)).max(axis=1))
        controls = Columns(own, k, np.ones(len(rows)), np.where(sizes > 0, sizes, 1))
        return replace(self, scale=scale), controls


def blocks_of_controls(rows: Floats, n_owners: int, k: int) -> Floats:
    """Put each owner's `control_rows` together, and pad them with zeros to whole blocks of k."""
    owned = rows.reshape(-1, n_owners, rows.shape[1]).swapaxes(0, 1)
    return np.pad(owned, ((0, 0), (0, -owned.shape[1] % k), (0, 0))).reshape(-1, rows.shape[1])


def _surprises(memory: Memory, rows: Floats, setting: Setting) -> Floats:
    grid, centred = setting.grid, rows - group_means(rows, setting)[:, setting.group]
    return centred - grid.gathered(memory.expect(grid.spread(centred), grid.starts).values)


def _standardise(series: Series, least: Floats) -> Floats:
    """Give each series mean 0 and variance 1, or blank it if its spread is under `least`."""
    mean, variance = series.moments()
    scale = np.sqrt(variance.clip(0))
    scale *= scale > least
    factor = ratio(np.ones(1), scale)
    for part, piece in series.pieces():
        piece.values -= mean[part, None]
        piece.values *= factor[part, None]
        piece.clear_gaps()
    series.seen[scale == 0] = False
    return scale


def _inflation(series: Series) -> Floats:
    """Return by how much the persistence that is left inflates the variance of a correlation.

    That is Bartlett's 1 + 2 Σ r_l² over the short lags, if they show together.
    """
    if not series.weight.all():  # Such as the first, after a filter. The rest may be unbroken.
        series = series.of_rows(np.flatnonzero(series.weight))
    lags, root = settings.SHORT_LAGS, np.sqrt(series.weight)
    strides, squares = series.strides(), np.zeros(len(series.values))
    counts = series.seen.sum(axis=1)
    for part, piece in series.pieces():
        piece.values = piece.values if np.ptp(root) == 0 else piece.values * root
        size, earlier = dot(piece.values, piece.values), piece
        for lag in range(1, lags + 1):
            if piece.setting.unbroken and (strides[part] == 1).all():
                products = dot(piece.values[:, lag:], piece.values[:, :-lag])
            else:
                earlier = earlier.earlier(strides[part])
                products = dot(piece.values, earlier.values)
            squares[part] += ratio(products, size) ** 2
    shows = counts * squares > bound(lags)
    return 1 + 2 * shows * (squares - lags / np.maximum(counts, 1))


def _long_inflation(series: Series, system: System) -> float:
    """Return the same for all the longer lags, from the correlations that the series share."""
    probe = Probe.sampled(np.where(series.seen, series.values, np.nan), system, series.setting)
    squares = probe.lagged(int(series.setting.grid.run_lengths.max()) // 2).mean(axis=0) ** 2
    chance = probe.criterion.squares
    if len(squares) == 0 or squares.sum() < chance * bound(len(squares)):
        return 1
    return 1 + 2 * float(np.sum(squares - chance)) / len(series.weight)
