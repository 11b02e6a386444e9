"""Read the labels of observations as numbers or dates that sort as time does."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._base.arguments import Ints

_SPELLINGS = {
    "number": re.compile(r"-?\d+(\.0*)?"),
    "quarter": re.compile(r"(\d{4})[-: ]*Q([1-4])|Q([1-4])[-: ]*(\d{4})", re.IGNORECASE),
    "date": re.compile(r"\d{4}(-\d\d|([-/.])\d\d\2\d\d([T ].*)?)"),
}
_SPAN = re.compile(r"(\d{4})[-/–](\d\d|\d{4})")

# How numbers with so many digits may spell a date, the likeliest first.
_FORMATS = {
    6: ("%y%m%d", "%G%V"),
    7: ("%Y%j",),
    8: ("%Y%m%d",),
    10: ("%Y%m%d%H",),
    12: ("%Y%m%d%H%M",),
    14: ("%Y%m%d%H%M%S",),
}


def read_moments(labels: Any, name: Any) -> Any:
    """Return an array for a pandas index without blanks; raise if it has no clear order."""
    ranked = isinstance(labels, pd.CategoricalIndex) and labels.ordered
    if ranked and not pd.api.types.is_numeric_dtype(labels.categories):
        return np.asarray(labels.codes, dtype=np.int64)
    native = isinstance(labels, pd.DatetimeIndex | pd.PeriodIndex) or labels.dtype in ("i8", "f8")
    plain = labels if native else pd.Index(labels.tolist())
    if isinstance(plain, pd.PeriodIndex):
        months = {"Y": 12, "Q": 3, "M": 1}.get(plain.freqstr[0])
        return _months(plain.asi8 * months, 1970) if months else plain.to_timestamp().to_numpy()
    if plain.inferred_type in ("datetime64", "datetime", "date"):
        return _wall_or_utc(plain)
    if plain.inferred_type == "timedelta64":
        return plain.total_seconds().to_numpy()
    if plain.inferred_type in ("integer", "floating", "mixed-integer-float", "decimal"):
        return _from_numbers(pd.to_numeric(plain).to_numpy())
    return _from_text([str(label).strip() for label in plain.tolist()], name)


def _from_text(texts: list[str], name: Any) -> Any:
    spans = [_SPAN.fullmatch(text) for text in texts]
    years = [int(s[1]) for s in spans if s and (int(s[1]) + 1 - int(s[2])) % 100 == 0]
    if len(years) == len(texts) and (len(years) > 1 or not texts[0][5:].startswith(("0", "1"))):
        return np.array(years)  # Crop years and seasons, such as 1940-41.
    matches = {kind: list(map(pattern.fullmatch, texts)) for kind, pattern in _SPELLINGS.items()}
    kind = min(matches, key=lambda kind: matches[kind].count(None))
    found = [match for match in matches[kind] if match]
    if len(found) < len(texts):
        odd = texts[matches[kind].index(None)]
        if 2 * len(found) > len(texts):
            raise ValueError(
                f"the observation {odd!r} in {name!r} is not a {kind} like the others; "
                "correct it, or drop its row if it is a total or a note"
            )
        raise _no_order(name, odd)
    if kind == "number":
        return _from_numbers(np.array([int(text.partition(".")[0]) for text in texts]))
    if kind == "quarter":
        return _months(
            np.array([12 * int(m[1] or m[4]) + 3 * int(m[2] or m[3]) - 3 for m in found])
        )
    texts = [re.sub("[/.]", "-", text[:10]) + text[10:] for text in texts]
    utc = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    if utc.hasnans:
        raise _no_order(name, texts[int(utc.isna().argmax())])
    days = np.array([text[:10] for text in texts], dtype="datetime64[s]")
    return days if _as_many(days, utc) else utc.tz_convert(None).to_numpy()


def _no_order(name: Any, example: str) -> ValueError:
    return ValueError(
        f"the observations in {name!r}, such as {example!r}, have no clear order in time. Convert "
        "them with pandas.to_datetime(..., format=...), to numbers, or to an ordered categorical"
    )


def _wall_or_utc(labels: Any) -> Any:
    """Daily observations follow the local calendar, and finer ones the clock that never jumps."""
    if isinstance(labels, pd.DatetimeIndex) and labels.tz is None:
        return labels.to_numpy()
    utc = pd.to_datetime(labels, utc=True)
    if isinstance(labels, pd.DatetimeIndex):
        days = labels.tz_localize(None).normalize().to_numpy()
    else:  # Dates, or times whose offsets differ.
        days = np.array([label.isoformat()[:10] for label in labels], dtype="datetime64[s]")
    return days if _as_many(days, utc) else utc.tz_convert(None).to_numpy()


def _as_many(days: Any, times: Any) -> bool:
    return bool(len(pd.unique(days)) == times.nunique())


def _from_numbers(numbers: Any) -> Any:
    """Read 20201231 as a day, 202012 or 2020.12 as a month, 20204 as a quarter, and the like, if
    all of them can be."""
    if numbers.dtype.kind == "f":
        for factor in (1, 10, 100):
            whole = np.round(numbers * factor)
            if np.abs(whole).max() < 2**53 and np.abs(whole - numbers * factor).max() < 1e-7:
                read = _from_numbers(whole.astype(np.int64))
                return read if factor == 1 or read.dtype.kind == "M" else numbers
        return numbers
    digits = len(str(numbers.max()))
    if digits < 5 or len(str(numbers.min())) != digits:
        return numbers
    years, parts = np.divmod(numbers, 10 ** (digits - 4))
    if years.min() > 1000 and years.max() < 3000 and parts.min() >= 1:
        if digits <= 6 and parts.max() <= (12 if digits == 6 else 4):
            return _months(12 * years + (parts - 1) * (1 if digits == 6 else 3))
    elif digits > 6:
        return numbers
    for spelling in _FORMATS.get(digits, ()):
        if (
            _dates(numbers[:200], spelling) is not None
            and (dates := _dates(numbers, spelling)) is not None
        ):
            return dates
    return numbers


def _dates(numbers: Ints, spelling: str) -> Any:
    """Return the dates if the numbers spell them, in their own order."""
    weekday = "1" * (spelling == "%G%V")
    texts = pd.Index(numbers).astype(str) + weekday
    dates = pd.to_datetime(texts, format=spelling + "%u" * len(weekday), errors="coerce")
    order = np.argsort(numbers, kind="stable")
    return dates.to_numpy() if not dates.hasnans and dates[order].is_monotonic_increasing else None


def _months(count: Ints, first_year: int = 0) -> Any:
    return (count + 12 * (first_year - 1970)).astype("datetime64[M]").astype("datetime64[s]")
