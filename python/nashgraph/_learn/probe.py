"""A sample of surprises, on which terms are tried before all series are regressed on them."""

from dataclasses import dataclass

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Mask
from .._data.series import dot, ratio, spread_over
from .._data.setting import Setting
from .._model.system import System
from .._model.volatility import steadied
from .criterion import Criterion
from .lag_products import inverse


@dataclass(eq=False)
class Probe:
    rows: Floats  # Of variance 1 at all times, with one column per observation and 0 in the gaps.
    seen: Mask
    setting: Setting
    criterion: Criterion
    rho: float  # The weight of the one lag that was filtered out of a typical row, if any.

    @classmethod
    def of(cls, surprises: Floats, setting: Setting, rho: float = 0) -> Probe:
        grid = setting.grid
        rows = grid.gathered(steadied(grid.spread(surprises), grid))
        probe = cls(rows, ~np.isnan(surprises), setting, Criterion.of(rows), rho)
        probe.remove(np.empty((0, rows.shape[1])))
        return probe

    @classmethod
    def sampled(cls, surprises: Floats, system: System, setting: Setting) -> Probe:
        """Take a sample of a system's surprises, by how far their series look back."""
        memory = system.memory
        delays = np.bincount(memory.targets, memory.values * memory.columns, memory.n_rows)
        used = np.flatnonzero(~np.isnan(surprises).all(axis=1) | np.isnan(surprises).all())
        sizes = np.nansum(np.abs(surprises[used, : settings.SAMPLED_SERIES]), axis=1)
        ranks = np.argsort(np.lexsort((sizes, delays[used].astype(np.float32))))
        return cls.of(surprises[used[spread_over(ranks, settings.SAMPLED_SERIES)]], setting)

    @property
    def span(self) -> int:
        return int(np.ptp(self.setting.time)) + 1

    def filtered(self, terms: Floats) -> Floats:
        return terms - self.rho * np.roll(terms, 1, axis=1)

    def lagged(self, longest: int) -> Floats:
        """Return each row's correlation with itself at the lags beyond the short ones, in standard
        errors that a few coincidences of rare events do not fool."""
        from scipy import fft

        grid, lags = self.setting.grid, slice(settings.SHORT_LAGS + 1, longest + 1)
        size = fft.next_fast_len(grid.length + longest, real=True)
        sums, variances = (
            fft.irfft(np.abs(fft.rfft(grid.spread(own, 0), size)) ** 2, size)[:, lags]
            for own in (self.rows, self.rows**2)
        )
        return ratio(sums, np.sqrt(variances.clip(0) + 1))

    def shows(self, terms: Floats, width: int, background: Floats | float = 1) -> Floats:
        """Return the mean power of each set of `width` terms, or 0 unless it is beyond chance and
        holds from one half of the rows to the other: twice the power of the halves' contrast.

        `background` is the power that each series' noise has in each set.
        """
        terms, time = terms - terms.mean(axis=1, keepdims=True), self.setting.time
        shape, halves = (len(self.rows), -1, width), np.where(time < np.median(time), -1, 1)
        sizes = (self.seen @ (terms**2).T).reshape(shape)
        both, contrast = (
            ratio(
                ratio((rows @ terms.T).reshape(shape) ** 2, sizes).sum(axis=2),
                np.asarray(background),
            )
            for rows in (self.rows, self.rows * halves)
        )
        chance = np.maximum(contrast.mean(axis=0), np.mean(sizes > 0, axis=0).sum(axis=1))
        power = both.mean(axis=0)
        return power * (self.criterion.admits(both, width, len(power)) & (power > 2 * chance))

    def remove(self, terms: Floats) -> None:
        """Regress the terms and a constant out of the rows, and standardise them again."""
        terms = np.vstack([terms, np.ones(terms.shape[1])])
        counts = self.seen.sum(axis=1, keepdims=True)
        slopes = ratio(self.rows @ terms.T @ inverse(terms @ terms.T), counts / terms.shape[1])
        rest = (self.rows - slopes @ terms) * self.seen
        self.rows = ratio(rest, np.sqrt(ratio(dot(rest, rest)[:, None], counts - len(terms))))
        self.criterion = Criterion.of(self.rows)
