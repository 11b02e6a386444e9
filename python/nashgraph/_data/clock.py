"""The fitted rows' time: which period a date falls in, and which date a period has."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.labels import Labels
from .._base.lazy import lazy
from .._base.value import Value
from .periods import Scale, jumps, ticks
from .setting import Setting
from .spelling import Spelling

_MOST_MOMENTS = 2**16  # The latest, that are remembered.
_SPELLED = 8  # Labels from which their spelling is read.


@dataclass(frozen=True, eq=False)
class Clock(Value):
    """Periods count from the first fitted row."""

    moments: Any  # Rising.
    periods: Ints  # Of the moments.
    spelling: Spelling

    @classmethod
    def of(cls, observations: Labels, setting: Setting) -> Clock | None:
        """Return None unless the labels tell the time."""
        if setting.moments is None:
            return None
        moments, first = np.unique(setting.moments[-_MOST_MOMENTS:], return_index=True)
        periods = setting.time[-_MOST_MOMENTS:][first]
        if len(periods) < 2 or (np.diff(periods) <= 0).any():
            return None
        last: Any = observations[-_SPELLED:]
        labels = [label for _, label in last] if setting.groups else last
        return cls(moments, periods, Spelling.of(labels, setting.moments[-_SPELLED:]))

    def place(self, moments: Any) -> Floats | None:
        """Return the period of each moment, or None if they are not of the fitted kind."""
        if moments is None or (moments.dtype.kind == "M") != (self.moments.dtype.kind == "M"):
            return None
        union, which = np.unique(np.concatenate([self.moments, moments]), return_inverse=True)
        marks = ticks(union)
        marks = (marks - marks[0]).astype(float)
        first, last = which[0], which[len(self.moments) - 1]
        fitted = marks[which[: len(self.moments)]]
        counts = jumps(np.diff(marks), float(np.median(np.diff(fitted) / np.diff(self.periods))))
        periods = np.round(np.interp(marks, fitted, self.periods))
        periods[last + 1 :] += np.cumsum(counts[last:])
        periods[:first] -= np.cumsum(counts[:first][::-1])[::-1]
        return periods[which[len(self.moments) :]]

    def labels(self, periods: Ints) -> Any:
        """Return a pandas index for these periods, spelled as the fitted rows were."""
        return self.spelling.labels(self._moments(periods))

    def dates(self, periods: Ints) -> Any:
        """Return the periods' dates on the local clock, or None if the labels were no dates."""
        if self.moments.dtype.kind != "M":
            return None
        if self.spelling.kind == "instant":
            return self.labels(periods).tz_localize(None).to_numpy()
        return self._moments(periods)

    @lazy
    def _scale(self) -> tuple[Scale, Any, Any]:
        """The moments' scale, their ticks on it, and the ticks in a period."""
        scale = Scale.of(self.moments)
        marks = scale.ticks(self.moments)
        step = np.quantile(np.diff(marks) / np.diff(self.periods), 0.5, method="lower")
        return scale, marks, step

    def _moments(self, periods: Ints) -> Any:
        """Count whole steps from the last fitted moment that is no later, or from the first."""
        scale, marks, step = self._scale
        anchors = (np.searchsorted(self.periods, periods, "right") - 1).clip(0)
        ahead = step * (periods - self.periods[anchors])
        ahead = ahead if marks.dtype.kind == "f" else np.round(ahead).astype(np.int64)
        counted = scale.moments(marks[anchors] + ahead, self.moments)
        return np.where(ahead == 0, self.moments[anchors], counted).astype(self.moments.dtype)
