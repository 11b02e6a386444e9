"""What a filter leaves behind in many series at once, and the search would take for links.

A filter only looks back, so it trails a level that has jumped and a season that keeps growing. The
search may look both ways, and removes those trails. The model has no part in that.
"""

import numpy as np

from .._base.arguments import Floats
from .._data.series import excerpt_of
from .._data.setting import Setting
from .._model.baseline import seasonal_terms
from .._model.system import System
from .baseline import residuals_on
from .probe import Probe

_MOST_BREAKS = 8
_MOST_POWER = 3


def without_changing_seasons(
    cells: Floats, surprises: Floats, system: System, setting: Setting
) -> tuple[Floats, int] | None:
    """Regress the cells on the seasons' terms times the powers of time that the surprises show.

    Return what is left, and the number of those terms, unless no power shows.
    """
    waves = seasonal_terms(system.baseline.seasons, setting)
    if len(waves) == 0 or (probe := _probe(surprises, system, setting)) is None:
        return None
    time = 2 * (setting.time - setting.time.min()) / probe.span - 1
    powers, found = time ** np.arange(_MOST_POWER + 1)[:, None], 0
    for power in range(1, min(_MOST_POWER, len(time) // (4 * len(waves)) - 1) + 1):
        basis = np.linalg.qr((powers[: power + 1, None] * waves).reshape(-1, len(time)).T)[0]
        statistics = np.sum((probe.rows @ basis[:, -len(waves) :]) ** 2, axis=1)
        found = power if probe.criterion.admits(statistics, len(waves)) else found
    if not found:
        return None
    terms = np.vstack([powers[1:], *(powers[: found + 1, None] * waves)])
    known = system.baseline.at(setting)
    return known + residuals_on(cells - known, terms, setting), len(terms) - len(waves)


def remove_breaks(surprises: Floats, system: System, setting: Setting) -> Floats:
    """Change the surprises in place, and return the terms that they were regressed on."""
    trail = np.cumsum(system.memory.dense().mean(axis=0)[::-1])[::-1][1:].copy()
    trail[:1] = 0
    # A trail that is smaller than the jump itself is no more than a wild row.
    if trail @ trail < 1 or (probe := _probe(surprises, system, setting)) is None:
        return np.zeros((0, surprises.shape[1]))
    if len(terms := _breaks(probe, trail)):
        surprises[:] = residuals_on(surprises, terms, setting)
    return terms


def _probe(surprises: Floats, system: System, setting: Setting) -> Probe | None:
    """In a very long panel, trails are negligible."""
    return Probe.sampled(surprises, system, setting) if excerpt_of(setting) is None else None


def _breaks(probe: Probe, trail: Floats) -> Floats:
    """Return, for each jump in the levels, the jump and its trail under a typical filter."""
    from scipy import fft

    grid, found = probe.setting.grid, [probe.rows[:0]]
    size = fft.next_fast_len(grid.length + len(trail), real=True)
    matched = np.conj(fft.rfft(trail, size)) / np.linalg.norm(trail)
    for _ in range(_MOST_BREAKS):
        sums = fft.irfft(fft.rfft(grid.spread(probe.rows, 0), size) * matched, size)
        squares = sums[:, : grid.length] ** 2
        date = int(squares.mean(axis=0).argmax())
        if squares[:, date].mean() < probe.criterion.mean_bound(1, grid.length):
            break
        ages = grid.places - date
        within = (ages >= 0) & (ages < len(trail))
        found.append(np.vstack([ages == 0, within * trail[ages.clip(0, len(trail) - 1)]]))
        probe.remove(found[-1])
    return np.vstack(found)
