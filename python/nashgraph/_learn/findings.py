"""What a fit found about each edge, in the game's units."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import Floats
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns
from .._prepare.preparation import Preparation
from .method import Edges, Estimate


def in_game_units(
    edges: Edges, preparation: Preparation
) -> tuple[BlockMatrix, dict[str, Any], Floats]:
    """Return the game's weights, further columns for its table of edges, and their evidence.

    The evidence is in standard errors. A method without any has standardised strengths instead.
    """
    from scipy.special import chdtrc

    blocks = preparation.in_game_units(edges.blocks)
    targets, sources, k = blocks.targets, blocks.columns, blocks.n_actions
    ratios = preparation.scale[targets] / preparation.scale[sources] / k
    varying = (~preparation.constant).sum(axis=1)
    degrees = varying[targets] * varying[sources]
    table = {
        "std_error": np.sqrt(np.abs(np.einsum("ea,eab,eb->e", ratios, edges.covariances, ratios))),
        "p_value": chdtrc(degrees, edges.evidence),
        "delay": edges.delay,
        "direction": edges.direction,
    }
    evidence = np.where(
        np.isnan(edges.evidence), edges.blocks.norms, np.sqrt(edges.evidence / degrees)
    )
    totals = preparation.totals
    if totals is None:
        return blocks, table, evidence

    count = len(totals.columns)
    exact = {"std_error": 0.0, "p_value": 0.0, "delay": 0, "direction": "one-way"}
    order = np.argsort(np.append(blocks.codes, totals.codes))
    ends = np.append(sources, totals.columns), np.append(targets, totals.targets)
    return (
        BlockMatrix.of_edges(*ends, np.concatenate([blocks.values, totals.values]), blocks.n_rows),
        {
            name: np.append(own, np.full(count, exact[name], own.dtype))[order]
            for name, own in table.items()
        },
        np.append(evidence, np.full(count, np.inf))[order],
    )


def noise_scale(estimate: Estimate, columns: Columns, preparation: Preparation) -> Floats | None:
    """Return the size of each series' noise, which the time filter amplified, or of its shock."""
    if estimate.noise_variances is None:
        return None
    scale = preparation.scale
    units = columns.units.reshape(scale.shape) if estimate.noise_model == "measurement" else scale
    return np.sqrt(estimate.noise_variances).reshape(scale.shape) * units
