"""Decide which steps a panel needs, and fit them one after another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from .._base.arguments import Floats
from .._base.labels import counted
from .._data.panel import Panel
from .._data.setting import Setting
from . import detection, persistence
from .columns import Columns
from .common_shocks import CommonShocks
from .placeholders import FilledCells, MissingCodes, RepeatedRows
from .preparation import Preparation
from .regression import Regression
from .rescale import Logs, Ranks
from .row_weights import RowWeights
from .series import Series, Step, ratio
from .standardise import Standardise
from .terms import ControlTerm, Cycle, Term
from .time_filter import TimeFilter, autocorrelations
from .totals import Totals, complete_cases, refuse_shares

OPTIONAL = ("codes", "repeats", "totals", "shares", "trends", "filter", "weights")
_CHECKED_LAGS = 6  # Over which the persistence that is left is measured.
_ALL_COMMON = 1e7  # As a magnitude, it makes a series constant if shocks leave 1e-7 of it.
_SCALES = (1e-150, 1e150)  # Beyond these, squares leave the range of float64.

_Step = TypeVar("_Step", bound=Step | None)


@dataclass(frozen=True)
class Recipe:
    """The learner's choices about preparation."""

    rescale: str | None = None
    in_time_order: bool = True
    season: str | tuple[float, ...] = "auto"
    skip: frozenset[str] = frozenset()


