"""Write moments as the labels of a table spell them, which is how forecasts get their dates."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np

from .._base.extras import require
from .._base.labels import Labels

_CODES = ("%Y%m", "%Y%m%d", "%y%m%d", "%G%V", "%Y%j", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S")
_TEXTS = (
    *("%Y-%m", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"),
    *(f"%Y-%m-%d{mark}%H:%M{seconds}" for mark in " T" for seconds in ("", ":%S")),
)
_TYPES: dict[str, type] = {"date": date, "code": int, "text": str}


class Spelling(NamedTuple):
    """Labels that are spelled in no known way come back as plain numbers or timestamps."""

    kind: str = "plain"  # Or "instant", "day", "date", "period", "text" or "code".
    detail: str | None = None  # A time zone, the frequency of periods, or a format for strftime.
    seconds: float = 0.0  # For "day": the time of day in a zone, which the moments leave out.

    @classmethod
    def of(cls, labels: Labels, moments: Any) -> Spelling:
        """Take the spelling of a few labels, given their moments."""
        pandas, last = require("pandas"), labels[-1]
        if isinstance(last, pandas.Period):
            return cls("period", last.freqstr)
        if getattr(last, "tzinfo", None) is not None:
            stamp = pandas.Timestamp(last)
            wall = stamp.tz_localize(None)
            if (moments != moments.astype("datetime64[D]")).any():
                return cls("instant", _zone(stamp))
            return cls("day", _zone(stamp), (wall - wall.normalize()).total_seconds())
        choices = [cls("text")]
        if moments.dtype.kind == "M":
            choices = [cls("date"), *(cls("code", own) for own in _CODES)]
            choices += [cls("text", own) for own in (*_CODES, *_TEXTS)]
        alike = [own for own in choices if isinstance(last, _TYPES[own.kind])]
        return next((own for own in alike if _same(own.labels(moments), labels)), cls())

    def labels(self, moments: Any) -> Any:
        """Return a pandas index."""
        index = require("pandas").Index(moments)
        if moments.dtype.kind != "M":
            return index.astype(str) if self.kind == "text" else index
        match self.kind:
            case "period":
                return index.to_period(self.detail)
            case "date":
                return require("pandas").Index(index.date)
            case "text":
                return index.strftime(self.detail)
            case "code":
                return index.strftime(self.detail).astype(np.int64)
            case "day":
                return (index + np.timedelta64(round(self.seconds), "s")).tz_localize(self.detail)
            case "instant":
                return index.tz_localize("UTC").tz_convert(self.detail)
        return index


def _zone(label: Any) -> str | None:
    """Return the name of a timestamp's zone, or else its offset from UTC."""
    if label.tz is None:
        return None
    return getattr(label.tz, "key", None) or getattr(label.tz, "zone", None) or label.strftime("%z")


def _same(spelled: Any, labels: Labels) -> bool:
    return list(map(str, spelled)) == list(map(str, labels))
