"""Put a table's observations in time order, and find the gaps between them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from .._base.arguments import Ints
from .._base.labels import restore_integers

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ].*)?)?")
_QUARTER = re.compile(r"\d{4}-?Q[1-4]")
_WHOLE_NUMBER = re.compile(r"-?\d+")


def arrange(observations: Any, name: Any) -> tuple[Ints, list[Any], Ints | None]:
    """Return each row's position in time, the observations in order, and their periods."""
    codes, labels = pd.factorize(observations)
    labels = pd.Index(labels)
    moments = _moments(labels, name)
    order = np.argsort(moments, kind="stable")
    ordered = moments[order]
    tied = np.flatnonzero(ordered[1:] == ordered[:-1])
    if len(tied):
        first, second = labels[order[tied[0] : tied[0] + 2]]
        raise ValueError(f"{name!r} spells one observation two ways: {first!r} and {second!r}")
    return np.argsort(order)[codes], restore_integers(labels[order].tolist()), _periods(ordered)


def _moments(labels: Any, name: Any) -> Any:
    """Return numbers or datetimes that sort as time does."""
    ranked = isinstance(labels, pd.CategoricalIndex) and labels.ordered
    if ranked and not pd.api.types.is_numeric_dtype(labels.categories):
        return np.asarray(labels.codes, dtype=np.int64)
    plain = pd.Index(labels.tolist())
    if isinstance(plain, pd.PeriodIndex):
        return plain.asi8
    if plain.inferred_type in ("datetime64", "datetime", "date"):
        return _wall_or_utc(pd.DatetimeIndex(pd.to_datetime(plain)))
    if plain.inferred_type == "timedelta64":
        return plain.total_seconds().to_numpy()
    if plain.inferred_type in ("integer", "floating", "mixed-integer-float", "decimal"):
        return pd.to_numeric(plain).to_numpy()
    if plain.inferred_type == "string":
        texts = plain.str.strip()
        if all(map(_WHOLE_NUMBER.fullmatch, texts)):
            return texts.astype(np.int64).to_numpy()
        if all(map(_QUARTER.fullmatch, texts)):
            return pd.PeriodIndex(texts, freq="Q").asi8
        if all(map(_ISO_DATE.fullmatch, texts)):
            return _wall_or_utc(pd.to_datetime(texts, format="ISO8601", utc=True))
    odd = [label for label in plain if not _WHOLE_NUMBER.fullmatch(str(label))] or list(plain)
    raise ValueError(
        f"the observations in {name!r}, such as {odd[0]!r}, have no clear order in time. Convert "
        "them with pandas.to_datetime(..., format=...), to numbers, or to an ordered categorical"
    )


def _wall_or_utc(times: Any) -> Any:
    """Whole days follow the local calendar, and finer times the clock that never jumps."""
    if times.tz is not None:
        times = times.tz_localize(None) if times.is_normalized else times.tz_convert(None)
    return times.to_numpy()


def _periods(moments: Any) -> Ints | None:
    """Count typical steps, so that a step half as long again leaves a gap."""
    if len(moments) < 3:
        return None
    if moments.dtype.kind == "f" and (moments == np.round(moments)).all() and moments[-1] < 1e9:
        moments = moments.astype(np.int64)  # One blank row turns whole numbers into floats.
    if moments.dtype.kind == "i" and moments[0] > 10_000:
        moments = _calendar_numbers(moments)
    if moments.dtype.kind == "M":
        days = moments.astype("datetime64[D]")
        if (days[1:] > days[:-1]).all() and np.is_busday(days).all():  # Weekends are not gaps.
            moments = np.busday_count(days[0], days)
    steps = np.diff(moments).astype(float)
    typical = np.sort(steps)[(len(steps) - 1) // 2]
    jumps = np.clip(np.round(steps / typical), 1, 1e9).astype(np.int64)
    return None if (jumps == 1).all() else np.concatenate([[0], np.cumsum(jumps)])


def _calendar_numbers(numbers: Ints) -> Any:
    """Read 20201231 as a day, 202012 as a month and 20204 as a quarter, if all of them can be."""
    if numbers[0] > 10**7 and numbers[-1] < 3 * 10**7:
        days = pd.to_datetime(numbers.astype(str), format="%Y%m%d", errors="coerce")
        return numbers if days.hasnans else days.to_numpy()
    for base, per_year in ((100, 12), (10, 4)):
        years, parts = np.divmod(numbers, base)
        if years[0] > 1000 and years[-1] < 3000 and parts.min() >= 1 and parts.max() <= per_year:
            return per_year * years + parts
    return numbers
