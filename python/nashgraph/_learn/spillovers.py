"""A learned game's spillovers, with the doubt that its weights leave."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from .._base.arguments import Floats
from .._base.extras import require
from .._game.multiplier import Multiplier
from .model import Model

_DRAWS = 200  # Of the weights' errors, which fixes a standard error to within 5%.
_PIECE = 2**22


def spillover_table(model: Model, shift: Any, level: float) -> Any:
    from scipy.special import ndtri

    game = model.game
    if model.verdict.noise_model is None:
        raise ValueError(
            "best predictors are no responses; spillover needs a fit with alpha='auto'"
        )
    effect = game.spillover(shift)
    error = _standard_errors(model, effect)
    effect, reach = effect.ravel(), ndtri((1 + level) / 2) * error
    pandas = require("pandas")
    index = pandas.Index(game.players, name="player", tupleize_cols=False)
    if game.n_actions > 1:
        actions = pandas.Index(game.actions, name="action", tupleize_cols=False)
        index = pandas.MultiIndex.from_product([index, actions])
    columns = {"effect": effect, "std_error": error, "low": effect - reach, "high": effect + reach}
    return pandas.DataFrame(columns, index)


def _standard_errors(model: Model, effect: Floats) -> Floats:
    """An error E in the weights moves the effect y by (I − W)⁻¹ E y, whose spread is sampled.

    The two edges of a link within a period are estimated together, so they share their errors. If
    its direction is undetermined, either edge may also be all of it: that is two standard errors.
    """
    blocks, table = model.game.blocks, model.table
    count, k = len(blocks.columns), blocks.n_actions
    edges = np.arange(count)
    back = np.searchsorted(
        blocks.codes, blocks.columns * np.int64(blocks.n_rows) + blocks.targets
    ).clip(max=count - 1)
    paired = (blocks.columns[back] == blocks.targets) & (blocks.targets[back] == blocks.columns)
    paired &= (table["delay"] == 0) & (table["delay"][back] == 0)
    second = np.flatnonzero(paired & (back < edges))

    felt = effect[blocks.columns]
    scales = model.errors * felt[:, None]
    doubts = np.einsum("eab,eb->ea", blocks.values, felt) / 2
    doubts *= (paired & (table["direction"] == "undetermined"))[:, None]
    into = sparse.csr_array((np.ones(count), edges, blocks.starts), (blocks.n_rows, count))
    multiplier, rng = Multiplier(blocks.to_sparse()), np.random.default_rng(0)
    squares, width = np.zeros(effect.size), max(_PIECE // max(scales.size, 1), 1)
    for first in range(0, _DRAWS, width):
        draws = min(width, _DRAWS - first)
        errors, sways = (
            rng.standard_normal((count, k, k, draws)),
            rng.standard_normal((count, 1, draws)),
        )
        errors[second], sways[second] = errors[back[second]].swapaxes(1, 2), -sways[back[second]]
        pushes = np.einsum("eab,eabd->ead", scales, errors) + doubts[:, :, None] * sways
        moves = multiplier.times((into @ pushes.reshape(count, k * draws)).reshape(-1, draws))
        squares += np.sum(moves**2, axis=1)
    return np.sqrt(squares / _DRAWS)
