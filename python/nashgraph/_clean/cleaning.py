"""Decide what must be cleaned out of a panel, and clean any rows in the same way."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.value import Value
from .._data.panel import Panel
from .._data.series import Series, ratio
from .._data.setting import Setting
from .._game.blocks import BlockMatrix
from .placeholders import FilledCells, MissingCodes, RepeatedRows
from .rescale import Logs, Ranks
from .totals import Totals, complete_cases, refuse_shares

_SCALES = (1e-150, 1e150)  # Beyond these, squares leave the range of float64.


@dataclass(frozen=True, eq=False)
class Cleaning(Value):
    """The findings that hold for new rows too, in the order in which they apply."""

    codes: MissingCodes | None = None
    filled: FilledCells | None = None
    rescale: Logs | Ranks | None = None
    totals: Totals | None = None

    def cells(self, panel: Panel, setting: Setting) -> Floats:
        """Return (n k, T) in the game's units, with NaN for all that is not data."""
        series = Series.of(panel, setting)
        for step in (self.codes, self.filled, self.rescale, self.totals):
            if isinstance(step, Logs):
                step.check(panel, series)
            if step is not None:
                step.apply(series)
        return series.into_cells()

    def unscaled(self, values: Floats) -> Floats:
        """Return (n k, T) values in the game's units on the scale of the data."""
        return values if self.rescale is None else self.rescale.undo(values)

    def restored(self, values: Floats, known: Floats | None = None) -> Floats:
        """As `unscaled`, with each total added up from its parts: as `known`, if they are."""
        values = self.unscaled(values)
        if self.totals is not None:
            parts = values if known is None else np.where(np.isnan(known), values, known)
            self.totals.add_up(parts, values)
        return values


class Cleaned(NamedTuple):
    """A fitted panel in the game's units, and what was found on the way there."""

    cells: Floats  # (n k, T), with NaN for all that is not data.
    n_actions: int
    cleaning: Cleaning
    repeats: RepeatedRows | None
    missing: float  # The share of the cells that came blank.
    mean: Floats  # Of each series, totals included.
    magnitude: Floats  # Its largest absolute value.
    is_total: Mask
    totals: BlockMatrix | None  # Each total's response to its parts, in the game's units.


def clean(
    panel: Panel, setting: Setting, rescale: str | None, in_time_order: bool, skip: frozenset[str]
) -> Cleaned:
    series, (_, n, k) = Series.of(panel, setting), panel.shape
    missing = max(float(1 - series.total(setting.weight).mean() / setting.weight.sum()), 0)

    def blanked[Finding: MissingCodes | RepeatedRows | FilledCells | None](
        finding: Finding,
    ) -> Finding:
        if finding is not None:
            finding.apply(series)
        return finding

    codes = blanked(None if "codes" in skip else MissingCodes.fit(series))
    repeats = blanked(None if "repeats" in skip else RepeatedRows.fit(series))
    may_be_filled = in_time_order and "repeats" not in skip
    filled = blanked(FilledCells.fit(series.excerpt()) if may_be_filled else None)

    # Totals add up before a transform, but their means and sizes are needed after it.
    magnitude = _magnitudes(series)
    if rescale is None:
        _require_scale(panel, magnitude)
    cases = complete_cases(series.excerpt(), k)
    if "shares" not in skip:
        refuse_shares(cases)
    totals = None if "totals" in skip else Totals.fit(cases, k)
    before = _spreads(series) if totals else None
    transform: Logs | Ranks | None = None
    if rescale == "log":
        Logs.check(panel, series)
    if rescale:
        transform = Logs() if rescale == "log" else Ranks.fit(series, in_time_order)
        transform.apply(series)
        magnitude = _magnitudes(series)
    mean, is_total, blocks = series.mean(series.values), np.zeros(n * k, dtype=bool), None
    if totals and before is not None:
        stretch = np.where(before > 0, ratio(_spreads(series), before), 1)
        is_total, blocks = totals.marks(n), totals.blocks(stretch.reshape(n, k))
        totals.apply(series)
    cleaning = Cleaning(codes, filled, transform, totals)
    cells = series.into_cells()
    return Cleaned(cells, k, cleaning, repeats, missing, mean, magnitude, is_total, blocks)


def _magnitudes(series: Series) -> Floats:
    return np.abs(series.extremes()).max(axis=0)


def _spreads(series: Series) -> Floats:
    size = _magnitudes(series).max()
    return size * np.sqrt(replace(series, values=series.values / size).moments()[1])


def _require_scale(panel: Panel, magnitude: Floats) -> None:
    outside = (magnitude > _SCALES[1]) | ((magnitude > 0) & (magnitude < _SCALES[0]))
    if outside.any():
        player = panel.players[int(outside.argmax()) // len(panel.actions)]
        raise ValueError(
            f"the values of player {player!r} lie outside the supported scale, "
            f"{_SCALES[0]:g} to {_SCALES[1]:g}; rescale X"
        )
