"""A fitted learner, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _edge_tables
from ._arguments import Floats
from ._labels import abridged, counted

if TYPE_CHECKING:
    from .learner import GameLearner

_CHOICES = {
    "noise floor": "the fewest neighbours that explain each player up to a common noise floor",
    "ebic": "extended BIC along each player's lasso path",
    "cv": "equation 1, at each player's cross-validated alpha",
    "fixed alpha": "equation 1, at the given alpha",
}


def describe(model: GameLearner, extra: dict[str, Floats], n_edges: int) -> str:
    game = model.game_
    noise = "no common floor found" if model.alpha == "auto" else "not estimated"
    lines = [
        f"{game!r}, learned from {counted(model.n_samples_, 'observation')}",
        f"Prepared:  {'; '.join(_steps(model))}",
        f"Chosen by: {_CHOICES[model.method_]}",
        f"Noise:     {noise if model.noise_ is None else format(model.noise_, '.3g')}",
    ]
    if model.constant_players_:
        lines.append(f"Isolated:  {abridged(model.constant_players_)} (constant or blank)")
    idle = model.preparation_.constant
    constant = np.argwhere(idle & ~idle.all(axis=1, keepdims=True))
    if len(constant):
        series = [(game.players[i], game.actions[a]) for i, a in constant]
        lines.append(f"Left out:  {abridged(series, 3)} (constant or blank)")
    if game.n_edges and n_edges:
        columns = [
            [name, *(f"{v:.3g}" if values.dtype != object else str(v) for v in values[:n_edges])]
            for name, values in _edge_tables.columns(game, extra).items()
        ]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        lines += ["", "Strongest edges (the source influences the target):"]
        lines += [f"  {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
    return "\n".join(lines)


def _steps(model: GameLearner) -> list[str]:
    done = model.preparation_
    rhos = ", ".join(f"{rho:.2f}" for rho in np.unique(done.rho[~done.constant]))
    steps = {
        f"{model.rescale} transform": model.rescale,
        "centred": True,
        "linear trends removed": done.detrended,
        f"time filter x[t] - rho x[t-1] with rho = {rhos}": done.rho.any(),
        "no time filter": not done.rho.any(),
        "standardised": True,
        f"{done.missing:.0%} of cells blank": done.missing > 1e-9,
        f"{counted(int(model.common_shocks), 'common shock')} removed": model.common_shocks,
    }
    return [step for step, happened in steps.items() if happened]
