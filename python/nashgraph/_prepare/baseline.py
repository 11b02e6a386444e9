"""Remove each series' mean, and a line in time if the panel trends."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .series import Removal, Series, dot, ratio, weighted_sum

_TRENDING = 25  # T r² for a correlation with time of five standard errors.
_FEW = 0.02  # The share of series that may trend without a line being removed from all.


@dataclass(frozen=True, eq=False)
class Baseline(Removal):
    """mean + slope (t − middle), per series."""

    mean: Floats
    slope: Floats
    middle: Floats

    @classmethod
    def fit(cls, series: Series, trends: bool) -> Baseline:
        mean, slope, middle, evidence = np.zeros((4, len(series.values)))
        time = (series.time - series.time[0]).astype(float)
        for part, piece in series.pieces():
            mean[part] = piece.mean(piece.values)
            if not trends:
                continue
            centred = (piece.values - mean[part, None]) * piece.seen
            count = piece.total(np.ones_like(time))
            middle[part] = ratio(piece.total(time), count)
            spread = piece.total(time**2) - middle[part] ** 2 * count
            slope[part] = ratio(weighted_sum(centred, time) - middle[part] * centred.sum(1), spread)
            evidence[part] = ratio(slope[part] ** 2 * spread, dot(centred, centred)) * count
        return cls(mean, slope * (np.mean(evidence > _TRENDING) > _FEW), middle + series.time[0])

    @property
    def detrends(self) -> bool:
        return bool(self.slope.any())

    def removed(self, part: slice, piece: Series) -> Floats:
        level = self.mean[part, None]
        if not self.detrends:
            return level
        return level + self.slope[part, None] * (piece.time - self.middle[part, None])

    def describe(self) -> str:
        return "centred; linear trends removed" if self.detrends else "centred"
