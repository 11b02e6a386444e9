"""Regress series on what is known in advance: their groups, the seasons and the controls."""

from collections.abc import Iterator

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._data.series import last_seen, ratio, weighted_sum
from .._data.setting import Setting
from .._model.baseline import Baseline, Season, control_responses, control_rows, seasonal_terms
from .lag_products import inverse

_ROUND_OFF = 1e-13  # Of a term's sum of squares: if less is left of it, the groups explain it.


def fit_baseline(
    cells: Floats, setting: Setting, rho: Floats, seasons: tuple[Season, ...], delays: int = 0
) -> Baseline:
    """Fit by generalised least squares, as if each series' shocks had one lag of weight `rho`.

    Controls enter at each delay up to `delays`. Series with the same ρ and gaps share one system
    of equations, and their linear relations survive it. Time is allowed for but not kept.
    """
    size, names = len(cells), () if setting.controls is None else setting.controls.names
    own = setting.controls is not None and setting.controls.own
    controls = [control_rows(setting, names, delay) for delay in range(delays + 1) if names]
    waves = seasonal_terms(seasons, setting)
    shared = np.vstack([waves, *([] if own else controls), setting.time])
    private = np.reshape(
        controls if own else [],
        (own * len(names) * (delays + 1), -1 if own else size, len(setting.time)),
    )
    players = np.arange(size) // (size // private.shape[1])

    slopes = np.zeros((size, len(shared) + len(private)))
    if slopes.shape[1] > 1:
        seen = ~np.isnan(cells) & ~np.isnan(shared).any(axis=0) & (setting.weight > 0)
        seen &= ~np.isnan(private).any(axis=0)[players]
        for members, rows in _alike(seen, rho):
            parts = (
                shared[:, rows],
                cells[members][:, rows],
                private[:, players[members]][..., rows],
            )
            terms, values, mine = (
                _whitened(part, setting, rows, rho[members[0]]) for part in parts
            )
            slopes[members] = _regress(values, terms, mine)

    on_controls = slopes[:, len(shared) :] if own else slopes[:, len(waves) : len(shared) - 1]
    responses = control_responses(
        on_controls.reshape(size, len(controls), len(names)), private.shape[1] if own else 1
    )
    levels = np.zeros((size, len(setting.starts)))
    baseline = Baseline(
        setting.groups, levels, np.zeros(size), seasons, slopes[:, : len(waves)], names, responses
    )
    levels[:] = group_means(cells - baseline.at(setting) if slopes.any() else cells, setting)
    return baseline


def residuals_on(cells: Floats, terms: Floats, setting: Setting) -> Floats:
    """Return what least squares on these terms and a constant leaves of each series."""
    terms, rest = np.vstack([terms, np.ones(terms.shape[1])]), cells.copy()
    for members, rows in _alike(~np.isnan(cells), np.zeros(len(cells))):
        root = np.sqrt(setting.weight[rows])
        slopes = _regress(cells[members][:, rows] * root, terms[:, rows] * root, np.empty(0))
        rest[members] -= slopes @ terms
    return rest


def known_controls(setting: Setting) -> Floats:
    """Return the `control_rows` about their means, with the last known value in each gap."""
    assert setting.controls is not None
    rows = control_rows(setting, setting.controls.names)
    seen = ~np.isnan(rows)
    rows = np.nan_to_num(rows - ratio(np.nansum(rows, axis=1), seen.sum(axis=1))[:, None])
    return np.where(seen, rows, np.take_along_axis(rows, last_seen(seen).clip(0), axis=1))


def group_means(cells: Floats, setting: Setting) -> Floats:
    """Return (series, groups). A series that a group lacks has its mean over the others there."""
    seen, weight = ~np.isnan(cells), setting.weight
    if not setting.groups and seen.all():
        return weighted_sum(cells, weight / weight.sum())[:, None]
    sums, totals = (
        np.add.reduceat(own * weight, setting.starts, axis=1)
        for own in (np.nan_to_num(cells), seen)
    )
    overall = ratio(sums.sum(axis=1), totals.sum(axis=1))[:, None]
    return np.where(totals > 0, ratio(sums, totals), overall)


def _alike(seen: Mask, rho: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Yield the series that have the same ρ and the same observed rows, and those rows."""
    kinds: dict[tuple[float, bytes], list[int]] = {}
    for index, pattern in enumerate(np.packbits(seen, axis=1)):
        kinds.setdefault((rho[index], pattern.tobytes()), []).append(index)
    for members in kinds.values():
        if len(rows := np.flatnonzero(seen[members[0]])):
            yield np.array(members), rows


def _whitened(values: Floats, setting: Setting, rows: Ints, rho: float) -> Floats:
    """Centre each group, and take from each value what the last one leads one to expect, however
    long ago that was (Prais and Winsten). The products of the results are the weighted ones."""
    weight, group = setting.weight[rows], setting.group[rows]
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    means = np.add.reduceat(values * weight, starts, axis=-1) / np.add.reduceat(weight, starts)
    centred = values - np.repeat(means, np.diff(starts, append=len(rows)), axis=-1)
    centred *= np.sum(centred**2, -1, keepdims=True) > _ROUND_OFF**2 * np.sum(
        values**2, -1, keepdims=True
    )
    rho = min(rho, 1 - 1e-9)
    kept = rho ** np.diff(setting.time[rows], prepend=0).clip(1)
    kept[starts] = 0
    centred -= kept * np.roll(centred, 1, axis=-1)
    return centred * np.sqrt(weight * (1 - rho**2) / (1 - kept**2))


def _regress(values: Floats, shared: Floats, private: Floats) -> Floats:
    """Return the slopes on shared terms, and then on (terms, series, rows) private ones.

    Those come from what the shared terms leave of them (Frisch and Waugh).
    """
    precision = inverse(shared @ shared.T)
    own = np.zeros((len(values), len(private)))
    if len(private):
        rest = private - private @ shared.T @ precision @ shared
        products = np.einsum("pst,qst->spq", rest, rest)
        varies = np.einsum("spp->sp", products) > 1e-9 * np.einsum("pst,pst->sp", private, private)
        products *= varies[:, :, None] & varies[:, None]
        own = np.einsum("spq,sq->sp", inverse(products), np.einsum("pst,st->sp", rest, values))
        values = values - np.einsum("sp,pst->st", own, private)
    return np.hstack([values @ shared.T @ precision, own])