class Pipeline:
    """Prepares one panel. `remove` adds a last step; `columns` and `preparation` read it out."""

    def __init__(self, panel: Panel, setting: Setting, recipe: Recipe) -> None:
        self.panel, self.recipe = panel, recipe
        self.series = Series.of(panel, setting)
        self.steps: list[Step] = []
        self.missing = float(1 - self.series.total(setting.weight).mean() / setting.weight.sum())
        self._drop_placeholders()
        self._rescale_and_set_totals_aside()
        terms = self._remove_baseline()
        self._remove_persistence(terms)
        if "weights" not in recipe.skip:
            self.take(RowWeights.fit(self.series))
        self.scale = self.take(Standardise.fit(self.series, self.magnitude)).scale
        self.series.seen[self.scale == 0] = False

        # Rows with nothing in them must not dilute the covariance, or the noise would read low.
        if (filled := self.series.seen.any(axis=0)).any():
            self.series.weight = self.series.weight * filled
        self.efficiency = self._efficiency()

    def take(self, step: _Step) -> _Step:
        if step is not None:
            step.apply(self.series)
            self.steps.append(step)
        return step

    def remove(self, shocks: CommonShocks) -> None:
        """Take out common shocks, and standardise what is left."""
        self.take(shocks)
        rest = Standardise.fit(self.series, np.full_like(self.scale, _ALL_COMMON))
        self.scale = self.scale * self.take(rest).scale
        # Each covariance now carries the errors of two rows of loadings as well as its own.
        leverage = 2 * len(shocks.scores) / max(int(np.sum(shocks.shares > 0)), 1)
        self.efficiency = self.efficiency * max(1 - leverage, 0.25)

    def columns(self) -> Columns:
        gain = np.sqrt(1 + np.sum(self.filter**2, axis=1))  # Of white noise, through the filter.
        units = np.where(self.scale > 0, self.scale, 1) / gain
        return Columns(self.series, len(self.panel.actions), self.efficiency, units)

    def preparation(self) -> Preparation:
        panel, shape = self.panel, self.panel.shape[1:]
        groups, notes = self.series.setting.groups, []
        if self.missing > 1e-9:
            notes.append(f"{self.missing:.1%} of cells were blank")
        if groups:
            notes.append(f"gave each of {counted(len(groups), 'group')} its own level")
        notes += [note for step in self.steps for note in step.describe(panel)]
        idle = self.scale == 0
        return Preparation(
            tuple(self.steps),
            tuple(notes),
            self.mean.reshape(shape),
            np.where(idle, 1, self.scale).reshape(shape),
            np.where(idle, 0, self.filter.sum(axis=1)).reshape(shape),
            (idle & ~self.is_total).reshape(shape),
            self.detrended,
            max(self.missing, 0.0),
            panel.players,
            panel.actions,
            self.recipe.in_time_order,
            self.totals,
            groups,
        )

    def _timed(self, step: str) -> bool:
        return self.recipe.in_time_order and step not in self.recipe.skip

    def _drop_placeholders(self) -> None:
        if "codes" not in self.recipe.skip:
            self.take(MissingCodes.fit(self.series))
        if "repeats" not in self.recipe.skip:
            self.take(RepeatedRows.fit(self.series))
        if self._timed("repeats"):
            self.take(FilledCells.fit(self.series.excerpt()))

    def _rescale_and_set_totals_aside(self) -> None:
        """Totals add up before a transform, but their means and sizes are needed after it."""
        series, (_, n, k) = self.series, self.panel.shape
        self.magnitude = _magnitudes(series)
        if self.recipe.rescale is None:
            _require_scale(self.panel, self.magnitude)
        cells = complete_cases(series.excerpt(), k)
        if "shares" not in self.recipe.skip:
            refuse_shares(cells)
        totals = None if "totals" in self.recipe.skip else Totals.fit(cells, k)
        before = _spreads(series) if totals else None
        if self.recipe.rescale == "log":
            Logs.check(self.panel, series)
        if self.recipe.rescale:
            self.take(
                Logs()
                if self.recipe.rescale == "log"
                else Ranks.fit(series, self.recipe.in_time_order)
            )
            self.magnitude = _magnitudes(series)
        self.mean = series.mean(series.values)
        self.totals, self.is_total = None, np.zeros(n * k, dtype=bool)
        if totals and before is not None:
            stretch = np.where(before > 0, ratio(_spreads(series), before), 1)
            self.totals, self.is_total = totals.blocks(stretch.reshape(n, k)), totals.marks(n)
            self.take(totals)

    def _remove_baseline(self) -> list[Term]:
        series, controls = self.series, self.series.setting.controls
        terms: list[Term] = [] if controls is None else [ControlTerm(controls.names)]
        if not isinstance(self.recipe.season, str):
            terms += map(Cycle.whole, self.recipe.season)
        self.take(Regression.fit(series, terms))
        # Each finding is refitted beside the earlier ones, so together they are one regression.
        line = detection.find_line(series) if self._timed("trends") else None
        self.detrended = line is not None
        if line:
            self._extend(terms, [line])
        if self.recipe.season == "auto" and self.recipe.in_time_order:
            self._extend(terms, [*detection.find_cycles(series)])
        return terms

    def _extend(self, terms: list[Term], found: list[Term]) -> None:
        if found:
            terms += found
            self.take(Regression.fit(self.series, terms, len(terms) - len(found)))

    def _remove_persistence(self, terms: list[Term]) -> None:
        series = self.series
        step = self.take(TimeFilter.fit(series, self.detrended) if self._timed("filter") else None)
        self.filter = np.zeros((len(series.values), 0)) if step is None else step.coefficients
        controls = series.setting.controls
        if (
            step and controls
        ):  # Slopes between persistent series are spurious until both are filtered.
            terms[0] = ControlTerm(controls.names, self.filter.shape[1])
            self.take(Regression.fit(series, terms, len(terms)))
        drift = detection.find_drift(series) if self._timed("trends") else None
        self._extend(terms, [drift] if drift else [])

    def _efficiency(self) -> Floats:
        series = self.series
        used = max(step.n_parameters for step in self.steps if isinstance(step, Regression))
        efficiency = np.maximum(
            1 - ratio(np.full(1, used), series.total(np.ones(len(series.weight)))), 0
        )
        if self.recipe.in_time_order:
            series = series.excerpt()
            if (
                not series.weight.all()
            ):  # Such as the first, after a filter. The rest may be unbroken.
                series = series.of_rows(np.flatnonzero(series.weight))
            strides, root = series.strides(), np.sqrt(series.weight)
            for part, piece in series.pieces():
                piece.values = piece.values if np.ptp(root) == 0 else piece.values * root
                efficiency[part] /= persistence.inflation(
                    *autocorrelations(piece, strides[part], _CHECKED_LAGS)
                )
        return efficiency


def _magnitudes(series: Series) -> Floats:
    return np.abs(series.extremes()).max(axis=0)


def _spreads(series: Series) -> Floats:
    size = _magnitudes(series).max()
    return (
        size
        * Standardise.fit(
            replace(series, values=series.values / size), np.zeros(len(series.values))
        ).scale
    )


def _require_scale(panel: Panel, magnitude: Floats) -> None:
    outside = (magnitude > _SCALES[1]) | ((magnitude > 0) & (magnitude < _SCALES[0]))
    if outside.any():
        player = panel.players[int(outside.argmax()) // len(panel.actions)]
        raise ValueError(
            f"the values of player {player!r} lie outside the supported scale, "
            f"{_SCALES[0]:g} to {_SCALES[1]:g}; rescale X"
        )
