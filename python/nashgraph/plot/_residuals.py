"""Residuals through time."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arguments import real_number, whole_number
from .._base.labels import plain_date
from .._data.panel import Panel
from .._data.samples import as_rows, with_rows
from . import _canvas as canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COLUMNS = 300


def residuals(
    values: Any, ax: Axes | None = None, *, threshold: float = 2.576, max_players: int = 30
) -> Axes:
    """Draw the result of `GameLearner.residuals`, with time across, for the players farthest off.

    Residuals within the threshold are pale, and blank ones grey. A pixel that covers several
    actions or rows shows the largest. The strip above is the share of all residuals beyond it.
    """
    threshold = real_number("threshold", threshold, positive=True)
    table = as_rows(values)
    panel, rows = with_rows(table, False)
    cells = np.full((len(table), *panel.shape[1:]), np.nan)
    cells[rows] = panel.values
    dates = (
        table.observations
        if isinstance(table, Panel)
        else table.index
        if hasattr(table, "iloc")
        else range(len(table))
    )

    per_pixel = -(-len(cells) // _MOST_COLUMNS)
    cells = np.pad(cells, ((0, -len(cells) % per_pixel), (0, 0), (0, 0)), constant_values=np.nan)
    cells = (
        cells.reshape(-1, per_pixel, *panel.shape[1:])
        .transpose(2, 0, 1, 3)
        .reshape(panel.shape[1], len(cells) // per_pixel, -1)
    )
    sizes = np.nan_to_num(np.abs(cells), nan=-1)
    excess = np.sum(np.maximum(sizes - threshold, 0) ** 2, axis=(1, 2))
    worst = np.argsort(-excess, kind="stable")[: whole_number("max_players", max_players, 1)]
    image = np.take_along_axis(cells[worst], sizes[worst].argmax(axis=2)[..., None], axis=2)[..., 0]

    ax = canvas.axes(ax, 9, 2.4 + 0.15 * len(worst))
    end = image.shape[1] * per_pixel - 0.5
    drawn = ax.imshow(
        image,
        canvas.signed_colours().with_extremes(bad="#dddddd"),
        vmin=-2 * threshold,
        vmax=2 * threshold,
        alpha=np.where(np.abs(image) <= threshold, 0.2, 1),
        aspect="auto",
        extent=(-0.5, end, len(worst) - 0.5, -0.5),
        interpolation="nearest",
    )
    ax.figure.colorbar(drawn, ax=ax, label="standardised residual", extend="both")
    canvas.name_ticks(ax.yaxis, range(len(worst)), [panel.players[player] for player in worst])
    ticks = np.unique(np.linspace(0, len(dates) - 1, 7).round().astype(int)).tolist()
    canvas.name_ticks(ax.xaxis, ticks, [plain_date(dates[tick]) for tick in ticks])
    if len(worst) < len(excess):
        ax.set_ylabel(f"the {len(worst)} farthest off, of {len(excess):,}")

    strip = ax.inset_axes((0, 1.03, 1, 4 / (len(worst) + 4)), sharex=ax)
    beyond = np.sum(sizes > threshold, axis=(0, 2)) / np.maximum(np.sum(sizes >= 0, axis=(0, 2)), 1)
    strip.stairs(100 * beyond, np.linspace(-0.5, end, len(beyond) + 1), fill=True, color=canvas.INK)
    strip.set_ylabel(f"% beyond\n±{threshold:.3g}", fontsize=canvas.FONT)
    strip.tick_params(labelbottom=False, labelsize=canvas.FONT)
    strip.spines[["top", "right"]].set_visible(False)
    return ax
