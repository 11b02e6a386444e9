"""The log and rank transforms that a learner can be asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Mask
from .._base.value import Value
from .._data.panel import Panel, refuse_cells
from .._data.series import Series, dot, ratio

KINDS = (None, "log", "rank")


@dataclass(frozen=True, eq=False)
class Logs(Value):
    @staticmethod
    def check(panel: Panel, series: Series) -> None:
        advice = "; rescale='log' needs positive values, so blank it or use rescale='rank'"
        refuse_cells(panel, "zero or less", ((series.values <= 0) & series.seen).T, advice)

    def apply(self, series: Series) -> None:
        np.log(series.values, out=series.values, where=series.seen)

    def undo(self, values: Floats) -> Floats:
        return np.exp(values)


@dataclass(frozen=True, eq=False)
class Ranks(Value):
    """The standard normal quantile of each value's mid-rank among the values seen in fitting.

    The ranks of a series that keeps rising or falling are little more than the dates, bent into a
    curve that all such series share. So it is left as it is.
    """

    reference: Floats  # Each series sorted, with its gaps last as NaN.
    below: Floats  # The weight observed before each place in it.
    ranked: Mask

    @staticmethod
    def check(panel: Panel, series: Series) -> None:
        """Any number has a rank."""

    @classmethod
    def fit(cls, series: Series, in_time_order: bool) -> Ranks:
        values = np.where(series.seen, series.values, np.nan)
        # Ranks would blow round-off up into variation, so a series with nothing more is not ranked.
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        values[high - low <= 1e-13 * np.abs(high)] = np.nan
        order = np.argsort(values)
        reference = np.take_along_axis(values, order, axis=1)
        weights = (
            ~np.isnan(reference)
            * (series.weight * series.weight.sum() / np.sum(series.weight**2))[order]
        )
        below = np.pad(np.cumsum(weights, axis=1), ((0, 0), (1, 0)))
        step = cls(reference, below, np.ones(len(values), dtype=bool))
        if not in_time_order:
            return step
        scores, time = series.take(step.ranked), series.take(step.ranked)
        step.apply(scores)
        time.values[:] = series.setting.time * series.seen
        first, second = (own.centred(own.mean(own.values)) for own in (scores, time))
        agreement = ratio(dot(first, second), np.sqrt(dot(first, first) * dot(second, second)))
        return cls(reference, below, np.abs(agreement) < settings.STEADY)

    def apply(self, series: Series) -> None:
        for index in np.flatnonzero(self.ranked):
            series.values[index] = self._scores(index, series.values[index])
        series.clear_gaps()

    def undo(self, values: Floats) -> Floats:
        restored = np.where(self.ranked[:, None], np.nan, values)
        for index in np.flatnonzero(self.ranked):
            known = self.reference[index]
            if len(levels := np.unique(known[~np.isnan(known)])):
                restored[index] = np.interp(values[index], self._scores(index, levels), levels)
        return restored

    def _scores(self, index: Any, values: Floats) -> Floats:
        from scipy.special import ndtri

        known, weight = self.reference[index], self.below[index]
        before = weight[np.searchsorted(known, values, "left")]
        through = weight[np.searchsorted(known, values, "right")]
        return ndtri((before + through + 1) / (2 * weight[-1] + 2))
