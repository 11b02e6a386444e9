"""Search the surprises of a panel for its edges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .delays import find_delays
from .lasso import Lasso, cross_validated
from .method import Estimate
from .options import Options
from .selection import Selection
from .shock_count import find_shocks, fixed_shocks
from .whitening import Whitened


def search(whiten: Callable[[bool], Whitened], options: Options) -> tuple[Whitened, Estimate]:
    """Return the edges, and the surprises that they were found in.

    `whiten` gives the surprises under one filter for all series, or under each one's own.
    """
    scope, progress = options.scope, options.progress and not options.n_resamples
    whitened = whiten(options.noise_model == "measurement")
    status, noise_model = "imposed", options.noise_model
    weights = whitened.dynamics.system.memory.dense()[whitened.scale > 0]
    if options.alpha == "auto" and noise_model == "auto" and (weights != weights[:1]).any():
        # Only one filter for all keeps exact relations, so they are sought under that.
        shared, measured = _without_common_shocks(whiten(True), options)
        measured = measured or Selection(scope, "if measured").estimate(shared.columns, progress)
        if measured.noise_model:
            return shared, measured
        status, noise_model = measured.status, "shocks"
        options = replace(options, noise_model="shocks")
    whitened, measured = _without_common_shocks(whitened, options)
    columns = whitened.columns
    if options.alpha == "cv":
        return whitened, cross_validated(scope, columns, options.cv).estimate(columns, progress)
    if not isinstance(options.alpha, str):
        alphas = np.full(columns.n_players, float(options.alpha))
        return whitened, Lasso(scope, alphas).estimate(columns, progress)
    if options.alpha == "ebic" or noise_model == "measurement":
        model = "none" if options.alpha == "ebic" else noise_model
        return whitened, Selection(scope, model).estimate(columns, progress)
    if measured is not None:
        return whitened, measured

    given, controls = columns.series.setting.controls, None
    own_controls = given is not None and given.own
    delays = options.delays
    if delays is None and not own_controls:
        delays = find_delays(columns, None, scope)
    # Relations hold within a period, but noise on persistent series can pass for a delay.
    if noise_model == "auto" and (delays or own_controls):
        measured = Selection(scope, "if measured").estimate(columns)
        if measured.noise_model:
            return whitened, measured
        status, noise_model = measured.status, "shocks"
    if own_controls:
        whitened, controls = whitened.with_own_controls()
        columns = whitened.columns
    if delays is None:
        delays = find_delays(columns, controls, scope)
    estimate = Selection(scope, noise_model, delays, controls).estimate(columns, progress)
    return whitened, estimate if noise_model == "auto" else replace(estimate, status=status)


def _without_common_shocks(
    whitened: Whitened, options: Options
) -> tuple[Whitened, Estimate | None]:
    """Return the relations under measurement noise too, if they were what ruled those out."""
    columns, wanted = whitened.columns, options.common_shocks
    if wanted is not None:
        shocks = fixed_shocks(columns, wanted)
    else:
        shocks, relations = find_shocks(columns, options.scope, options.noise_model != "shocks")
        if relations is not None:
            return whitened, relations if options.alpha == "auto" else None
    return whitened if shocks is None else whitened.without(shocks), None
