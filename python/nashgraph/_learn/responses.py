"""Given the graph, estimate each player's responses and inertia on the unfiltered series."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._base.native import Limits
from .._data.series import ratio, strides
from .._data.setting import Setting
from .._model.baseline import Baseline
from .._model.lag_matrix import LagMatrix
from .._model.shocks import block_diagonal
from .baseline import known_controls
from .dynamics import Dynamics
from .equations import Equations, Readings
from .lag_products import Timeline, without_last
from .memory import robust_weights
from .sources import Terms

_PIECE = 2**21  # Numbers that a batch of players holds at once.


class Responses(NamedTuple):
    """Weights in units of the surprises. Errors are of the long run of each term's pair."""

    terms: Terms
    inertia: Floats  # (n, k, k)
    inertia_errors: Floats  # (n, k)
    extra: Floats  # (terms, k, k): the variance of the pair's sum, beyond the search's own.
    with_inertia: Floats  # (terms, k, k), as in `Errors`.
    wanders: Mask  # (n, k): whether a wandering action's shocks were found never to fade.

    @classmethod
    def as_found(cls, terms: Terms, n_players: int) -> Responses:
        k = terms.weights.shape[1]
        extra, with_inertia = np.zeros((2, *terms.weights.shape))
        return cls(
            terms,
            np.zeros((n_players, k, k)),
            np.zeros((n_players, k)),
            extra,
            with_inertia,
            np.zeros((n_players, k), bool),
        )

    def links(self, units: Floats) -> LagMatrix:
        """Return W(L), inertia included, among series whose (n, k) surprises have these sizes."""
        terms = self.terms._replace(weights=self.terms.weights * self.terms.ratios(units))
        inertia = block_diagonal(self.inertia * units[:, :, None] / units[:, None])
        return terms.links(len(units)).plus({1: inertia})


def refit(
    terms: Terms, alone: Dynamics, cells: Floats, setting: Setting, scale: Floats, limits: Limits
) -> Responses:
    """Whitening bends every response that takes time, so those are estimated afresh."""
    k = terms.weights.shape[1]
    n = len(cells) // k
    own_past = np.isin(np.arange(n), terms.targets[terms.sources == terms.targets])
    terms = terms.keep(terms.sources != terms.targets)
    found = Responses.as_found(terms._replace(weights=terms.weights.copy()), n)
    if alone.system.memory.reach == 0 and not terms.delays.any():
        return found
    data = _Data.of(terms, alone, cells, setting, scale, limits)
    starts = np.searchsorted(terms.targets, np.arange(n + 1))
    batches = [
        (players, data.equations(players, starts[players, None] + np.arange(count), own_past))
        for count in np.unique(np.diff(starts))
        for players in data.batches(np.flatnonzero(np.diff(starts) == count), count)
    ]
    readings = [equations.readings() for _, equations in batches]
    shares = Readings.shares(readings)
    kept = np.ones(len(terms.targets), dtype=bool)
    for (players, equations), own in zip(batches, readings, strict=True):
        answer = equations.answer(own, shares)
        places = starts[players, None] + np.arange(answer.kept.shape[1])
        usable = answer.usable
        kept[places[usable]] = answer.kept[usable]
        found.terms.weights[places[usable]] = answer.weights[usable]
        found.extra[places[usable]] = answer.extra[usable]
        found.with_inertia[places[usable]] = answer.with_inertia[usable]
        found.terms.refitted[places[usable]] = True
        found.inertia[players[usable]] = answer.inertia[usable]
        found.inertia_errors[players[usable]] = answer.inertia_errors[usable]
        found.wanders[players] = np.where(usable[:, None], answer.wanders, equations.wanders)
    return found._replace(
        terms=found.terms.keep(kept), extra=found.extra[kept], with_inertia=found.with_inertia[kept]
    )


