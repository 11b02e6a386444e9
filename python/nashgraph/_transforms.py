"""The log and rank transforms that a learner can be asked for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats
from ._preparation import as_counts
from .panel import Panel

KINDS = (None, "log", "rank")


@dataclass(frozen=True, eq=False)
class Transform:
    """A map of each series on its own. Ranks are taken among the values seen in fitting."""

    kind: str | None
    reference: Floats | None = None  # For ranks: each series sorted, with its gaps last,
    below: Floats | None = None  # and the weight observed before each place in it.

    @classmethod
    def fitted(cls, kind: str | None, panel: Panel, weights: Floats | None) -> Transform:
        if kind != "rank":
            return cls(kind)
        series = panel.values.reshape(len(panel), -1).T.astype(float, order="C")
        order = np.argsort(series)
        reference = np.take_along_axis(series, order, axis=1)
        counts = ~np.isnan(reference) * (1.0 if weights is None else as_counts(weights)[order])
        return cls(kind, reference, np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0))))

    def __call__(self, panel: Panel) -> Panel:
        if self.kind is None:
            return panel
        values = panel.values.astype(float)
        panel._refuse("infinity", np.isinf(values))
        if self.reference is not None and self.below is not None:
            values = _normal_scores(values, self.reference, self.below)
        else:
            advice = "; rescale='log' needs positive values, so blank it or use rescale='rank'"
            panel._refuse("zero or less", values <= 0, advice)
            values = np.log(values)
        return Panel(values, panel.observations, panel.players, panel.actions, panel.periods)


def _normal_scores(values: Floats, reference: Floats, below: Floats) -> NDArray[Any]:
    """Return the standard normal quantile of each value's mid-rank."""
    from scipy.special import ndtri

    series = np.ascontiguousarray(values.reshape(len(values), -1).T)
    for own, known, weight in zip(series, reference, below, strict=True):
        before = weight[np.searchsorted(known, own, "left")]
        through = weight[np.searchsorted(known, own, "right")]
        shares = (before + through + 1) / (2 * weight[-1] + 2)
        own[:] = np.where(np.isnan(own), np.nan, ndtri(shares))
    return series.T.reshape(values.shape)
