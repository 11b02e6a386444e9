"""Turn an estimate among standardised series into a model in the game's units."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

import numpy as np

from .._base.arguments import Floats
from .._data.clock import Clock
from .._game.blocks import BlockMatrix
from .._game.game import assemble
from .._prepare.columns import Columns
from .._prepare.pipeline import Pipeline
from .._prepare.preparation import Preparation
from .._prepare.series import ratio
from .dynamics import Dynamics
from .method import Estimate
from .model import Model, Verdict

_TOLERANCE = 1e-8  # Players who share a relation share its estimate, so this allows for round-off.

# What is known of a total's response to its parts.
_IDENTITY = {"std_error": 0, "p_value": 0, "delay": 0, "direction": "one-way", "stability": 1}
_IDENTITY |= {"evidence": np.inf, "errors": 0}


def model_of(
    estimate: Estimate, stability: Floats | None, pipeline: Pipeline, controls: Pipeline | None
) -> Model:
    preparation, columns = pipeline.preparation(), pipeline.columns()
    blocks, table = _per_edge(estimate, preparation)
    table |= {} if stability is None else {"stability": stability}
    if (totals := preparation.totals) is not None:
        order = np.argsort(np.append(blocks.codes, totals.codes))
        for name, own in table.items():
            exact = np.full((len(totals.columns), *own.shape[1:]), _IDENTITY[name], own.dtype)
            table[name] = np.concatenate([own, exact])[order]
        ends = np.append(blocks.columns, totals.columns), np.append(blocks.targets, totals.targets)
        values = np.concatenate([blocks.values, totals.values])
        blocks = BlockMatrix.of_edges(*ends, values, blocks.n_rows)
    players, actions, offset = preparation.players, preparation.actions, preparation.offset(blocks)
    evidence, errors = table.pop("evidence"), table.pop("errors")
    return Model(
        assemble(blocks, players, actions, offset=offset, tolerance=_TOLERANCE),
        table,
        evidence,
        errors,
        _noise_scale(estimate, columns, preparation),
        Verdict(*(getattr(estimate, field.name) for field in fields(Verdict))),
        preparation,
        Dynamics.of(columns, controls if estimate.noise_model == "shocks" else None, estimate),
        Clock.of(pipeline.panel.values, columns.series.setting),
        len(columns.weight),
    )


def _per_edge(estimate: Estimate, preparation: Preparation) -> tuple[BlockMatrix, dict[str, Any]]:
    """Return the game's weights, and what is known of each block.

    The evidence is in standard errors. A method without any has standardised strengths instead.
    """
    from scipy.special import chdtrc

    edges = estimate.edges
    blocks = preparation.in_game_units(edges.blocks)
    targets, sources, k = blocks.targets, blocks.columns, blocks.n_actions
    ratios = preparation.scale[targets] / preparation.scale[sources] / k
    varying = (~preparation.constant).sum(axis=1)
    degrees = varying[targets] * varying[sources]

    # A weight's variance is that of its target's noise times a factor that belongs to its source.
    known = estimate.noise_variances
    noise = (np.ones((blocks.n_rows, k)) if known is None else known.reshape(-1, k))[targets]
    factors = ratio(np.abs(np.einsum("eaa->ea", edges.covariances)), noise)
    errors = edges.blocks._replace(values=np.sqrt(noise[:, :, None] * factors[:, None]))
    return blocks, {
        "std_error": np.sqrt(np.abs(np.einsum("ea,eab,eb->e", ratios, edges.covariances, ratios))),
        "p_value": chdtrc(degrees, edges.evidence),
        "delay": edges.delay,
        "direction": edges.direction,
        "evidence": np.where(
            np.isnan(edges.evidence), edges.blocks.norms, np.sqrt(edges.evidence / degrees)
        ),
        "errors": preparation.in_game_units(errors).values,
    }


def _noise_scale(estimate: Estimate, columns: Columns, preparation: Preparation) -> Floats | None:
    """Return the size of each series' noise, which the time filter amplified, or of its shock."""
    if estimate.noise_variances is None:
        return None
    scale = preparation.scale
    units = columns.units.reshape(scale.shape) if estimate.noise_model == "measurement" else scale
    return np.sqrt(estimate.noise_variances).reshape(scale.shape) * units
