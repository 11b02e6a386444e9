"""Check a system's forecasts of its own rows against those that each series gives alone.

Links that stand in for a common cause make a nearly unstable game, which multiplies every error in
the memory of its shocks. The forecasts then show it, though no single equation does.
"""

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._data.series import ratio, spread_over
from .._model.reading import Reading
from .._model.system import System
from .criterion import Criterion

_MOST_ORIGINS = 128


def self_reliance(alone: System, system: System, reading: Reading, sizes: Floats) -> Floats:
    """Return the weight that each series' forecast should give to the one from its own past.

    It is that of least squares (Bates and Granger, 1969), and 0 unless the panel shows the need,
    or the links double the series' squared errors.
    `sizes` are those of the surprises.
    """
    steps, live = settings.SHORT_LAGS, sizes > 0
    count = min(reading.blank.shape[1] // steps - 1, _MOST_ORIGINS)
    if count < 2 or not system.links.by_delay or not (alone.memory.reach or system.links.reach):
        return np.zeros(len(sizes))
    unknown = reading.blank | ~reading.begun
    with_links, without = (
        ratio(
            _misses(own, np.where(unknown, 0, np.nan_to_num(shocks))[:, -count * steps :], steps),
            sizes[:, None],
        )
        for own, shocks in ((system, reading.shocks), (alone, reading.surprises))
    )
    apart = (with_links - without).reshape(len(sizes), count, steps)
    gains = np.sum(with_links.reshape(apart.shape) * apart, axis=2)
    scores = ratio(gains.sum(axis=1), np.linalg.norm(gains, axis=1))[live]
    sample = gains[live][spread_over(scores, settings.SAMPLED_SERIES)]
    needed = scores.mean() > 0 and Criterion.of(sample).admits_scores(scores)
    worse = np.sum(with_links**2, axis=1) > 2 * np.sum(without**2, axis=1)
    return (needed | worse) * ratio(gains.sum(axis=1), np.sum(apart**2, axis=(1, 2))).clip(0, 1)


def _misses(system: System, shocks: Floats, steps: int) -> Floats:
    """Return the errors of forecasts that start afresh every so many steps: what the shocks since
    then have added up to."""
    hits, echoes = shocks.reshape(len(shocks), -1, steps), system.memory.echoes(steps)
    pushes = (
        np.einsum("soa,sa->so", hits[:, :, : step + 1], echoes[:, step::-1])
        for step in range(steps)
    )
    return np.stack(list(system.links.play(pushes)), axis=2).reshape(shocks.shape)
