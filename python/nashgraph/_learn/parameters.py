"""Check a learner's parameters, and turn them into what each part of a fit takes."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._base.arguments import one_of, real_number, whole_number
from .._base.labels import Labels
from .._base.native import Limits
from .._data.edge_lists import distinct_edges, edge_list, known_and_forbidden
from .._prepare import rescale
from .._prepare.columns import Columns
from .._prepare.pipeline import OPTIONAL, Pipeline, Recipe
from .fitting import NoiseModels
from .lasso import Lasso, cross_validated
from .method import Estimate, Method, Scope
from .selection import Selection

_GRAPHS = ("known_edges", "forbidden_edges", "candidates")


def check(given: Any) -> None:
    if isinstance(given.alpha, Real):
        real_number("alpha", given.alpha, positive=True)
    else:
        one_of("alpha, unless it is a number,", given.alpha, ("auto", "ebic", "cv"))
    one_of("rescale", given.rescale, rescale.KINDS)
    one_of("time_filter", given.time_filter, (True, False))
    one_of("noise_model", given.noise_model, ("auto", "measurement", "shocks"))
    for name in ("common_shocks", "lags"):
        if isinstance(value := getattr(given, name), str):
            one_of(f"{name}, unless it is a whole number,", value, ("auto",))
        elif not isinstance(value, bool):
            whole_number(name, value, 0)
    delayed = given.lags not in ("auto", 0)
    if given.alpha != "auto" and (given.noise_model != "auto" or delayed):
        raise ValueError("noise_model and lags need alpha='auto'")
    if delayed and (given.noise_model == "measurement" or not given.time_filter):
        raise ValueError("lags need rows in time order, and a noise_model of 'shocks' or 'auto'")
    whole_number("n_resamples", given.n_resamples, 0)
    for name in _GRAPHS:
        if isinstance(getattr(given, name), Iterator):
            raise TypeError(f"{name} would be used up by one fit; pass list({name})")


def recipe(given: Any) -> Recipe:
    skip = {given.skip} if isinstance(given.skip, str) else set(given.skip)
    for step in skip:
        one_of("each step in skip", step, OPTIONAL)
    if given.noise_model == "measurement":  # A sum is then a relation like any other.
        skip |= {"shares", "totals"}
    season: Any = () if given.season is None else given.season
    if isinstance(season, str):
        one_of("season, unless it is a period or None,", season, ("auto",))
    else:
        season = tuple(real_number("season", period) for period in np.ravel(season).tolist())
        if min(season, default=2) < 2:
            raise ValueError(f"season must be at least 2 periods, got {given.season}")
    return Recipe(given.rescale, bool(given.time_filter), season, frozenset(skip))


def scope(given: Any, players: Labels) -> Scope:
    listed, most = given.candidates, given.max_neighbours
    return Scope(
        known_and_forbidden(given.known_edges, given.forbidden_edges, players),
        None if listed is None else distinct_edges("candidates", listed, players),
        0 if most is None else whole_number("max_neighbours", most, 1),
        Limits.of(given.n_threads, given.max_memory),
        given.client,
    )


def method(
    given: Any, scope: Scope, columns: Columns, controls: Pipeline | None, measured: Estimate | None
) -> Method:
    setting = columns.series.setting
    if given.alpha == "auto":
        lags = (
            (None if given.time_filter else 0) if isinstance(given.lags, str) else int(given.lags)
        )
        if lags is not None and 2 * lags > np.ptp(setting.time) + 1:
            raise ValueError(f"lags must be at most half of the {np.ptp(setting.time) + 1} periods")
        return NoiseModels(
            scope,
            given.noise_model,
            lags,
            None if controls is None else controls.columns(),
            measured,
        )
    if given.alpha == "ebic":
        return Selection(scope, "none")
    if given.alpha == "cv":
        return cross_validated(scope, columns, given.cv)
    return Lasso(scope, np.full(columns.n_players, float(given.alpha)))


def plain(parameters: dict[str, Any], players: Labels) -> dict[str, Any]:
    """Return the parameters as data: graphs as pairs, without splitters, generators or clients."""
    kept: dict[str, Any] = parameters | {"client": None}
    for name in _GRAPHS:
        if kept[name] is not None:
            kept[name] = [tuple(edge) for edge in edge_list(kept[name], players)]
    for name in ("cv", "random_state"):
        if not isinstance(kept[name], Integral | None):
            del kept[name]
    for name in ("skip", "season"):
        if not isinstance(kept[name], str | Real | None):
            kept[name] = tuple(kept[name])
    return kept
