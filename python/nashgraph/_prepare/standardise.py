"""Give each series mean 0 and variance 1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .._data.panel import Panel
from .series import Series, Step, ratio

_ROUND_OFF = 1e-14  # A spread this small, beside a series' largest value, is no variation.


@dataclass(frozen=True, eq=False)
class Standardise(Step):
    """(x − mean) / scale. A constant series has the scale 0, and becomes 0."""

    mean: Floats
    scale: Floats

    @classmethod
    def fit(cls, series: Series, magnitude: Floats) -> Standardise:
        """`magnitude` is the largest absolute value that each series had before any step."""
        mean, variance = series.moments()
        scale = np.sqrt(variance)
        return cls(mean, np.where(scale > _ROUND_OFF * magnitude, scale, 0))

    def apply(self, series: Series) -> None:
        factor = ratio(np.ones(1), self.scale)
        for part, piece in series.pieces():
            piece.values -= self.mean[part, None]
            piece.values *= factor[part, None]
            piece.clear_gaps()
        series.note_taken(slice(None), self.mean[:, None])
        series.unit = series.unit * self.scale[:, None]

    def restore(self, series: Series, rng: np.random.Generator) -> None:
        series.values *= self.scale[:, None]
        series.values += self.mean[:, None]

    def describe(self, panel: Panel) -> list[str]:
        return []