@dataclass(frozen=True, eq=False)
class _Data:
    """What the players' equations are made of, with one column for each period."""

    terms: Terms
    values: Floats  # The filled series less their calendar, and then the numeric controls.
    controls: Ints  # (n, numeric controls): each player's among those.
    surprises: Floats  # 0 in the gaps.
    shocks: Floats  # What the search's weights leave of the surprises.
    weights: Floats  # (n, periods)
    filters: Floats
    wanders: Mask  # (n, k)
    timeline: Timeline

    @classmethod
    def of(
        cls,
        terms: Terms,
        alone: Dynamics,
        cells: Floats,
        setting: Setting,
        scale: Floats,
        limits: Limits,
    ) -> _Data:
        system, grid, k = alone.system, setting.grid, terms.weights.shape[1]
        n, units = len(cells) // k, scale[:, None]
        rest = grid.spread(cells - system.baseline.at(setting)) / units
        pushes = np.nan_to_num(grid.carried(system.push.at(setting))) / units
        expected, doubts = system.memory.expect(rest, grid.starts, pushes, limits)
        blank = np.isnan(rest - expected)
        surprises = np.where(blank, 0, rest - expected)
        values = np.where(np.isnan(rest), expected, rest)
        idle = np.count_nonzero(surprises, axis=1) == 0
        values[idle] = 0

        links = terms.links(n)
        shocks = surprises.copy()
        for delay, matrix in links.by_delay.items():
            shocks -= matrix @ np.nan_to_num(grid.earlier(surprises, delay))
        unknown = np.where(idle[:, None], 0, doubts + blank)
        for delay, matrix in links.by_delay.items() if unknown.any() else ():
            doubts = doubts + matrix.power(2) @ np.nan_to_num(grid.earlier(unknown, delay))
        weights = robust_weights(np.where(blank, np.nan, shocks), doubts)
        weights[idle] = np.inf
        weights = np.nan_to_num(weights.reshape(n, k, -1).min(axis=1), posinf=0)
        timeline = Timeline.of(setting, limits)
        # The lags of a series observed only now and then are guesses, so it is left as found.
        sparse = strides(~blank, np.arange(grid.length)).reshape(n, k).max(axis=1) > 1
        sparse[terms.targets[sparse[terms.sources]]] = True
        weights *= timeline.weight * ~sparse[:, None]

        controls = np.zeros((n, 0), int)
        if setting.controls is not None:
            values, controls = _with_controls(values, system.baseline, setting, units, n)
        now, last = np.eye(2, alone.terms.shape[1])
        others = alone.terms - alone.terms.sum(axis=1, keepdims=True) * last
        filters = np.vstack([now, last, np.unique(others[others.any(axis=1)].round(14), axis=0)])
        wanders = system.memory.wanders.reshape(n, k)
        return cls(terms, values, controls, surprises, shocks, weights, filters, wanders, timeline)

    def batches(self, players: Ints, count: int) -> list[Ints]:
        k = self.terms.weights.shape[1]
        size = ((count + 2) * k + self.controls.shape[1]) * len(self.filters)
        numbers = len(players) * max(8 * k * size**2, (count + 1) * k * self.values.shape[1])
        return np.array_split(players, min(-(-numbers // _PIECE), len(players)))

    def equations(self, players: Ints, places: Ints, own_past: Mask) -> Equations:
        """Return those of some players, whose (players, terms) stand at these places."""
        terms, k, count = self.terms, self.terms.weights.shape[1], len(players)
        owners = np.column_stack([players, players, terms.sources[places]])
        delays = np.column_stack([0 * players, 0 * players + 1, terms.delays[places]])
        series = (owners[:, :, None] * k + np.arange(k)).reshape(count, -1)
        controls, weights = self.controls[players], self.weights[players]
        variables = (
            np.hstack([series, controls]),
            np.hstack([delays.repeat(k, axis=1), 0 * controls]),
        )
        products = self.timeline.products(self.values, self.filters, weights, variables)

        # A source that answers back holds some of the player's shock, which is no response to it.
        weighted = self.shocks[series[:, :k]] * weights[:, None]
        feedback = weighted @ self.surprises[series[:, 2 * k :]].swapaxes(1, 2)
        feedback *= (terms.delays[places] == 0).repeat(k, axis=1)[:, None]
        feedback *= (products[:, -1, -1] / weights.sum(axis=1).clip(1e-300))[:, None, None]
        return Equations(
            without_last(without_last(products)),
            np.count_nonzero(weights, axis=1),
            len(self.filters),
            terms.sources[places],
            terms.delays[places],
            terms.weights[places],
            feedback,
            own_past[players],
            self.wanders[players],
        )


def _with_controls(
    values: Floats, baseline: Baseline, setting: Setting, units: Floats, n_players: int
) -> tuple[Floats, Ints]:
    """Put back what numeric controls did to the series, and add those controls as further rows.

    Also return (n, m): each player's rows among them. Categories count as part of the calendar.
    """
    assert setting.controls is not None
    own, names = setting.controls.own, setting.controls.names
    numeric = np.flatnonzero([not isinstance(name, tuple) for name in names])
    places = numeric * (n_players if own else 1) + own * np.arange(n_players)[:, None]
    used, which = np.unique(places, return_inverse=True)
    rows = setting.grid.carried(known_controls(setting)[used])
    moved = values + baseline.controls.at_once[:, used] @ rows / units
    standardised = ratio(rows, rows.std(axis=1, keepdims=True))
    return np.vstack([moved, standardised]), len(values) + which.reshape(places.shape)
