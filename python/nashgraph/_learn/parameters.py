"""Check a learner's parameters, and turn them into what each part of a fit takes."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._base.arguments import one_of, real_number, whole_number
from .._base.labels import Labels
from .._base.native import Limits
from .._clean import rescale
from .._data.edge_lists import distinct_edges, edge_list, known_and_forbidden
from .._data.setting import Setting
from .options import Options
from .scope import Scope

_OPTIONAL = ("codes", "repeats", "totals", "shares", "trends", "filter", "weights")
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


def options(given: Any, players: Labels, setting: Setting) -> Options:
    """Return the options of checked parameters, for a panel of these players and rows."""
    return Options(
        _scope(given, players),
        given.alpha,
        given.noise_model,
        _delays(given, int(np.ptp(setting.time)) + 1),
        given.rescale,
        bool(given.time_filter),
        _seasons(given.season),
        None if isinstance(given.common_shocks, str) else int(given.common_shocks),
        _skipped(given),
        given.cv,
        given.n_resamples,
        given.random_state,
        given.progress,
    )


def _skipped(given: Any) -> frozenset[str]:
    skip = {given.skip} if isinstance(given.skip, str) else set(given.skip)
    for step in skip:
        one_of("each step in skip", step, _OPTIONAL)
    if given.noise_model == "measurement":  # A sum is then a relation like any other.
        skip |= {"shares", "totals"}
    return frozenset(skip)


def _seasons(season: Any) -> tuple[float, ...] | None:
    if isinstance(season, str):
        one_of("season, unless it is a period or None,", season, ("auto",))
        return None
    listed = [] if season is None else np.ravel(season).tolist()
    lengths = tuple(real_number("season", length) for length in listed)
    if min(lengths, default=2) < 2:
        raise ValueError(f"season must be at least 2 periods, got {season}")
    return lengths


def _delays(given: Any, periods: int) -> tuple[int, ...] | None:
    if isinstance(given.lags, str):
        return None if given.time_filter else ()
    if 2 * given.lags > periods:
        raise ValueError(f"lags must be at most half of the {periods} periods")
    return tuple(range(1, given.lags + 1))


def _scope(given: Any, players: Labels) -> Scope:
    listed, most = given.candidates, given.max_neighbours
    return Scope(
        known_and_forbidden(given.known_edges, given.forbidden_edges, players),
        None if listed is None else distinct_edges("candidates", listed, players),
        0 if most is None else whole_number("max_neighbours", most, 1),
        Limits.of(given.n_threads, given.max_memory),
        given.client,
    )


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
