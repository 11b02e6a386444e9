"""Axes, colours and text. Labels are never parsed, so that ``$`` and ``_`` stay text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .._base.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POSITIVE, NEGATIVE, MUTED, INK = "#2166ac", "#d6604d", "#b0b0b0", "#333333"
FONT = 8  # Points.


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    return require("matplotlib.pyplot").subplots(figsize=(width, height), layout="constrained")[1]


def name(ax: Axes, label: Any, point: Any, shift: Any, align: str, colour: Any = "black") -> None:
    """Write a label so many points away from a point."""
    ax.annotate(
        str(label),
        point,
        shift,
        textcoords="offset points",
        ha=align,
        va="center",
        fontsize=FONT,
        color=colour,
        parse_math=False,
        annotation_clip=False,
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3},
    )


def name_ticks(axis: Any, places: Iterable[float], labels: Iterable[Any], **style: Any) -> None:
    texts = [
        ", ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels
    ]
    size = FONT if len(texts) <= 40 else FONT - 2
    axis.set_ticks(list(places), texts, fontsize=size, parse_math=False, **style)


def signed_colours() -> Any:
    colours = require("matplotlib.colors")
    return colours.LinearSegmentedColormap.from_list(
        "signed", ["#8f1d14", NEGATIVE, "w", POSITIVE, "#0b2c55"]
    )
