"""The stages of a fit, from a panel to its model."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Mask
from .._clean.cleaning import Cleaned, clean
from .._data.panel import Panel
from .._data.past import Past
from .._data.setting import Setting
from .._game.game import assemble
from .._model.lag_matrix import LagMatrix
from .._model.model import Model, Surprises, Verdict, history_depth
from .._model.preparation import Preparation
from .._model.scatter import Scatter
from .._model.system import System, add_responses
from .calibration import Calibration
from .dynamics import Drifts, Dynamics, TimeTerms
from .long_run import LongRun, offsets
from .method import Estimate
from .options import Options
from .responses import Responses
from .search import Search
from .seasons import given_season
from .settling import settling
from .stability import stability
from .whitening import Whitened

_TOLERANCE = 1e-8  # Players who share a relation share its estimate, so this allows for round-off.
_KEPT_ROWS = 2000


class Fit(NamedTuple):
    """A model, and the findings behind it that only its description needs."""

    model: Model
    cleaned: Cleaned
    whitened: Whitened
    seasonal_lags: tuple[int, ...]  # That some series' memory uses.
    other_reading: int | None  # As in `Found`.


def fit(X: Any, panel: Panel, setting: Setting, options: Options) -> Fit:
    cleaned = clean(panel, setting, options.rescale, options.in_time_order, options.skip)
    stages = _Stages(panel, setting, options, cleaned, _time_terms(cleaned, setting, options))
    whitened, estimate, other_reading = Search(options, stages.whiten).run()
    responses, unsettled = estimate.responses, np.zeros(len(panel.players), bool)
    if estimate.noise_model == "shocks":
        responses, unsettled = settling(responses)
    long_run = stages.long_run(whitened, estimate, responses)
    dynamics = stages.around(responses, whitened)
    scatter = stages.scatter(whitened, estimate, dynamics)
    model = stages.model(
        X,
        whitened,
        estimate,
        estimate.verdict(tuple(np.flatnonzero(unsettled).tolist())),
        long_run,
        dynamics.system,
        scatter,
    )
    return Fit(model, cleaned, whitened, stages.terms.lags_in(whitened.dynamics), other_reading)


def _time_terms(cleaned: Cleaned, setting: Setting, options: Options) -> TimeTerms:
    given = tuple(map(given_season, options.seasons or ()))
    terms = TimeTerms(
        options.scope.limits, options.allows("filter"), options.allows("trends"), given
    )
    return terms.with_seasons(
        cleaned.cells, setting, options.in_time_order and options.seasons is None
    )


@dataclass(frozen=True, eq=False)
class _Stages:
    panel: Panel
    setting: Setting
    options: Options
    cleaned: Cleaned
    terms: TimeTerms

    def whiten(self, shared: bool) -> Whitened:
        """Leave of each series what its own past and its baseline do not explain."""
        return Whitened.of(self.cleaned, self.setting, self.terms, self.options, shared)

    def long_run(self, whitened: Whitened, estimate: Estimate, responses: Responses) -> LongRun:
        """Add up the responses into the game."""
        options, found = self.options, LongRun.of(responses, estimate, whitened)
        if options.n_resamples:
            shares = stability(estimate.method, found.blocks.codes, whitened.columns, options)
            found.columns["stability"] = shares
        return found.with_totals(self.cleaned.totals)

    def around(self, responses: Responses, whitened: Whitened) -> Dynamics:
        """Fit the baseline and the memory of what the links leave of each series."""
        links, alone = responses.links(whitened.units), whitened.dynamics
        if not links.by_delay:
            return alone
        rest = _left_by(links, alone.system, self.cleaned.cells, self.setting, whitened.scale)
        # The links multiply any error in a drift, so the actions keep the drifts that they show.
        slopes = alone.system.baseline.slopes
        wanders = responses.wanders.ravel() | _partly_wandering(alone.system, whitened.n_actions)
        drifts = Drifts(wanders & alone.system.memory.wanders, slopes - links.summed() @ slopes)
        dynamics = self.terms.fit(rest, self.setting, drifts=drifts)
        return dynamics._replace(system=replace(dynamics.system, links=links))

    def scatter(self, whitened: Whitened, estimate: Estimate, dynamics: Dynamics) -> Scatter:
        """Measure the shocks. Best predictors are used as is, with the search's common shocks."""
        options, modelled = self.options, estimate.noise_model is not None
        data = self.cleaned.cells, self.setting, whitened.scale == 0
        n_common = options.common_shocks if modelled else whitened.loadings.shape[1]
        calibration = Calibration.of(whitened.dynamics.system, dynamics, *data)
        scatter = calibration.scatter(whitened.n_actions, n_common, modelled, options.in_time_order)
        return calibration.checked(scatter) if estimate.noise_model == "shocks" else scatter

    def model(
        self,
        X: Any,
        whitened: Whitened,
        estimate: Estimate,
        verdict: Verdict,
        long_run: LongRun,
        system: System,
        scatter: Scatter,
    ) -> Model:
        panel, cleaned, shape = self.panel, self.cleaned, self.panel.shape[1:]
        alone, idle = whitened.dynamics.system, whitened.scale == 0
        past = Past.of(X, panel, self.setting, history_depth(alone, system, scatter.volatile))
        mean, scale = cleaned.mean.reshape(shape), whitened.units
        constant = (idle & ~cleaned.is_total).reshape(shape)
        labels = panel.players, panel.actions
        preparation = Preparation(
            (), (), mean, scale, constant, cleaned.missing, *labels,
            self.options.in_time_order, cleaned.cleaning, alone, past.clock,
        )  # fmt: skip
        offset = offsets(long_run.blocks, mean, scale, constant)
        return Model(
            assemble(long_run.blocks, *labels, offset=offset, tolerance=_TOLERANCE),
            *long_run.split(),
            _noise_scale(estimate, whitened, scale),
            verdict,
            preparation,
            system,
            scatter,
            _kept_surprises(whitened, estimate.delays),
            past,
            len(panel),
        )


