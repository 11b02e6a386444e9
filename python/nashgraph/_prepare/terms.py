"""Things that move many series at once and are known at every row: the terms of a regression."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .._base.arguments import Floats
from .._base.labels import abridged, counted
from .._base.value import Value
from .._data.controls import column_of
from .._data.setting import Setting


class Term(Value, ABC):
    """Regressors that extend to rows outside the fitted ones."""

    @abstractmethod
    def rows(self, setting: Setting) -> Floats:
        """Return (regressors, T), or (regressors, n, T) for each player's own; NaN if unknown."""

    @abstractmethod
    def describe(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Line(Term):
    span: float

    def rows(self, setting: Setting) -> Floats:
        return setting.time[None] / self.span - 0.5

    def describe(self) -> str:
        return "a linear trend"


@dataclass(frozen=True, eq=False)
class Drift(Term):
    """The slowest cosines over the fitted span. Beyond it they keep their last values."""

    span: float
    count: int

    def rows(self, setting: Setting) -> Floats:
        place = np.clip(setting.time / self.span, 0, 1)
        return np.cos(np.pi * np.arange(1, self.count + 1)[:, None] * place)

    def describe(self) -> str:
        return f"slow drifts and breaks, down to waves of {2 * self.span / self.count:.0f} periods"


@dataclass(frozen=True, eq=False)
class Cycle(Term):
    """A repeating pattern: sine waves at some multiples of one frequency."""

    period: float
    harmonics: tuple[int, ...] = (1,)

    @classmethod
    def whole(cls, period: float) -> Cycle:
        """Any pattern of this period, which for a whole number is one level per season."""
        return cls(period, tuple(range(1, min(int(period // 2), 100) + 1)))

    def rows(self, setting: Setting) -> Floats:
        angles = 2 * np.pi * np.outer(self.harmonics, setting.time % self.period) / self.period
        waves = np.vstack([np.cos(angles), np.sin(angles)])
        return waves[:-1] if 2 * self.harmonics[-1] == self.period else waves

    def describe(self) -> str:
        return f"a cycle of {self.period:.4g} periods"


@dataclass(frozen=True, eq=False)
class ControlTerm(Term):
    """The controls, and their last `lags` values, which is what a time filter turns them into."""

    names: tuple[Hashable, ...]
    lags: int = 0

    def rows(self, setting: Setting) -> Floats:
        if setting.controls is None:
            raise ValueError("the model was fitted with controls, so pass controls= here too")
        shifted = [setting.controls.like(self.names)]
        for _ in range(self.lags):  # Where there is no earlier row, the filter has left a gap.
            shifted.append(np.concatenate([shifted[-1][..., :1], shifted[-1][..., :-1]], axis=-1))
        return np.concatenate(shifted)

    def describe(self) -> str:
        columns = dict.fromkeys(map(column_of, self.names))
        if all(isinstance(column, int) for column in columns):
            return counted(len(columns), "control")
        return f"the controls {abridged(list(columns), 4)}"
