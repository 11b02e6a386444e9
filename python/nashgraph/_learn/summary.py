"""A fitted learner, in words."""

from __future__ import annotations

import numpy as np

from .._base.arguments import Floats
from .._base.labels import abridged, counted, marked
from .._game import edge_tables
from .._game.game import Game
from .._prepare.preparation import Preparation
from .method import Estimate

_CHOICES = {
    "noise floor": "the fewest neighbours that explain each player up to a common noise floor",
    "ebic": "extended BIC along each player's lasso path",
    "cv": "equation 1, at each player's cross-validated alpha",
    "fixed alpha": "equation 1, at the given alpha",
}
_NO_NOISE = {
    "not sought": "not estimated",
    "no tight relations": "no common floor: predictors leave most of each player unexplained",
    "levels disagree": "no common floor: no one level fits most players",
    "too many gaps": "no common floor: too many cells are blank to look for one",
    "unsteady": "no common floor: the residuals change size through time",
}


def describe(
    game: Game,
    estimate: Estimate,
    preparation: Preparation,
    n_samples: int,
    extra: dict[str, Floats],
    n_edges: int,
) -> str:
    steps = [step.describe() for step in preparation.steps]
    if preparation.missing > 1e-9:
        steps.append(f"{preparation.missing:.0%} of cells blank")
    noise = _NO_NOISE[estimate.status] if estimate.noise is None else f"{estimate.noise:.3g}"
    lines = [
        f"{game!r}, learned from {counted(n_samples, 'observation')}",
        f"Prepared:  {'; '.join(steps)}",
        f"Chosen by: {_CHOICES[estimate.method.name]}",
        f"Noise:     {noise}",
    ]
    idle = preparation.constant
    if isolated := marked(game.players, np.all(idle, axis=1)):
        lines.append(f"Isolated:  {abridged(isolated)} (constant or blank)")
    constant = np.argwhere(idle & ~idle.all(axis=1, keepdims=True))
    if len(constant):
        series = [(game.players[i], game.actions[a]) for i, a in constant]
        lines.append(f"Left out:  {abridged(series, 3)} (constant or blank)")
    if game.n_edges and n_edges:
        columns = [
            [name, *(f"{v:.3g}" if values.dtype != object else str(v) for v in values[:n_edges])]
            for name, values in edge_tables.columns(game.blocks, game.players, extra).items()
        ]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        lines += ["", "Strongest edges (the source influences the target):"]
        lines += [f"  {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
    return "\n".join(lines)
