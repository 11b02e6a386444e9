"""A game as a matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arguments import Ints
from .._base.extras import require
from . import _canvas as canvas
from ._links import Links

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMES = 60
_MOST_PIXELS = 170
_SMALL_CLUSTER = 8  # Players, who keep their own order.


def adjacency(game: Any, ax: Axes | None = None, *, cluster: bool = True) -> Axes:
    """Draw ‖W_ij‖_F or a learner's evidence, with the effect's sign: targets down, sources across.

    Players are ordered so that clusters appear as outlined squares, unless `cluster` is False. A
    pixel that covers several edges shows the greatest.
    """
    links = Links.of(game)
    ax, n = canvas.axes(ax, 8, 7), len(links.players)
    members = _in_clusters(links) if cluster else [np.arange(n)]
    order = np.concatenate(members)
    per_pixel = -(-n // _MOST_PIXELS)
    pixel = np.argsort(order) // per_pixel
    image = np.zeros((pixel.max() + 1,) * 2)
    cells = pixel[links.targets] * len(image) + pixel[links.sources]
    cells, greatest = np.unique(cells, return_index=True)
    image.flat[cells] = np.where(links.positive, links.size, -links.size)[greatest]

    edge, limit = len(image) * per_pixel - 0.5, np.quantile(links.size, 0.95) if len(cells) else 1
    drawn = ax.imshow(
        np.ma.masked_equal(image, 0),
        canvas.signed_colours(),
        vmin=-limit,
        vmax=limit,
        extent=(-0.5, edge, edge, -0.5),
        interpolation="nearest",
    )
    ax.figure.colorbar(
        drawn, ax=ax, label=f"{links.meaning}, with the sign of the effect", shrink=0.7
    )
    sizes = np.array([len(own) for own in members])
    for first, size in zip(np.cumsum(sizes) - sizes - 0.5, sizes, strict=True):
        if per_pixel < size < n:
            square = require("matplotlib.patches").Rectangle((first, first), size, size)
            square.set(fill=False, edgecolor=canvas.MUTED, linewidth=0.6)
            ax.add_patch(square)
    ticks = range(0, n, 1 if n <= _MOST_NAMES else n // 20)
    names = [links.players[order[tick]] for tick in ticks]
    canvas.name_ticks(ax.xaxis, ticks, names, rotation=90)
    canvas.name_ticks(ax.yaxis, ticks, names)
    ax.set(xlabel="source", ylabel="target")
    return ax


def _in_clusters(links: Links) -> list[Ints]:
    """Return each cluster's players, in an order that keeps neighbours close."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    cluster, pattern = links.clusters(), links.matrix
    members = np.split(np.argsort(cluster, kind="stable"), np.cumsum(np.bincount(cluster))[:-1])
    return [
        own
        if len(own) <= _SMALL_CLUSTER
        else own[reverse_cuthill_mckee(pattern[own][:, own], True)]
        for own in members
    ]
