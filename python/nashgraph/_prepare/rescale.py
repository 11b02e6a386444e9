"""The log and rank transforms that a learner can be asked for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .._data.panel import Panel, refuse_cells
from .series import Series, Step

KINDS = (None, "log", "rank")


@dataclass(frozen=True, eq=False)
class Logs(Step):
    @staticmethod
    def check(panel: Panel, series: Series) -> None:
        advice = "; rescale='log' needs positive values, so blank it or use rescale='rank'"
        refuse_cells(panel, "zero or less", ((series.values <= 0) & series.seen).T, advice)

    def apply(self, series: Series) -> None:
        np.log(series.values, out=series.values, where=series.seen)

    def undo(self, values: Floats) -> Floats:
        return np.exp(values)

    def describe(self, panel: Panel) -> list[str]:
        return ["took logs"]


@dataclass(frozen=True, eq=False)
class Ranks(Step):
    """The standard normal quantile of each value's mid-rank among the values seen in fitting."""

    reference: Floats  # Each series sorted, with its gaps last as NaN.
    below: Floats  # The weight observed before each place in it.

    @classmethod
    def fit(cls, series: Series) -> Ranks:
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
        return cls(reference, np.pad(np.cumsum(weights, axis=1), ((0, 0), (1, 0))))

    def apply(self, series: Series) -> None:
        for index, own in enumerate(series.values):
            own[:] = self._scores(index, own)
        series.clear_gaps()

    def undo(self, values: Floats) -> Floats:
        restored = np.full_like(values, np.nan)
        for index, known in enumerate(self.reference):
            if len(levels := np.unique(known[~np.isnan(known)])):
                restored[index] = np.interp(values[index], self._scores(index, levels), levels)
        return restored

    def describe(self, panel: Panel) -> list[str]:
        return ["took normal scores of ranks"]

    def _scores(self, index: int, values: Floats) -> Floats:
        from scipy.special import ndtri

        known, weight = self.reference[index], self.below[index]
        before = weight[np.searchsorted(known, values, "left")]
        through = weight[np.searchsorted(known, values, "right")]
        return ndtri((before + through + 1) / (2 * weight[-1] + 2))
