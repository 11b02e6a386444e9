"""The series before whitening, on which the core weighs the links that its search has found.

Whitening gives each series a filter of its own, which bends every response between two of them.
"""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.native import Limits
from .._data.series import last_seen, ratio, strides
from .._model.memory import Memory
from .baseline import known_controls
from .columns import Columns
from .common_shocks import ECHOES
from .lag_products import Timeline
from .whitening import Whitened, blocks_of_controls


def history(
    whitened: Whitened, controls: Columns | None, delays: tuple[int, ...], limits: Limits
) -> dict[str, Any] | None:
    """Return the core's `History`, or None if whitening changed nothing and nothing is delayed."""
    system, setting, k = (
        whitened.source.dynamics.system,
        whitened.series.setting,
        whitened.n_actions,
    )
    if system.memory.reach == 0 and not delays:
        return None
    grid, units = setting.grid, whitened.units.reshape(-1, 1)
    values, surprises, sparse = _filled(whitened, limits)
    covariates, doubts = _covariates(whitened, values, limits)
    blocks, n_shared = [values], 0
    if setting.controls is not None:
        rows = grid.carried(known_controls(setting))
        numeric = np.array([not isinstance(name, tuple) for name in setting.controls.names])
        used = np.arange(len(rows)) if controls else np.flatnonzero(numeric)
        values += system.baseline.controls.at_once[:, used] @ rows[used] / units
        if controls is not None:
            blocks.append(blocks_of_controls(rows, len(values) // k, k) / controls.units[:, None])
        else:
            shared = ratio(rows[used], rows[used].std(axis=1, keepdims=True))
            blocks.append(blocks_of_controls(shared, 1, k))
            n_shared = len(blocks[1]) // k
    return {
        "values": values if len(blocks) == 1 else np.vstack(blocks),
        "starts": grid.starts,
        "n_shared": n_shared,
        "filters": _terms_of_memory(whitened.source.dynamics.terms),
        "weights": grid.spread(whitened.series.weight, 0) * (grid.ages > max([1, *delays])),
        "covariates": covariates,
        "doubts": doubts,
        "wanders": (system.memory.wanders | (whitened.scale == 0)).reshape(-1, k).all(axis=1),
        "sparse": sparse.reshape(-1, k).any(axis=1),
        "surprises": surprises,
        "memory": system.memory,
    }


def _terms_of_memory(terms: Floats) -> Memory:
    """Return no lag, one lag, and each other term less as much of that lag as makes it add to 0."""
    now, last = np.eye(2, terms.shape[1])
    others = terms - terms.sum(axis=1, keepdims=True) * last
    others = np.unique(others[others.any(axis=1)].round(14), axis=0)
    return Memory.of(np.vstack([now, last, others]))


def _filled(whitened: Whitened, limits: Limits) -> tuple[Floats, Floats | None, Mask]:
    """Return the series less their baseline, with what their past expected in each gap. Also return
    their surprises if there were gaps, and which are observed only now and then."""
    source, setting, units = whitened.source, whitened.series.setting, whitened.units.reshape(-1, 1)
    system, grid, idle = source.dynamics.system, setting.grid, whitened.scale == 0
    rest = source.cells - system.baseline.at(setting)
    rest /= units
    rest[idle] = 0
    sparse = strides(~np.isnan(rest), setting.clock) > 1
    rest = grid.spread(rest)
    blank = np.isnan(rest)
    if not blank.any():
        return rest, None, sparse
    pushes = np.nan_to_num(grid.carried(system.push.at(setting))) / units
    if whitened.common is not None:
        pushes = pushes + whitened.loadings / units @ grid.spread(whitened.factors.values, 0)
    expected = system.memory.expect(rest, grid.starts, pushes, limits).values
    surprises = np.nan_to_num(rest - expected)
    surprises[blank & ~(sparse | idle)[:, None]] = np.nan
    np.copyto(rest, expected, where=blank)
    # Before it begins, a series stands at its mean or, if it wanders, at its first value.
    backwards = rest[:, ::-1]
    first = np.take_along_axis(backwards, last_seen(~np.isnan(backwards)), axis=1)[:, ::-1]
    np.copyto(rest, np.nan_to_num(first) * system.memory.wanders[:, None], where=np.isnan(rest))
    return rest, surprises, sparse


def _covariates(whitened: Whitened, values: Floats, limits: Limits) -> tuple[Floats, Floats]:
    """Return what every equation holds fixed, and the variance that each lacks for being a guess.

    Beside the common shocks' surprises stand the means of the series that they were read from, in
    the two periods before. Those allow for shocks that persist or arrive late (Pesaran, 2006).
    """
    setting, factors = whitened.series.setting, whitened.factors
    grid, time = setting.grid, Timeline.of(setting, limits).time
    means = factors.scores * whitened.units.ravel() @ values
    earlier = [np.nan_to_num(grid.earlier(means, delay)) for delay in ECHOES]
    known = grid.spread(np.vstack([factors.values, whitened.source.breaks]), 0)
    rows = np.vstack([known, *earlier, time, np.ones_like(time)])
    return rows, np.pad(factors.doubts, (0, len(rows) - len(factors.doubts)))
