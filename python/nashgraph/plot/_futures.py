"""What comes next: forecasts, and the responses to a shift through time."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arguments import Floats, Ints, whole_number
from .._base.labels import abridged, marked, plain_date, positions
from .._data.panel import Panel
from .._data.samples import aligned, as_panel, as_rows, some_actions
from .._game.game import game_of
from . import _canvas as canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._learner import GameLearner
    from .._model.forecast import Forecast

_CONTEXT = 4  # Rows of history that are drawn, for each row of the forecast.


def forecast(
    ahead: Forecast,
    ax: Axes | None = None,
    *,
    history: Any = None,
    players: Iterable[Hashable] | None = None,
    max_players: int = 4,
) -> Axes:
    """Draw the result of `GameLearner.forecast` with its intervals, after the end of a `history`.

    By default it shows the first few players. Those whose units differ need axes of their own.
    """
    mean, low, high = (as_panel(as_rows(own)) for own in (ahead.mean, ahead.low, ahead.high))
    labels = _row_labels(ahead.mean)
    if any(isinstance(label, tuple) for label in labels):
        raise ValueError("this forecast is of several groups; draw one at a time, with groups=")
    most = min(whole_number("max_players", max_players, 1), len(mean.players))
    chosen = np.arange(most) if players is None else positions("players", players, mean.players)
    past = np.empty((0, *mean.shape[1:]))
    if history is not None:
        past = aligned(as_panel(as_rows(history)), mean.players, mean.actions)[
            -_CONTEXT * len(mean) :
        ]
        labels = _row_labels(history)[-len(past) :] + labels
    if all(label is None for label in labels):
        labels = list(range(1 - len(past), len(mean) + 1))

    ax, k = canvas.axes(ax, 8, 4.5), len(mean.actions)
    series = (chosen[:, None] * k + np.arange(k)).ravel()
    cells = [
        own.reshape(len(own), mean.values[0].size)
        for own in (past, mean.values, low.values, high.values)
    ]
    # Each path and its interval set out from the last row of the history.
    paths = [np.vstack([cells[0][-1:], own]) for own in cells[1:]]
    lines = _bands(ax, np.arange(len(labels))[-len(paths[0]) :], paths, series, "--")
    for line, index in zip(lines, series, strict=True):
        ax.plot(cells[0][:, index], color=line.get_color())
    _name_ends(ax, lines, [canvas.series_name(mean, index) for index in series.tolist()])
    ticks = np.unique(np.linspace(0, len(labels) - 1, 6).round().astype(int)).tolist()
    canvas.name_ticks(ax.xaxis, ticks, [plain_date(labels[tick]) for tick in ticks])
    ax.set_title(f"Forecast, with {100 * ahead.level:.3g}% intervals", fontsize=canvas.FONT + 2)
    return ax


def impulse_response(
    model: GameLearner, shift: Any, ax: Axes | None = None, *, steps: int = 12, max_players: int = 6
) -> Axes:
    """Draw the largest responses to a lasting shift of the offsets, with their 95% intervals."""
    game, table = game_of("model", model), model.impulse_response(shift, steps)
    paths = [table[name].to_numpy().reshape(steps, -1) for name in ("effect", "low", "high")]
    sizes = np.abs(paths[0]).max(axis=0)
    most = min(whole_number("max_players", max_players, 1), np.count_nonzero(sizes))
    series = np.argsort(-sizes, kind="stable")[:most]

    ax = canvas.axes(ax, 8, 4.5)
    ax.axhline(0, color=canvas.MUTED, linewidth=0.8)
    lines = _bands(ax, np.arange(steps), paths, series, ".-")
    _name_ends(ax, lines, [canvas.series_name(game, index) for index in series.tolist()])
    shifted = marked(game.players, some_actions("shift", shift, game.players, game.actions)[1])
    title = f"Responses to a lasting shift in {abridged(shifted, 3)}"
    ax.set_title(title, fontsize=canvas.FONT + 2, parse_math=False)
    ax.set(xlabel="periods since the shift", ylabel="change, with 95% intervals")
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return ax


def _row_labels(rows: Any) -> list[Any]:
    table = as_rows(rows)
    if isinstance(table, Panel):
        return list(table.observations)
    return list(table.index) if hasattr(table, "iloc") else [None] * len(table)


def _bands(ax: Axes, steps: Ints, paths: list[Floats], series: Ints, style: str) -> list[Any]:
    """Draw each series' middle path, between its low and its high one."""
    middle, low, high = paths
    lines = [ax.plot(steps, middle[:, index], style)[0] for index in series]
    for line, index in zip(lines, series, strict=True):
        ax.fill_between(
            steps, low[:, index], high[:, index], color=line.get_color(), alpha=0.15, lw=0
        )
    ax.spines[["top", "right"]].set_visible(False)
    return lines


def _name_ends(ax: Axes, lines: list[Any], names: list[Any]) -> None:
    ends = [line.get_xydata()[-1] for line in lines]
    canvas.name_lines(ax, names, ends, [line.get_color() for line in lines])
