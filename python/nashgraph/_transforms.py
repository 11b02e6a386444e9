"""The log and rank transforms that a learner can be asked for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats
from .panel import Panel

KINDS = (None, "log", "rank")


@dataclass(frozen=True, eq=False)
class Transform:
    """A map of each series on its own. Ranks are taken among the values seen in fitting."""

    kind: str | None
    reference: Floats | None = None  # For ranks: each series sorted, with its gaps last.

    @classmethod
    def fitted(cls, kind: str | None, panel: Panel) -> Transform:
        if kind != "rank":
            return cls(kind)
        return cls(kind, np.sort(panel.values.reshape(len(panel), -1).T.astype(float, order="C")))

    def __call__(self, panel: Panel) -> Panel:
        if self.kind is None:
            return panel
        values = panel.values.astype(float)
        panel._refuse("infinity", np.isinf(values))
        if self.reference is not None:
            values = _normal_scores(values, self.reference)
        else:
            advice = "; rescale='log' needs positive values, so blank it or use rescale='rank'"
            panel._refuse("zero or less", values <= 0, advice)
            values = np.log(values)
        return Panel(values, panel.observations, panel.players, panel.actions, panel.periods)


def _normal_scores(values: Floats, reference: Floats) -> NDArray[Any]:
    """Return the standard normal quantile of each value's mid-rank."""
    from scipy.special import ndtri

    series = np.ascontiguousarray(values.reshape(len(values), -1).T)
    for own, known in zip(series, reference, strict=True):
        ranks = np.searchsorted(known, own, "left") + np.searchsorted(known, own, "right") + 1
        shares = ranks / (2 * np.count_nonzero(~np.isnan(known)) + 2)
        own[:] = np.where(np.isnan(own), np.nan, ndtri(shares))
    return series.T.reshape(values.shape)
