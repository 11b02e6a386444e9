"""How the shocks of the coming periods spread through a system, and so how its actions vary."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats, Ints, require_room
from .._base.lazy import lazy
from .._data.series import ratio
from .shocks import Shocks
from .system import System

_MOST_PROBES = 512  # Beyond so many shocks, random mixtures fix a standard deviation to about 3%.
_PIECE = 2**21  # Numbers that a period's responses hold at once.
_MOST_COVARIANCES = 2 * 10**8


@dataclass(frozen=True, eq=False)
class Outlook:
    """Results have a row for each series, and a column for each step."""

    system: System
    shocks: Shocks
    sizes: Floats  # Of each series' shocks, beside the fitted ones.
    steps: int

    def variances(self) -> tuple[Floats, Floats]:
        """Return those that fresh shocks give, and those of one shock that comes in each period."""
        fresh, repeated = np.zeros((2, self.system.size, self.steps))
        if not self.system.links.by_delay:
            own = (self.sizes**2 * self.shocks.variances)[:, None]
            return own * np.cumsum(self._echoes**2, 1), own * np.cumsum(self._echoes, 1) ** 2
        for probes in self._probes():
            total = np.zeros_like(probes)
            pushes = (echo[:, None] * probes for echo in self._echoes.T)
            for step, moves in enumerate(self.system.links.play(pushes)):
                total += moves
                fresh[:, step] += np.einsum("ip,ip->i", moves, moves)
                repeated[:, step] += np.einsum("ip,ip->i", total, total)
        return np.cumsum(fresh, axis=1), repeated

    def given(self, paths: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """Condition a forecast on the known cells of `paths` (Waggoner and Zha, 1999)."""
        series, steps = np.nonzero(~np.isnan(paths))
        if len(series) == 0:
            return means, variances
        covariances = self._covariances(series, steps)
        scale = ratio(np.ones(1), np.sqrt(covariances[series, steps, np.arange(len(series))]))
        covariances *= scale
        gains = covariances @ np.linalg.pinv(
            scale[:, None] * covariances[series, steps], 1e-10, True
        )
        means = means + gains @ (scale * (paths - means)[series, steps])
        explained = ratio(np.einsum("isg,isg->is", gains, covariances), self.variances()[0])
        variances = variances * (1 - explained).clip(0)
        means[series, steps], variances[series, steps] = paths[series, steps], 0
        return means, variances

    @lazy
    def _echoes(self) -> Floats:
        return self.system.memory.echoes(self.steps)

    def _probes(self) -> Iterator[Floats]:
        """Yield columns of shocks whose products add up to their covariance."""
        size, rng = self.shocks.n_draws, np.random.default_rng(0)
        count, width = min(size, _MOST_PROBES), max(_PIECE // size, 1)
        for first in range(0, count, width):
            shape = size, min(width, count - first)
            exact = size == count
            draws = np.eye(*shape, -first) if exact else rng.choice([-1, 1], shape) / np.sqrt(count)
            yield self.sizes[:, None] * self.shocks.from_draws(draws)

    def _covariances(self, series: Ints, steps: Ints) -> Floats:
        """Return (series, steps, cells): the covariance of every coming action with some cells.

        The transposed system gives each cell's response to each earlier shock, and so its
        covariance with that shock. The system then carries those covariances forward.
        """
        size, count = self.system.size, len(series)
        shape = size, self.steps, max(count, self.steps)
        require_room("the covariances with the given paths", *shape, most=_MOST_COVARIANCES)
        ages = np.arange(self.steps)[:, None] - np.arange(self.steps)
        lingering = self._echoes[:, ages.clip(0)] * (ages >= 0)  # [series, felt at, hit at]
        cells = np.zeros((self.steps, size, count))
        cells[steps, series, np.arange(count)] = 1
        backwards = np.stack(
            list(self.system.links.play(cells[::-1], transposed=True))[::-1], axis=1
        )
        responses = (lingering.swapaxes(1, 2) @ backwards).reshape(size, -1)
        sizes = self.sizes[:, None]
        with_shocks = sizes * self.shocks.covariance_times(sizes * responses)
        pushes = lingering @ with_shocks.reshape(backwards.shape)
        return np.stack(list(self.system.links.play(pushes.swapaxes(0, 1))), axis=1)
