"""Count the periods between moments, so that only true absences are gaps."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import Ints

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
    if moments.dtype.kind == "M":
        days = moments[:100].astype("datetime64[D]")
        days = moments.astype("datetime64[D]") if _rising(days) else days
        if not _rising(days):
            return moments.view(np.int64)
        months = days.astype("datetime64[M]")
        if _rising(months) and np.ptp(days - months) <= np.timedelta64(7, "D"):
            return months.view(np.int64)
        if np.is_busday(days).all():
            return np.busday_count(days[0], days)
        moments = days.view(np.int64)
    if moments.dtype.kind == "i" and len(moments) <= moments[-1] - moments[0]:
        weeks, weekdays = np.divmod(moments, 7)
        is_open = np.bincount(weekdays, minlength=7) > 0
        if len(moments) >= _WEEKS * max(is_open.sum(), 5):
            return weeks * is_open.sum() + np.cumsum(is_open)[weekdays]
    return moments


def calendar(moments: Any, periods: int) -> tuple[int, ...]:
    """Return the periods in a day, a week or a year, where those are a few up to 200."""
    if moments is None or moments.dtype.kind != "M" or periods == 0:
        return ()
    days = np.ptp(moments) / np.timedelta64(1, "D") / periods
    lengths = [round(cycle / days) for cycle in (1, 7, 365.25) if days > 0]
    return tuple(length for length in lengths if 1 < length <= 200)


def _rising(values: Any) -> bool:
    return bool((values[1:] > values[:-1]).all())
