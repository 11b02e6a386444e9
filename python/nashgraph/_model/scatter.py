"""How far actions scatter around a system, and so how far off any one of them is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Mask
from .._base.lazy import lazy
from .._data.grid import Grid
from .._data.series import ratio
from .predictor import Predictor
from .reading import Reading
from .shocks import Shocks
from .system import System
from .volatility import recent_variances


class Scatter(NamedTuple):
    """The arrays have an entry for each series, in the game's units."""

    shocks: Shocks
    from_followers: bool  # Whether a prediction draws on those who answer to the one predicted.
    volatile: bool  # Whether the size of the shocks follows their recent size.
    surprise: Floats  # The standard deviation of an action, given its own past; 0 if it is idle.
    error: Floats  # The same, given the other players too.
    tail: Floats  # The factor on that, at which 1% of new errors raise an alarm.
    spent: Floats  # The observations that went into its estimates,
    freedom: Floats  # and those that were left.
    self_reliance: Floats  # The weight, in its forecast, of the one from its own past alone.


@dataclass(frozen=True, eq=False)
class Judge:
    """Its methods take a reading, and give arrays that are laid out like that."""

    system: System
    scatter: Scatter

    def judged(self, reading: Reading) -> Mask:
        """Mark the actions that were observed, with the past that they need."""
        return reading.begun & ~reading.blank & ~self._idle

    def errors(self, reading: Reading, grid: Grid) -> Floats:
        """Return how far each action is from what all the others lead one to expect."""
        scatter, (n, k, _) = self.scatter, self.scatter.shocks.private.shape
        variances = np.ones((n, 1))
        if scatter.from_followers and scatter.volatile:
            variances = (
                reading.volatility(reading.shocks, scatter.shocks, grid)
                .reshape(n, k, -1)
                .mean(axis=1)
            )
        # The first action of a series tells nothing of the others' shocks, only of its own level.
        first = ~reading.begun & ~reading.blank
        shocks = np.where(first | np.isnan(reading.shocks), 0, reading.shocks)
        errors = self._predictor.errors(shocks, variances)
        np.copyto(errors, reading.surprises, where=first | self._idle)
        return errors

    def relative(self, errors: Floats, reading: Reading) -> Floats:
        """Return errors over the standard deviations that the fitted rows and the gaps give them.

        Doubt that all series share, as after an absent row, cancels between them as surprises do.
        """
        variances = self.scatter.error[:, None] ** 2
        if reading.blank.any() or reading.doubts.any():
            shared = np.median(reading.doubts[~self._idle[:, 0] | self._idle.all()], axis=0)
            unknown = np.abs(reading.doubts - shared) + reading.blank
            variances = variances * (1 + shared) + self._exposures @ unknown
        return np.where(self.judged(reading), ratio(errors, np.sqrt(variances)), np.nan)

    def residuals(self, errors: Floats, reading: Reading, grid: Grid) -> Floats:
        relative = self.relative(errors, reading)
        if self.scatter.volatile:
            relative /= np.sqrt(recent_variances(relative**2, grid))
        return relative / self.scatter.tail[:, None]

    @lazy
    def _idle(self) -> Mask:
        return self.scatter.surprise[:, None] == 0

    @lazy
    def _predictor(self) -> Predictor:
        scatter = self.scatter
        return Predictor(self.system.links.at_once, scatter.shocks, scatter.from_followers)

    @lazy
    def _exposures(self) -> sparse.csr_array:
        """The variance that each error gains if a surprise nearby is unknown."""
        return (self._predictor.exposures() @ sparse.diags_array(self.scatter.surprise)).power(2)
