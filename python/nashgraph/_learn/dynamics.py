"""Fit a system without links: each series' baseline, and the memory of what that leaves."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Mask
from .._base.native import Limits
from .._data.series import excerpt_of, last_seen, ratio, spread_over
from .._data.setting import Setting
from .._model.baseline import Baseline, Season
from .._model.lag_matrix import LagMatrix
from .._model.memory import Memory
from .._model.system import System
from .baseline import fit_baseline, group_means, known_controls
from .criterion import Criterion
from .lag_products import Timeline
from .memory import MemorySearch, Remembered
from .persistence import Persistence
from .probe import Probe
from .seasons import find_lag, find_seasons

_SPECTRUM = 2**23  # The periods of all the series whose spectrum is searched for seasons.


class Drifts(NamedTuple):
    """What is already known of some series' levels."""

    wanders: Mask  # These do, and others may.
    slopes: Floats  # Of any that does.


class Dynamics(NamedTuple):
    system: System
    terms: Floats  # As in `Remembered`.
    spent: Floats  # The parameters that each series estimated for itself.


@dataclass(frozen=True, eq=False)
class TimeTerms:
    """The terms of time that series may have. Its methods take a column for each observation."""

    limits: Limits
    remembers: bool
    drifts: bool
    seasons: tuple[Season, ...] = ()
    seasonal_lags: tuple[int, ...] = ()

    def with_seasons(self, cells: Floats, setting: Setting, search: bool) -> TimeTerms:
        """Add the seasons that a sample of the series shows, and the lags that go with them."""
        longest = min(settings.LONGEST_SEASON, int(setting.grid.run_lengths.max()) * 2 // 3)
        lengths = [season.length for season in self.seasons]
        if not search:
            return replace(self, seasonal_lags=_whole(lengths, longest))
        if (rows := excerpt_of(setting)) is not None:
            cells, setting = cells[:, rows], setting.of_rows(rows)
        rest = cells - fit_baseline(cells, setting, np.zeros(len(cells)), ()).at(setting)
        grid, timeline = setting.grid, Timeline.of(setting, self.limits)
        persistence = Persistence.of(grid.spread(rest), timeline, len(setting.starts))
        affordable = max(_SPECTRUM // (int(np.ptp(setting.time)) + 1), 8)
        chosen = spread_over(persistence.rho, min(settings.SAMPLED_SERIES, affordable))
        rest, rho = rest[chosen], persistence.rho[chosen, None]
        setting = replace(setting, controls=None)
        before = np.take_along_axis(rest, last_seen(~np.isnan(rest)), axis=1)
        before[:, setting.starts] = np.nan
        probe = Probe.of(rest - rho * before, setting, float(np.median(rho)))
        terms = replace(self, seasons=find_seasons(probe))
        if self.remembers and persistence.criterion.admits_scores(rho * np.sqrt(len(setting.time))):
            system = terms.fit(rest, setting).system
            probe = Probe.of(surprises_of(system, rest, setting, self.limits), setting)
        calendar = [length for cycle, length in setting.calendar.items() if cycle != "month"]
        counted = [season.length for season in terms.seasons if season.cycle == "periods"]
        lags = _whole([*calendar, *counted], longest)
        lag = find_lag(probe, longest)
        # Every lag is near a multiple of a short one, which therefore stands for no other.
        long = (
            [own for own in lags if own > settings.SHORT_LAGS or abs(lag - own) <= 1] if lag else []
        )
        if lag and not any(min(lag % own, -lag % own) <= 1 for own in long):
            lags = (*lags, lag)
        return replace(terms, seasonal_lags=lags)

    def fit(
        self, cells: Floats, setting: Setting, shared: bool = False, drifts: Drifts | None = None
    ) -> Dynamics:
        """With `shared`, all series get the same filter, which keeps their linear relations."""
        size, n_groups = len(cells), len(setting.starts)
        rows = excerpt_of(setting)
        sample = setting if rows is None else setting.of_rows(rows)
        timeline, rho, persistence = Timeline.of(sample, self.limits), np.zeros(size), None
        # Slopes between persistent series are spurious, so they are fitted again once that shows.
        for _ in range(3 if self.remembers and (self.seasons or setting.controls) else 1):
            baseline = fit_baseline(cells, setting, rho, self.seasons)
            if self.remembers:
                own = cells if rows is None else cells[:, rows]
                rest = sample.grid.spread(own - baseline.at(sample))
                persistence = Persistence.of(rest, timeline, len(sample.starts))
                if drifts is not None:
                    persistence = persistence._replace(
                        wanders=persistence.wanders | drifts.wanders, slopes=drifts.slopes
                    )
                rho = _typical_rho(persistence, shared)
        remembered = Remembered(Memory.none(size), np.zeros(size), np.eye(1, 2, 1), np.ones(size))
        if persistence is not None:
            search = MemorySearch(
                timeline,
                sample.grid,
                len(sample.starts),
                self.seasons,
                self.seasonal_lags,
                self.drifts,
                _moved(baseline, sample),
            )
            remembered = search.fit(rest, persistence, shared)
            if drifts is None and not shared:
                remembered = search.with_shrunk_drifts(remembered, rest, persistence.criterion)
        if remembered.slopes.any():
            middles = group_means(np.where(np.isnan(cells), np.nan, setting.time), setting)
            levels = baseline.levels - remembered.slopes[:, None] * middles
            baseline = replace(baseline, levels=levels, slopes=remembered.slopes)
        none = LagMatrix.of({}, (size, size))
        system = System(none, baseline, remembered.memory, Baseline.level(np.zeros(size)))
        if setting.controls and self.remembers:
            system = _with_lingering_controls(system, cells, setting)
        spent = remembered.spent + n_groups - 1 + baseline.seasonal.shape[1]
        spent += len(baseline.names) + (system.push.controls.reach + 1) * len(system.push.names)
        return Dynamics(system, remembered.terms, spent)

    def lags_in(self, dynamics: Dynamics) -> tuple[int, ...]:
        """Return the seasonal lags that stand out in some term, beside the lag before them."""
        steps = np.pad(np.diff(np.abs(dynamics.terms)) > 0, ((0, 0), (1, settings.LONGEST_SEASON)))
        return tuple(lag for lag in self.seasonal_lags if steps[:, lag : lag + 2].any())


def surprises_of(system: System, cells: Floats, setting: Setting, limits: Limits) -> Floats:
    """Return each cell less what a system without links expects of it.

    It is NaN where gaps in its past leave it more uncertain than is usual for its series.
    """
    grid = setting.grid
    expected, doubts = map(grid.gathered, system.expect(grid.spread(cells), setting, None, limits))
    surprises = cells - expected
    if system.memory.reach and doubts.any():
        known = np.sort(np.where(np.isnan(surprises), np.inf, doubts), axis=1)
        usual = np.take_along_axis(known, np.sum(known < np.inf, axis=1, keepdims=True) // 2, 1)
        surprises[1 + doubts > (1 + settings.SLIGHT) * (1 + usual)] = np.nan
    return surprises


def _moved(baseline: Baseline, setting: Setting) -> Floats | None:
    """Return what the controls do to each series at once, for each period."""
    if setting.controls is None:
        return None
    return setting.grid.carried(baseline.controls.at_once @ known_controls(setting))


def _whole(lengths: list[float], longest: int) -> tuple[int, ...]:
    return tuple(sorted({round(length) for length in lengths if 2 <= length <= longest}))


def _typical_rho(persistence: Persistence, shared: bool) -> Floats:
    """Return the median ρ per period of each series' kind, so that few systems need solving."""
    rho = persistence.rho.clip(0) ** (1 / persistence.strides)
    kinds = persistence.wanders & (not shared)
    for kind in np.unique(kinds):
        rho[kinds == kind] = np.median(rho[kinds == kind])
    return rho


def _with_lingering_controls(system: System, cells: Floats, setting: Setting) -> System:
    """Let controls enter with the shocks too, now and shortly before, if the surprises show it.

    That is how they act on a series that has inertia, or whose sources answer to them.
    """
    surprises = surprises_of(system, cells, setting, Limits())
    delays = min(max(system.memory.reach, 1), settings.LONGEST_DELAY // 2)
    ungrouped = replace(setting, groups=())
    push = fit_baseline(surprises, ungrouped, np.zeros(len(cells)), (), delays)
    push = replace(push, levels=push.levels.mean(axis=1, keepdims=True))
    before, after = (np.nansum(own**2, axis=1) for own in (surprises, surprises - push.at(setting)))
    degrees, counts = (delays + 1) * len(push.names), np.sum(~np.isnan(surprises), axis=1)
    gains = ratio((before - after) * (counts - degrees).clip(0), after)
    criterion = Criterion.of(surprises[spread_over(gains, settings.SAMPLED_SERIES)])
    return replace(system, push=push) if criterion.admits(gains, degrees) else system
