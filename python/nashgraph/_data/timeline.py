"""Put a table's observations in time order, and find the gaps between them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .._base.arguments import Ints
from .._base.labels import IndexLabels, Labels
from .moments import read_moments
from .periods import periods_of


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


def dated(labels: Any) -> Any:
    """Return a moment for each label, or None unless all of them say when they were observed."""
    index = labels.labels if isinstance(labels, IndexLabels) else pd.Index(labels)
    if index.nlevels > 1 or index.hasnans:
        return None
    try:  # Without their order, categories are plain text.
        return read_moments(index.astype(object) if index.dtype == "category" else index, "")
    except ValueError:
        return None
