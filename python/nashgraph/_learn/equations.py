"""Solve players' equations under each reading of their persistence, and weigh the readings.

An action that persists may do so because the player adjusts slowly, which is inertia, or because
its shocks linger, which is memory. Only inertia makes a response build up, so the long run turns on
it. One player's data often cannot tell, and then the panel's usual reading decides.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.series import ratio
from .criterion import bound

_ITERATIONS = 5  # Of Gauss and Newton's method, from starts that are near their optimum.
_ROUNDS = 50  # Of expectation and maximisation, for the shares of the kinds of reading.
_FLAT = 1e-6  # The precision of a prior that only settles terms which repeat each other.


class _Reading(NamedTuple):
    kind: int  # 1 for memory, plus 2 for inertia.
    terms: int | None  # How many of the memory's terms it has; None for all.
    from_inertia: bool = False  # Whether it starts with all of the persistence there.
    unit_root: bool = False  # Whether the shocks never fade.


# Inertia and one lag of memory can nearly trade places, so both starts are tried.
_READINGS = (
    _Reading(0, 0),
    _Reading(1, 1),
    _Reading(1, None),
    _Reading(2, 0),
    _Reading(3, 1),
    _Reading(3, None),
    _Reading(3, None, from_inertia=True),
    _Reading(1, 1, unit_root=True),
    _Reading(1, None, unit_root=True),
    _Reading(3, None, unit_root=True),
)
_UNIT_ROOTS = np.array([reading.unit_root for reading in _READINGS])
_KINDS = np.array([reading.kind for reading in _READINGS])


class Readings(NamedTuple):
    """Each array starts with (players, k, readings)."""

    slopes: Floats  # On each variable,
    covariances: Floats  # and their covariance.
    scores: Floats  # Minus twice the log of the evidence, up to a constant.

    @staticmethod
    def shares(batches: list[Readings]) -> Floats:
        """Return how common each kind of reading is, as if one of each had been seen."""
        odds = np.concatenate([own.odds().reshape(-1, len(_READINGS)) for own in batches])
        kinds = np.column_stack([odds[:, kind == _KINDS].max(axis=1) for kind in range(4)])
        shares = np.full(4, 1 / 4)
        for _ in range(_ROUNDS):
            counts = 1 + shares * np.sum(kinds / (kinds @ shares)[:, None], axis=0)
            shares = counts / counts.sum()
        return shares

    def odds(self) -> Floats:
        return np.exp((self.scores.min(axis=2, keepdims=True) - self.scores) / 2)

    def probabilities(self, shares: Floats) -> Floats:
        odds = self.odds() * shares[_KINDS]
        return odds / odds.sum(axis=2, keepdims=True)

    def likeliest(self, shares: Floats) -> tuple[Floats, Floats]:
        """Return the slopes and their covariance under each equation's likeliest reading."""
        best = self.probabilities(shares).argmax(axis=2)
        place = (*np.indices(best.shape), best)
        return self.slopes[place], self.covariances[place]


class Answer(NamedTuple):
    """For each player, as in `Responses`."""

    usable: Mask  # Whether it had the rows for all this.
    kept: Mask  # (players, terms)
    weights: Floats
    extra: Floats
    with_inertia: Floats
    inertia: Floats
    inertia_errors: Floats
    wanders: Mask


