"""Put a table's observations in time order, and find the gaps between them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._base.arguments import Ints
from .._base.labels import IndexLabels, Labels
from .moments import read_moments
from .periods import periods_of

_OFFSET = re.compile(r":\d\d(\.\d*)? ?[+-]\d\d(:?\d\d)?$")  # From UTC, after a time of day.


def arrange(observations: Any, name: Any) -> tuple[Ints, Labels, Ints | None]:
    """Return each row's position in time, the observations in order, and their periods."""
    in_order = observations.dtype.kind in "iM" and observations.is_monotonic_increasing
    if in_order and observations.is_unique:
        codes, labels = np.arange(len(observations)), observations
    else:
        codes, labels = pd.factorize(observations)
    moments = read_moments(labels := pd.Index(labels), name)
    if not (moments[1:] > moments[:-1]).all():
        order = np.argsort(moments, kind="stable")
        codes, labels, moments = np.argsort(order)[codes], labels[order], moments[order]
        if len(tied := np.flatnonzero(moments[1:] == moments[:-1])):
            first, second = labels[tied[0] : tied[0] + 2]
            raise ValueError(f"{name!r} spells one observation two ways: {first!r} and {second!r}")
    if labels.inferred_type == "floating" and (labels.astype(float) % 1 == 0).all():
        labels = labels.astype(np.int64)  # One blank cell turns whole numbers into floats.
    return codes, IndexLabels(labels), periods_of(moments)


def dated(labels: Any) -> tuple[Any, Any]:
    """Return a moment and a local date for each label, or None for what not all of them tell."""
    index = labels.labels if isinstance(labels, IndexLabels) else pd.Index(labels)
    if index.nlevels > 1 or index.hasnans:
        return None, None
    try:  # Without their order, categories are plain text.
        moments = read_moments(index.astype(object) if index.dtype == "category" else index, "")
    except ValueError:
        return None, None
    return moments, _on_the_wall(index, moments) if moments.dtype.kind == "M" else None


def _on_the_wall(labels: Any, moments: Any) -> Any:
    """Moments within a day are in UTC, while habits follow the clock on the wall."""
    if (moments[:100] == moments[:100].astype("datetime64[D]")).all():
        return moments
    if isinstance(labels, pd.DatetimeIndex):
        return labels.tz_localize(None).to_numpy()
    if _OFFSET.search(str(labels[0])):
        return np.array([pd.Timestamp(label).tz_localize(None) for label in labels], moments.dtype)
    return moments
