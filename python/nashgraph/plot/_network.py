"""A game as players and links."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arguments import Floats, Ints, finite_array, whole_number
from .._base.extras import require
from .._base.labels import Labels, abridged, counted
from . import _canvas as canvas
from ._layout import layout, name_places
from ._links import Links

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW = 80  # Players, up to whom all are shown and named, and clusters are not set apart.
_NAMES = 20  # In a larger game.
_MOST_GROUPS = 20


def network(
    game: Any,
    ax: Axes | None = None,
    *,
    max_edges: int = 2000,
    pos: Any = None,
    groups: Any = None,
    focus: Any = None,
    steps: int = 2,
) -> Axes:
    """Draw arrows from source to target, blue for a positive effect and red for a negative one.

    A learner's edges are ranked by evidence, and its undetermined links have no arrows. Links
    that are under 90% likely are dashed. In a large game, clusters are set apart, players without
    an edge are left out, and only hubs are named.

    Parameters
    ----------
    pos : mapping from players to (x, y), or an array with a row for each, optional
    groups : mapping from players to labels, or a list with one for each, optional
        Colours the players.
    focus : player, optional
        Show only those within so many `steps` of it.
    """
    links = Links.of(game)
    players, total = links.players, len(links.size)
    wanted = np.ones(len(players), dtype=bool)
    if focus is not None:
        wanted = links.near(focus, whole_number("steps", steps, 1))
        links = links.keep(wanted[links.sources] & wanted[links.targets])
    links = links.keep(slice(whole_number("max_edges", max_edges, 1)))
    few = wanted.sum() <= _FEW
    linked = np.bincount(np.append(links.sources, links.targets), minlength=len(players)) > 0
    shown = np.flatnonzero(wanted if few or pos is not None or not linked.any() else linked)

    cluster = None if few or pos is not None else links.clusters()
    points = np.zeros((len(players), 2))
    if pos is None:
        points[shown] = layout(
            links.matrix[shown][:, shown], None if cluster is None else cluster[shown]
        )
    else:
        given = finite_array("pos", _per_player("pos", pos, players, shown))
        if given.shape != (len(shown), 2):
            raise ValueError(f"pos must give each player an (x, y), got shape {given.shape}")
        points[shown] = given
    ax = canvas.axes(ax, 8, 8)
    scale = _frame(ax, points[shown])

    influence = np.bincount(links.sources, minlength=len(players))
    unit = float(np.clip(35 / np.sqrt(len(shown)), 1.2, 4.5))
    radii = unit * np.sqrt(0.6 + 0.4 * np.minimum(influence / max(influence[shown].mean(), 1), 8))
    faint = (
        np.zeros(len(links.size), bool)
        if cluster is None
        else cluster[links.sources] != cluster[links.targets]
    )
    _draw_links(ax, links, points * scale, radii, unit, faint, scale)
    colours = _colours(ax, groups, cluster, players, shown)
    ax.scatter(
        points[shown, 0],
        points[shown, 1],
        s=(2 * radii[shown]) ** 2,
        c=colours,
        edgecolors="w",
        linewidths=unit / 8,
        zorder=3,
    )

    first = np.array([focus is not None and players[player] == focus for player in shown.tolist()])
    ax.scatter(
        points[shown[first], 0],
        points[shown[first], 1],
        s=(2 * radii[shown[first]] + 5) ** 2,
        c="none",
        edgecolors=canvas.INK,
        zorder=3,
    )
    names = [str(players[player]) for player in shown.tolist()]
    sizes = canvas.FONT * np.array([(0.6 * len(name) + 0.3, 1.15) for name in names])
    order = np.lexsort((-influence[shown], ~first))
    for place, shift in name_places(
        points[shown] * scale, radii[shown], sizes, order, _FEW if few else _NAMES
    ).items():
        canvas.name(ax, names[place], points[shown[place]], tuple(shift), "center")

    drawn = (
        f"{'strongest ' * (focus is None)}{len(links.size):,} of "
        if len(links.size) < total
        else ""
    )
    legend = "blue: positive, red: negative" + ", no arrow: undetermined" * (
        not links.directed.all()
    )
    legend += ", dashed: uncertain" * (not links.sure.all())
    ax.set_title(f"{drawn}{counted(total, 'edge')} ({legend})", fontsize=canvas.FONT + 2)
    return ax


def _per_player(name: str, given: Any, players: Labels, shown: Ints) -> list[Any]:
    if hasattr(given, "iterrows"):
        given = dict(given.iterrows())
    if not hasattr(given, "items"):
        if len(given) != len(players):
            raise ValueError(
                f"{name} must have one entry per player ({len(players)}), got {len(given)}"
            )
        return [given[player] for player in shown.tolist()]
    entries, wanted = dict(given.items()), [players[player] for player in shown.tolist()]
    if missing := [player for player in wanted if player not in entries]:
        raise ValueError(f"{name} has no entry for the players {abridged(missing)}")
    return [entries[player] for player in wanted]


def _frame(ax: Axes, points: Floats) -> float:
    """Fit the axes around the points, and return the typographic points in one unit of them."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.07 * (max(high - low) or 10)
    ax.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    ax.set_aspect("equal")
    ax.set_axis_off()
    room = (
        np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) * 72 / ax.figure.dpi
    )
    return float(min(room / (high - low + 2 * margin)))