@dataclass(frozen=True, eq=False)
class Equations:
    """Players with as many terms each. The variables are a player's k actions, the same a period
    before, k for each term, and the controls. Each comes under every filter of the memory."""

    products: Floats  # (players, variables × filters, the same)
    counts: Floats  # Of the rows in them.
    n_filters: (
        int  # The first leaves a variable as it is, the second lags it, the rest add up to 0.
    )
    sources: Ints  # (players, terms)
    delays: Ints
    start: Floats  # (players, terms, k, k): the search's weights.
    feedback: Floats  # (players, k, terms × k): each source's product with the player's shock.
    own_past: Mask  # Whether a player's actions may answer to each other's past.
    wanders: Mask  # (players, k): whether the action's level does.
    kept: Mask | None = None  # (players, terms); None for all.

    def readings(self) -> Readings:
        """Minimise Σ ε² + 2 feedback · slopes, whose second term is the tangent of the Jacobian
        −2 T σ² log det(I − W) at the search's weights. Evidence is by Laplace's approximation."""
        k, (free, remembers) = self._k, self._free()
        count = free.shape[-1]
        own = np.eye(k, count)[:, None]
        slopes = self._per_variable(self.start.swapaxes(1, 2))[:, :, None] * free
        tangent = self._per_variable(self.feedback)[:, :, None]
        unknown = np.concatenate(
            [free, np.broadcast_to(remembers, (*free.shape[:3], self.n_filters - 1))], -1
        )
        places = np.arange(unknown.shape[-1])
        in_time = ((places >= k) & (places < 2 * k)) | (places >= count)
        prior = np.where(in_time, settings.PRIOR_SPREAD**-2, _FLAT)
        spare = np.maximum(self.counts - unknown.shape[-1], 1)[:, None, None]
        held = np.array([reading.from_inertia for reading in _READINGS])[:, None]

        variance = np.ones((*free.shape[:2], 1))
        for iteration in range(_ITERATIONS + 1):
            of_memory = self._contract(own - slopes, of_variables=True)[0]
            open_terms = remembers & ~(held & (iteration == 0))
            ridge = variance[..., None] * prior[count:]
            left = of_memory[..., 1:, 0] - _UNIT_ROOTS[:, None] * of_memory[..., 1:, 1]
            memory = _solve(of_memory[..., 1:, 1:], left, ridge, open_terms)
            taps = np.concatenate([np.ones_like(memory[..., :1]), -memory], axis=-1)
            taps[..., 1] -= _UNIT_ROOTS
            of_slopes, halfway = self._contract(taps, of_variables=False)
            gradient = np.einsum("...vw,...w->...v", of_slopes, own - slopes)
            squares = np.einsum("...v,...v->...", gradient, own - slopes)
            variance = np.maximum(squares.min(axis=2, keepdims=True) / spare, 1e-20)
            cross = (
                np.einsum("...vwf,...w->...vf", halfway, own - slopes)[..., 1:]
                * open_terms[..., None, :]
            )
            curvature = np.block(
                [[of_slopes, cross], [cross.swapaxes(-1, -2), of_memory[..., 1:, 1:]]]
            )
            ridge = variance[..., None] * prior
            if iteration < _ITERATIONS:
                right = np.concatenate(
                    [gradient - tangent - ridge[..., :count] * slopes, 0 * memory], -1
                )
                slopes = slopes + _solve(curvature, right, ridge, unknown)[..., :count]

        precision = _restricted(curvature / variance[..., None, None], prior, unknown)
        values = np.concatenate([slopes, memory], axis=-1)
        scores = (squares + 2 * np.sum(tangent * slopes, axis=-1)) / variance
        scores += np.sum(unknown * in_time * (prior * values**2 - np.log(prior)), axis=-1)
        scores += np.linalg.slogdet(precision)[1]
        # Among wandering series, chance alone makes shocks seem to fade (Engle and Granger, 1987).
        scores += self.wanders[..., None] * ~_UNIT_ROOTS * bound(3 + k * self.sources.shape[1])
        inertia = self._inertia(slopes)
        scores[(inertia < 0) | (inertia > settings.MOST_INERTIA) | ~np.isfinite(scores)] = 1e300
        covariances = np.linalg.inv(precision)[..., :count, :count]
        return Readings(slopes, covariances * free[..., None] * free[..., None, :], scores)

    def answer(self, readings: Readings, shares: Floats) -> Answer:
        """Drop the delayed terms that only whitening called for, and take the likeliest reading.

        The other readings widen the errors, by how likely they are and how far their long runs lie.
        """
        k, kept = self._k, self._needed(*readings.likeliest(shares))
        if not kept.all():
            readings = replace(self, kept=kept).readings()
        slopes, covariances = readings.likeliest(shares)
        odds, span = readings.probabilities(shares), slice(2 * k, (2 + kept.shape[1]) * k)
        same_pair = np.kron(self.sources[:, :, None] == self.sources[:, None], np.eye(k))[:, None]

        inertias = self._inertia(readings.slopes).clip(0, settings.MOST_INERTIA)
        long_runs = readings.slopes[..., span] @ same_pair / (1 - inertias[..., None])
        inertia = self._inertia(slopes[:, :, None])
        long_run = slopes[:, :, None, span] @ same_pair / (1 - inertia[..., None])
        with_own = np.einsum("paav->pav", covariances[:, :, k : 2 * k])[:, :, None]
        error = np.sqrt(np.einsum("paa->pa", with_own[:, :, 0, k : 2 * k]).clip(0))[..., None, None]
        shared = ratio(with_own[..., span], error)
        tilt = (shared @ same_pair + long_run * error) / (1 - inertia[..., None])
        apart = odds[:, :, None] @ (long_runs - long_run) ** 2
        tilt = np.copysign(np.sqrt(tilt**2 + apart), tilt + 1e-9 * long_run)
        errors = np.sqrt(error[..., 0, 0] ** 2 + np.sum(odds * (inertias - inertia) ** 2, axis=2))

        given = covariances[..., span, span] - shared.swapaxes(2, 3) * shared
        at_once = same_pair * (self.delays == 0).repeat(k, axis=1)[:, None, None]
        whole, first = (np.sum(own @ given * own, axis=-1) for own in (same_pair, at_once))
        weights, extra, tilts = map(self._per_term, (slopes[..., span], whole - first, tilt))
        return Answer(
            self.counts > 2 * (slopes.shape[-1] + self.n_filters),
            kept,
            weights,
            extra.clip(0),
            tilts,
            slopes[..., k : 2 * k],
            errors,
            _UNIT_ROOTS[odds.argmax(axis=2)] & self.wanders,
        )

    @property
    def _k(self) -> int:
        return self.start.shape[-1]

    def _per_variable(self, per_term: Floats) -> Floats:
        """Return (players, k, variables), with 0 for those that are no terms."""
        k, count = self._k, self.products.shape[1] // self.n_filters
        flat = per_term.reshape(len(per_term), k, self.sources.shape[1] * k)
        return np.pad(flat, ((0, 0), (0, 0), (2 * k, count - 2 * k - flat.shape[2])))

    def _per_term(self, per_variable: Floats) -> Floats:
        return per_variable.reshape(len(self.start), self._k, *self.start.shape[1:3]).swapaxes(1, 2)

    def _inertia(self, slopes: Floats) -> Floats:
        """Return (players, k, readings): each action's slope on its own last value."""
        return np.einsum("para->par", slopes[..., self._k : 2 * self._k])

    def _free(self) -> tuple[Mask, Mask]:
        """Return which slopes each equation estimates, and which terms of memory each reading."""
        k, players = self._k, len(self.start)
        free = np.ones((players, k, len(_READINGS), self.products.shape[1] // self.n_filters), bool)
        free[..., :k] = False
        own = np.eye(k, dtype=bool) | self.own_past[:, None, None]
        free[..., k : 2 * k] = own[:, :, None] & (_KINDS >= 2)[:, None]
        if self.kept is not None:
            free[..., 2 * k : (2 + self.kept.shape[1]) * k] = self.kept.repeat(k, 1)[:, None, None]
        terms = [self.n_filters if own.terms is None else own.terms for own in _READINGS]
        places = np.arange(self.n_filters - 1)
        return free, (places < np.array(terms)[:, None]) & (places >= _UNIT_ROOTS[:, None])

    def _contract(self, weights: Floats, of_variables: bool) -> tuple[Floats, Floats]:
        """Combine the variables, or the filters, on both sides of the products and on one side."""
        players, k, readings, _ = weights.shape
        table = self.products.reshape(
            players, -1, self.n_filters, self.products.shape[1] // self.n_filters, self.n_filters
        )
        table = table.transpose(0, 1, 2, 4, 3) if of_variables else table.transpose(0, 2, 1, 3, 4)
        halfway = weights.reshape(players, k * readings, -1) @ table.reshape(
            players, table.shape[1], -1
        )
        halfway = halfway.reshape(players, k, readings, *table.shape[2:])
        return (halfway @ weights[..., None, :, None])[..., 0], halfway

    def _needed(self, slopes: Floats, covariances: Floats) -> Mask:
        """Drop each player's weakest delayed term, again and again, while chance could give it."""
        k, kept = self._k, np.ones(self.delays.shape, dtype=bool)
        slopes, covariances = slopes.copy(), covariances.copy()
        blocks = 2 * k + np.arange(self.delays.shape[1] * k).reshape(-1, k)
        for _ in range(np.count_nonzero(self.delays, axis=1).max()):
            own = covariances[..., blocks[:, :, None], blocks[:, None]] + 1e-30 * np.eye(k)
            sizes = slopes[..., blocks]
            wald = np.sum(sizes * np.linalg.solve(own, sizes[..., None])[..., 0], axis=(1, 3))
            wald[~kept | (self.delays == 0)] = np.inf
            weak = np.flatnonzero(wald.min(axis=1) < bound(k * k))
            terms = wald[weak].argmin(axis=1)
            kept[weak, terms] = False
            for variable in blocks[terms].T:
                column = covariances[weak, :, variable]
                gain = ratio(column, column[np.arange(len(weak)), :, variable][..., None])
                slopes[weak] -= gain * slopes[weak, :, variable][..., None]
                covariances[weak] -= gain[..., None] * column[..., None, :]
        return kept


def _restricted(curvature: Floats, ridge: Floats, unknown: Mask) -> Floats:
    """Add the ridge, and put the identity in the rows and columns of what is held at 0."""
    matrix = curvature * (unknown[..., None] & unknown[..., None, :])
    diagonal = np.einsum("...vv->...v", matrix)
    diagonal += np.where(unknown, ridge + 1e-12 * diagonal, 1)
    return matrix


def _solve(curvature: Floats, right: Floats, ridge: Floats, unknown: Mask) -> Floats:
    matrix = _restricted(curvature, ridge, unknown)
    return np.asarray(np.linalg.solve(matrix, (right * unknown)[..., None])[..., 0], float)
