"""Axes, colours and text. Labels are never parsed, so that ``$`` and ``_`` stay text."""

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


def name_lines(ax: Axes, labels: list[Any], ends: list[Any], colours: list[Any]) -> None:
    """Write labels to the right of the ends of some lines, lowering any that would overlap."""
    bottom, top = ax.get_ylim()
    height = float("inf")
    for place in sorted(range(len(ends)), key=lambda place: -ends[place][1]):
        height = min(ends[place][1], height - 0.035 * (top - bottom))
        name(ax, _text(labels[place]), (ends[place][0], height), (5, 0), "left", colours[place])


def series_name(owner: Any, series: int) -> Any:
    """Name a series of a game or a panel by its player, and its action if there are several."""
    player, action = divmod(series, len(owner.actions))
    return (
        owner.players[player]
        if len(owner.actions) == 1
        else (owner.players[player], owner.actions[action])
    )


def _text(label: Any) -> str:
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def name_ticks(axis: Any, places: Iterable[float], labels: Iterable[Any], **style: Any) -> None:
    texts = list(map(_text, labels))
    size = FONT if len(texts) <= 40 else FONT - 2
    axis.set_ticks(list(places), texts, fontsize=size, parse_math=False, **style)


def signed_colours() -> Any:
    colours = require("matplotlib.colors")
    return colours.LinearSegmentedColormap.from_list(
        "signed", ["#8f1d14", NEGATIVE, "w", POSITIVE, "#0b2c55"]
    )
