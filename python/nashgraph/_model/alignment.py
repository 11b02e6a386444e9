"""Find where rows without dates fall in a model's seasons."""

from dataclasses import replace

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints
from .._data.new_rows import NewRows
from .._data.series import ratio, spread_over
from .._data.setting import Setting
from .model import Model

_MOST_ROWS = 1024
_MOST_SERIES = 64


def aligned(model: Model, rows: NewRows, cells: Floats) -> Setting:
    """Return the rows' setting, with each group that nothing has placed moved to where it fits.

    Such rows follow the fitted ones, unless they clearly fit the baseline better elsewhere: from
    the first fitted period on, or in another phase of the longest season.
    """
    setting, alone = rows.setting, model.preparation.alone
    if not (alone.baseline.dated or alone.push.dated) or not rows.assumed.any():
        return setting
    time = setting.time.copy()
    for group in np.unique(setting.group[rows.assumed]):
        own = np.flatnonzero(setting.group == group)
        history = own[setting.rows[own] < 0]
        telling = (history if len(history) > 1 else own)[-_MOST_ROWS:]
        time[own] += _best_shift(model, setting.of_rows(telling), cells[:, telling], rows.origin)
    return model.reader.at(setting, time)


def _best_shift(model: Model, setting: Setting, cells: Floats, origins: Ints) -> int:
    alone, origin = model.preparation.alone, int(origins[setting.group[0]])
    longest = max((season.length for season in alone.baseline.seasons), default=1)
    scale = ratio(np.ones(1), model.scatter.surprise)
    chosen = spread_over(np.sum(alone.baseline.seasonal**2, axis=1) * scale**2, _MOST_SERIES)
    known = replace(
        alone.baseline, slopes=0 * scale, seasons=(), seasonal=np.empty((len(scale), 0))
    )
    observed = (cells - known.at(setting))[chosen]
    rho, time = alone.memory.persistence[chosen, None].clip(-1, 1), setting.time

    def misfits(first: int, count: int) -> Floats:
        """Minus twice the log likelihood for so many shifts, if each series had only one lag."""
        periods = np.arange(time[0] + first, time[-1] + first + count)
        span = Setting(periods, np.ones(len(periods)), periods, 0 * periods)
        pattern = alone.baseline.calendar(model.reader.at(span, periods))[chosen]
        sums = np.zeros(count)
        for shift in range(count):
            rest = observed - pattern[:, time - time[0] + shift]
            errors = (rest[:, 1:] - rho * rest[:, :-1]) * scale[chosen, None]
            sums[shift] = np.nansum(np.log1p(errors**2 / settings.WILD**2))
        return settings.WILD**2 * sums

    phases = round(longest)
    scores = np.append(misfits(0, phases), misfits(-origin, 1))
    scores[1:-1] += 2 * np.log(phases / settings.LEVEL)
    return int(np.append(np.arange(phases), -origin)[scores.argmin()])