def _draw_links(
    ax: Axes, links: Links, points: Floats, radii: Floats, unit: float, faint: Any, scale: float
) -> None:
    """If a link goes both ways, each edge is the half of it that ends at its target."""
    collections = require("matplotlib.collections")
    codes = links.targets * np.int64(len(points)) + links.sources
    returned = np.isin(links.sources * np.int64(len(points)) + links.targets, codes)[:, None]
    starts, ends = points[links.sources], points[links.targets]
    length = np.maximum(np.linalg.norm(ends - starts, axis=1, keepdims=True), 1e-9)
    along = (ends - starts) / length
    starts = np.where(returned, (starts + ends) / 2, starts)
    tips = ends - along * radii[links.targets, None]
    head = (
        np.minimum(unit * (1.7 + 0.7 * links.emphasis[:, None]), length / 3)
        * links.directed[:, None]
    )
    necks, across = tips - head * along, 0.36 * head * along[:, ::-1] * [1, -1]

    opacity = np.where(faint, 0.1, 0.45 + 0.5 * links.emphasis)
    hues = np.where(links.positive, canvas.POSITIVE, canvas.NEGATIVE)
    colours = require("matplotlib.colors").to_rgba_array(hues, opacity) if len(hues) else []
    widths = unit * (0.12 + 0.3 * links.emphasis)
    styles = np.where(links.sure, "solid", "dashed").tolist()
    shafts = np.stack([starts, necks], axis=1) / scale
    heads = np.stack([tips, necks + across, necks - across], axis=1)[links.directed] / scale
    ax.add_collection(
        collections.LineCollection(
            shafts, colors=colours, linewidths=widths, linestyles=styles or "solid", capstyle="butt"
        ),
        autolim=False,
    )
    ax.add_collection(
        collections.PolyCollection(
            heads, facecolors=np.array(colours)[links.directed], linewidths=0
        ),
        autolim=False,
    )


def _colours(ax: Axes, groups: Any, cluster: Ints | None, players: Labels, shown: Ints) -> Any:
    palette = np.array(require("matplotlib").colormaps["tab20"].colors)[np.r_[0:20:2, 1:20:2]]
    if groups is None:
        return canvas.INK if cluster is None else palette[cluster[shown] % len(palette)]
    numbers: dict[Any, int] = {}
    labels = _per_player("groups", groups, players, shown)
    colours = palette[[numbers.setdefault(label, len(numbers)) % len(palette) for label in labels]]
    if len(numbers) <= _MOST_GROUPS:
        dots = [ax.scatter([], [], color=palette[number]) for number in numbers.values()]
        legend = ax.legend(
            dots,
            ["group"] * len(dots),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=5,
            frameon=False,
            fontsize=canvas.FONT,
        )
        for text, label in zip(legend.get_texts(), numbers, strict=True):
            text.set(text=str(label), parse_math=False)
    return colours