def _partly_wandering(alone: System, k: int) -> Mask:
    """Mark the players only some of whose actions wander. A reading is of all of them together."""
    return ~alone.memory.wanders.reshape(-1, k).all(axis=1).repeat(k)


def _left_by(
    links: LagMatrix, alone: System, cells: Floats, setting: Setting, scale: Floats
) -> Floats:
    """Return x − W(L) x, with NaN where gaps in the sources leave a doubt of half its scale."""
    grid = setting.grid
    x = grid.spread(cells)
    blank = np.isnan(x)
    if blank.any():
        x = np.where(blank, alone.expect(x, setting).values, x)
        x[scale == 0] = np.nan_to_num(x[scale == 0])
    rest = add_responses(links, x, grid, np.zeros(1))
    np.subtract(x, rest, out=rest)
    if blank.any():
        squared = replace(links, entries=links.entries._replace(weights=links.entries.weights**2))
        doubts = add_responses(squared, blank * scale[:, None] ** 2, grid, np.zeros(1))
        rest[blank | (doubts > scale[:, None] ** 2 / 4)] = np.nan
    return grid.gathered(rest)


def _noise_scale(estimate: Estimate, whitened: Whitened, scale: Floats) -> Floats | None:
    """Return the size of each series' noise, which the time filter amplified, or of its shock."""
    if estimate.noise_variances is None:
        return None
    units = whitened.columns.units if estimate.noise_model == "measurement" else scale.ravel()
    return (np.sqrt(estimate.noise_variances) * units).reshape(scale.shape)


def _kept_surprises(whitened: Whitened, delays: tuple[int, ...]) -> Surprises:
    series, strides = whitened.series, whitened.series.strides()
    used = np.flatnonzero(series.weight)
    kept: Any = used[:: -(-len(used) // _KEPT_ROWS)]
    share, weight = len(kept) / len(used), series.weight[kept]
    kept = slice(None) if len(kept) == len(series.weight) else kept
    rows = np.empty((len(delays) + 1, len(series.values), len(weight)), np.float32)
    for out, delay in zip(rows, (0, *delays), strict=True):
        own = series.earlier(strides, delay) if delay else series
        out[:] = own.values[:, kept]
        if not own.seen.all():
            out[~own.seen[:, kept]] = np.nan
    calm = weight / series.setting.weight[kept]
    return Surprises(rows, weight, calm, whitened.columns.counts, share, whitened.loadings)
