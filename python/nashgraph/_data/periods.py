"""Count the periods between moments, so that only true absences are gaps."""

from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Ints, Mask

_WEEKS = 3  # In which a day of the week must be absent to count as closed.


def periods_of(moments: Any) -> Ints | None:
    """Return the period of each rising moment, or None if they follow each other without a gap."""
    if len(moments) < 3:
        return None
    steps = np.diff(ticks(moments))
    if steps.min() == steps.max():
        return None
    counts = jumps(steps, np.quantile(steps, 0.5, method="lower"))
    return None if (counts == 1).all() else np.concatenate([[0], np.cumsum(counts)])


def jumps(steps: Any, typical: float) -> Ints:
    """Count typical steps, so that one half as long again leaves a gap."""
    return np.clip(np.round(steps / typical), 1, 1e9).astype(np.int64)


def ticks(moments: Any) -> Any:
    """Return rising moments as numbers on which months are equally long and closed days absent."""
    return Scale.of(moments).ticks(moments)


class Scale(NamedTuple):
    """What some rising moments count: months, open days, or their own units."""

    unit: str  # "M" or "D" for dates that count months or days, and else "".
    is_open: Mask  # Per remainder of a whole number of days, or of plain numbers, divided by 7.

    @classmethod
    def of(cls, moments: Any) -> Scale:
        unit, always = "", np.ones(7, dtype=bool)
        if moments.dtype.kind == "M":
            days = moments[:100].astype("datetime64[D]")
            days = moments.astype("datetime64[D]") if _rising(days) else days
            if not _rising(days):
                return cls("", always)
            months = days.astype("datetime64[M]")
            if _rising(months) and np.ptp(days - months) <= np.timedelta64(7, "D"):
                return cls("M", always)
            if np.is_busday(days).all():
                return cls("D", np.is_busday(np.arange(7).astype("datetime64[D]")))
            unit, moments = "D", days.view(np.int64)
        if moments.dtype.kind == "i" and len(moments) <= moments[-1] - moments[0]:
            is_open = np.bincount(moments % 7, minlength=7) > 0
            if len(moments) >= _WEEKS * max(int(is_open.sum()), 5):
                return cls(unit, is_open)
        return cls(unit, always)

    def ticks(self, moments: Any) -> Any:
        numbers = moments.astype(f"datetime64[{self.unit}]") if self.unit else moments
        numbers = numbers.view(np.int64) if numbers.dtype.kind == "M" else numbers
        if self.is_open.all():
            return numbers
        weeks, weekdays = np.divmod(numbers, 7)
        return weeks * self.is_open.sum() + np.cumsum(self.is_open)[weekdays] - 1

    def moments(self, ticks: Any, like: Any) -> Any:
        """Undo `ticks`, keeping the last of some moments' time of day and place in its month."""
        if not self.is_open.all():
            weeks, weekdays = np.divmod(ticks, self.is_open.sum())
            ticks = 7 * weeks + np.flatnonzero(self.is_open)[weekdays]
        if not self.unit:
            return ticks.astype(like.dtype)
        starts, recent = (own.astype(f"datetime64[{self.unit}]") for own in (ticks, like[-12:]))
        if self.unit == "M" and (like[-12:] - recent).min() >= np.timedelta64(24, "D"):
            month = np.timedelta64(1, "M")
            return (starts + month) - (recent + month - like[-12:]).min()
        return starts + (like[-12:] - recent).min()


def _rising(values: Any) -> bool:
    return bool((values[1:] > values[:-1]).all())
