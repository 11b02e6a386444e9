"""Estimate how each series' shocks linger: which lags matter, and with what weights.

A term is a pattern of weights on lags, such as the mean of the last 16 periods. A series whose
level wanders is explained by its last value, plus terms whose weights add up to 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.grid import Grid
from .._data.series import ratio, spread_over
from .._model.baseline import Season
from .._model.memory import Memory
from .._model.volatility import typical_variances
from .criterion import Criterion, bound, pooled, spreads
from .lag_products import Timeline, inverse, without_last
from .persistence import Persistence

_PIECE = 2**20  # Cells handled at once.
_EXACT = 1e-13  # Of a sum of squares: what is left beyond this is round-off.


class Remembered(NamedTuple):
    memory: Memory
    slopes: Floats  # Of each series' drift, per period.
    terms: Floats  # (terms, lags from 0): all that any series uses.
    spent: Floats  # The parameters that each series estimated for itself.


@dataclass(frozen=True, eq=False)
class MemorySearch:
    """Works on series with a column per period, from which their baseline has been taken."""

    timeline: Timeline
    grid: Grid
    n_groups: int
    removed: tuple[Season, ...]  # By that baseline.
    seasonal_lags: tuple[int, ...]
    drifts: bool  # Whether a level may move steadily.
    moved: Floats | None  # What the controls did to each series at once, if there are any.

    def fit(self, cells: Floats, persistence: Persistence, shared: bool) -> Remembered:
        """With `shared`, all series get the same weights, which keeps their linear relations."""
        known, dense = persistence.rho != 0, persistence.strides == 1
        wanders = persistence.wanders
        if shared:
            wanders = known & (2 * wanders[known].sum() > known.sum())
        lines = persistence.slopes * wanders * self.drifts
        weights = np.zeros((len(cells), self.candidates(True).shape[1]))
        terms, spent = [np.eye(1, weights.shape[1], 1)], np.where(wanders, 2.0, 1.0)
        for kind in (False, True):
            members = np.flatnonzero(known & dense & (wanders == kind))
            if len(members):
                family = _Family(self, cells, members, lines, persistence, kind)
                chosen = family.chosen_terms()
                weights[members], own = family.weights(chosen, shared)
                terms.append(chosen)
                spent[members] += own
        weights[~dense, 1] = _per_period(persistence, wanders)[~dense]
        memory = Memory.of(_damped(weights))
        used = np.unique(np.vstack(terms), axis=0)[::-1]
        return Remembered(memory, lines, used, spent)

    @property
    def length(self) -> int:
        """The periods in a typical run."""
        return int(np.average(self.grid.run_lengths, weights=self.grid.run_lengths))

    def candidates(self, wanders: bool) -> Floats:
        """Return (terms, lags from 0): single lags, and means over recent periods or seasons."""
        singles = [[lag] for lag in range(1, min(settings.SHORT_LAGS, self.length // 4) + 1)]
        means = [range(1, w + 1) for w in settings.LEVEL_WINDOWS if w <= 2 * self.length]
        for lag in self.seasonal_lags:
            for count in sorted(
                {1, min(settings.SEASONS_AVERAGED, max(self.length // lag // 2, 1))}
            ):
                means += [range(lag + shift, count * lag + shift + 1, lag) for shift in (0, 1)]
        patterns = np.zeros((len(singles) + len(means), max([1, *map(max, singles + means)]) + 2))
        for pattern, lags in zip(patterns, singles + means, strict=True):
            pattern[list(lags)] = 1 / len(lags)
        if not wanders:
            return patterns
        gaps = patterns[len(singles) :] - np.eye(1, patterns.shape[1], 1)
        return np.vstack([patterns - np.roll(patterns, 1, axis=1), gaps])

    def with_shrunk_drifts(
        self, found: Remembered, cells: Floats, criterion: Criterion
    ) -> Remembered:
        """Estimate the drifts under the memory, and shrink those that chance could have made.

        A drift b adds b Σ l φ_l to each surprise.
        """
        memory, lines, own = found.memory, found.slopes, np.flatnonzero(found.slopes)
        if len(own) == 0:
            return found
        weights = memory.dense()[own]
        rest = cells[own] - lines[own, None] * self.timeline.time
        expected, doubts = Memory.of(weights).expect(
            rest, self.grid.starts, None, self.timeline.limits
        )
        surprises = rest - expected
        seen = ~np.isnan(surprises)
        periods = np.sum(seen * (1 + doubts), axis=1).clip(1)
        mean = np.nansum(surprises, axis=1) / periods
        error = (
            np.sqrt(np.nansum((surprises - mean[:, None] * (1 + doubts)) ** 2, axis=1)) / periods
        )
        delay = weights @ np.arange(weights.shape[1])
        scores = (lines[own] * delay + mean) / np.maximum(error, _EXACT * np.abs(lines[own]))
        drifts = np.zeros(len(cells))
        kept = criterion.admits_scores(scores)
        drifts[own] = kept * (lines[own] + ratio(mean, delay) * (delay > 1 / 2))
        drifts[own] *= 1 - 1 / np.maximum(np.maximum(scores**2, np.median(scores**2)), 1)
        return found._replace(slopes=drifts)


@dataclass(frozen=True, eq=False)
class _Family:
    """Series of one kind, which share their terms and lend each other data."""

    search: MemorySearch
    cells: Floats
    members: Ints
    lines: Floats
    persistence: Persistence
    wanders: bool

    def chosen_terms(self) -> Floats:
        """Admit terms one at a time, the best first, on a sample of the series."""
        candidates = self.search.candidates(self.wanders)
        rho = self.persistence.rho
        sample = self.members[spread_over(rho[self.members], settings.SAMPLED_SERIES)]
        first = np.outer(rho[sample], np.eye(1, candidates.shape[1], 1))
        products, counts = self._products(sample, candidates, first)
        chosen: list[int] = []
        sizes = np.einsum("saa->sa", products).copy()
        while len(chosen) < min(len(candidates), np.median(counts) // 4):
            left = np.einsum("saa->sa", products)
            left = left * (
                left > np.sqrt(_EXACT) * sizes * np.sign(np.arange(left.shape[1])) + _EXACT * sizes
            )
            partial = ratio(products[:, 0, 1:], np.sqrt(left[:, :1] * left[:, 1:])).clip(-1, 1)
            spare = (counts - len(chosen) - 2).clip(0)[:, None]
            squares = -spare * np.log(np.maximum(1 - partial**2, _EXACT))
            scores = np.sign(partial) * np.sqrt(squares)
            passes = self.persistence.criterion.admits_scores(scores, len(candidates))
            if not passes.any():
                break
            best = 1 + int(np.argmax(passes * squares.mean(axis=0)))
            chosen.append(best - 1)
            pivot = ratio(products[:, best], left[:, best, None])
            products = products - products[:, :, best, None] * pivot[:, None]
        return candidates[chosen]

    def weights(self, terms: Floats, shared: bool) -> tuple[Floats, float]:
        """Return each member's weights on lags, and how many of its terms have its own weight."""
        last = np.eye(1, terms.shape[1], 1)
        weights, spread = np.tile(self.wanders * last, (len(self.members), 1)), np.zeros(0)
        start = self.persistence.rho[self.members, None] * last
        for _ in range(2 if len(terms) else 0):
            products, counts = self._products(self.members, terms, start)
            precision = inverse(products[:, 1:, 1:])
            estimates = np.einsum("sab,sb->sa", precision, products[:, 1:, 0])
            left = products[:, 0, 0] - np.einsum("sa,sa->s", estimates, products[:, 1:, 0])
            spare = counts - len(terms) - 1
            covariances = (
                ratio(np.maximum(left, _EXACT * products[:, 0, 0]), spare)[:, None, None]
                * precision
            )
            # A series with too few rows for its own estimates has only the others' to go by.
            unknown = (np.einsum("saa->sa", covariances) <= 0).any(axis=1)
            covariances[unknown], estimates[unknown] = np.eye(len(terms)) / _EXACT, 0
            spread = spreads(
                estimates, np.einsum("saa->sa", covariances), self.persistence.criterion
            )
            mean, own = pooled(estimates, covariances, spread)
            start = self.wanders * last + np.where(shared, mean, own) @ terms
        weights = start if len(terms) else weights
        weights[:, 1] -= np.maximum(weights.sum(axis=1) - 1, 0) * (not self.wanders)
        return weights, 0 if shared else int(np.count_nonzero(spread))

    def _products(self, series: Ints, terms: Floats, start: Floats) -> tuple[Floats, Floats]:
        """Return centred products of what is to be explained and the terms, and the rows in them.

        Gaps are filled, and rows are weighed, by the surprises under the `start` weights.
        """
        now, last = np.eye(2, terms.shape[1])
        filters, height = (
            np.vstack([now - self.wanders * last, terms]),
            _PIECE // self.cells.shape[1] + 1,
        )
        pieces = (slice(first, first + height) for first in range(0, len(series), height))
        found = [self._piece(series[own], filters, Memory.of(start[own])) for own in pieces]
        products, counts = map(np.concatenate, zip(*found, strict=True))
        self._unbias(products, counts, terms, self.persistence.rho[series])
        return products, counts

    def _piece(self, series: Ints, filters: Floats, start: Memory) -> tuple[Floats, Floats]:
        search, timeline, cells = self.search, self.search.timeline, self.cells[series]
        if self.wanders:
            cells -= self.lines[series, None] * timeline.time
        expected, doubts = start.expect(cells, timeline.starts, None, timeline.limits)
        # The first rows lack their short lags, and are left out as far as the run can spare them.
        settled = search.grid.ages >= min(settings.SHORT_LAGS, search.length // 16)
        weights = robust_weights(cells - expected, doubts) * (timeline.weight * settled)
        values, variables = (
            np.where(np.isnan(cells), expected, cells),
            np.arange(len(cells))[:, None],
        )
        if (
            search.moved is not None
        ):  # What controls go on doing is no memory, so it is allowed for.
            values = np.vstack([values, search.moved[series]])
            variables = np.hstack([variables, variables + len(cells)])
        products = timeline.products(values, filters, weights, (variables, 0 * variables))
        own, size = without_last(products)[:, :-1, :-1], len(filters)
        cross, others = own[:, :size, size:], own[:, size:, size:]
        left = own[:, :size, :size] - cross @ inverse(others) @ cross.swapaxes(1, 2)
        return left, np.count_nonzero(weights, axis=1) - others.shape[1]

    def _unbias(self, products: Floats, counts: Floats, terms: Floats, rho: Floats) -> None:
        """A level or a season that was fitted to a series holds a little of each of its shocks, and
        so makes them seem to undo the earlier ones (Nickell, 1981). Add that back.

        Each fitted wave takes a shock's variance times the term's response to the shock at the
        wave's frequency. That response is worked out as if the series had one lag.
        """
        search, lags = self.search, np.arange(terms.shape[1])
        length, rho = max(search.length, 2), rho.clip(-0.9999, 0.9999)[:, None]
        overlap = (1 - lags / length).clip(0)
        whole = (length * (1 - rho) - rho * (1 - rho**length)) / ((1 - rho) ** 2 * length)
        levels = 1 if self.wanders else search.n_groups
        taken = levels * whole * (1 - 2 * whole / length * (1 - overlap**2)) @ terms.T
        for season in search.removed:
            angles = 2 * np.pi * np.array(season.parts) / season.length
            waves = np.exp(-1j * np.outer(angles, lags)) * overlap @ terms.T
            gains = (1 + (np.abs(np.sin(angles)) > 1e-6)) / (1 - rho * np.exp(-1j * angles))
            taken += (not season.marks) * (gains @ waves).real
        precision = inverse(products[:, 1:, 1:])

        def explained(cross: Floats) -> Floats:
            return np.einsum("sa,sab,sb->s", cross, precision, cross)

        left = (products[:, 0, 0] - explained(products[:, 0, 1:])).clip(0)
        correction = ratio(left, np.maximum(counts - len(terms), counts / 2))[:, None] * taken
        # It is of first order, so it fails where terms hardly vary or repeat each other.
        products[:, 0, 1:] += correction * (explained(correction) < left / 2)[:, None]
        products[:, 1:, 0] = products[:, 0, 1:]
        products[:, 0, 0] = left + explained(products[:, 0, 1:])  # The fit is no closer for it.


def robust_weights(surprises: Floats, doubts: Floats) -> Floats:
    """Weigh down each cell that is far out, the cell after it, and those after gaps."""
    squares = surprises**2 / (1 + doubts)
    far = ratio(squares, bound(1) * typical_variances(squares)[:, None])
    weights = 1 / (np.fmax(np.fmax(far, np.roll(far, 1, axis=1)), 1) * (1 + doubts))
    return np.where(np.isnan(squares), 0, weights)


def _per_period(persistence: Persistence, wanders: Mask) -> Floats:
    """Return the one weight of each series that is observed only now and then: a root of the ρ
    that it shares with all series of its stride."""
    rho = np.ones(len(wanders))
    for stride in np.unique(persistence.strides):
        if (own := (persistence.strides == stride) & ~wanders).any():
            scores = persistence.rho[own] * np.sqrt(persistence.counts[own])
            shows = persistence.criterion.admits_scores(scores)
            rho[own] = max(shows * np.median(persistence.rho[own]), 0) ** (1 / stride)
    return rho


def _damped(weights: Floats) -> Floats:
    """Pull in the roots of any memory under which a shock would grow without bound.

    A unit root is left as it is: what is damped is the memory of the changes.
    """
    longer = np.flatnonzero(np.abs(weights).sum(axis=1) > 1 + 1e-9)
    if len(longer) == 0:
        return weights
    polynomial = np.eye(1, weights.shape[1]) - weights[longer]
    unit = np.abs(polynomial.sum(axis=1, keepdims=True)) < 1e-9
    inner = np.where(unit, np.cumsum(polynomial, axis=1), polynomial)
    inner[np.abs(inner) < 1e-12] = 0
    half = max(4 * weights.shape[1], 128)
    with np.errstate(over="ignore", invalid="ignore"):
        echoes = np.abs(Memory.of(np.eye(1, inner.shape[1]) - inner).echoes(2 * half))
        growth = ratio(echoes[:, half:].max(axis=1), echoes[:, :half].max(axis=1)) ** (1 / half)
    growth = np.where(np.isfinite(echoes).all(axis=1), growth, np.abs(inner).sum(axis=1))
    inner *= growth.clip(1)[:, None] ** -np.arange(inner.shape[1])
    damped = np.eye(1, inner.shape[1]) - inner + unit * np.roll(inner, 1, axis=1)
    weights[longer[growth > 1]] = damped[growth > 1]
    return weights
